"""Tables over a job's stored runs. They read nothing but the summaries, so the order of arrival leaves no trace."""

from cisift.judge.trends.lookup import resolve_fingerprint
from cisift.judge.trends.tables import HISTORY_SCHEMA, FindingHistory, JobHistory, finding_history, job_history

__all__ = ["HISTORY_SCHEMA", "FindingHistory", "JobHistory", "finding_history", "job_history", "resolve_fingerprint"]

"""Results and earlier runs in, a report out. Everything here is pure: no clock, no storage."""

from cisift.judge.report.build import build_report
from cisift.judge.report.merge import Merged, merge
from cisift.judge.report.past import BASELINE_RUNS, WINDOW_RUNS, lane, run_order
from cisift.judge.report.remember import baseline_history, summarize
from cisift.model.history import identify

__all__ = [
    "BASELINE_RUNS",
    "WINDOW_RUNS",
    "Merged",
    "baseline_history",
    "build_report",
    "identify",
    "lane",
    "merge",
    "run_order",
    "summarize",
]

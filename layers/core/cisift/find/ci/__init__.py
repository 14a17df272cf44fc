"""What CI systems say of their own runs: the steps of a job, its outcome and its facts.

The log of each system is described by one file in `systems/`. Modules named after a system read its other files.
"""

from cisift.find.ci.job import Job
from cisift.find.ci.reader import MemberReader, RunReader

__all__ = ["Job", "MemberReader", "RunReader"]

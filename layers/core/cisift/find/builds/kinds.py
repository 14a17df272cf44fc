"""The kinds of line that rules tell apart. The ranker weighs kinds, so a new rule needs no retraining."""

# Where rules of several kinds match a line, the first kind here wins.
KINDS = (
    "success",
    "excuse",
    "passed",
    "script",
    "harmless",
    "frame",
    "structure",
    "advice",
    "retry",
    "test",
    "resource",
    "limit",
    "crash",
    "echo",
    "diagnostic",
    "lint",
    "verdict",
    "warning",
    "assertion",
    "notice",
    "network",
    "dependency",
    "timeout",
    "summary",
    "tool",
    "exception",
    "shell",
    "error",
    "progress",
    "marked",
    "located",
    "mention",
    "plain",
    "claimed",  # no rule has this kind: the line is part of a test runner's report
)

# The kinds that can be a cause: what the reader is told, and how much a line of that kind says as a title.
CAUSES = {
    "resource": ("a fault of the machine", 7),
    "crash": ("a crash", 7),
    "limit": ("a limit on the job", 7),
    "network": ("a network fault", 6),
    "dependency": ("a dependency that could not be installed", 6),
    "diagnostic": ("a compiler's error", 6),
    "assertion": ("a failed assertion", 5),
    "exception": ("an exception", 5),
    "timeout": ("a time-out", 5),
    "lint": ("a linter's complaint", 5),
    "shell": ("a command that could not do its work", 5),
    "tool": ("a tool's own report of its failure", 5),
    "test": ("the report of a failed test", 4),
    "error": ("a line marked as an error", 4),
    "verdict": ("the name of a failed test", 3),
    "marked": ("a line marked as failed", 3),
    "located": ("a remark on a place in a file", 3),
    "mention": ("a line that speaks of trouble", 2),
    "warning": ("a warning about a place in a file", 2),
    "notice": ("a warning", 0),
    "summary": ("a count of failures, or a wrapper's word that something failed", 1),
    "plain": ("one of the last things that the step printed", 0),
}

# Sought throughout a log. The others matter only beside one of these, or at the end of a step.
SOUGHT = (CAUSES.keys() - {"plain", "notice", "mention"}) | {"echo", "success", "excuse", "retry"}
# Enough for a finding where nothing says that the run failed.
CONCLUSIVE = frozenset({"resource", "crash", "limit", "dependency", "diagnostic", "exception", "tool", "test"})
STRONG = CONCLUSIVE | {"network", "assertion", "timeout", "lint", "shell", "error", "verdict"}
ABOUT_TESTS = frozenset({"test", "verdict", "assertion"})
# Names a test that failed. Passing tests before and after it mean nothing.
NAMING_TESTS = frozenset({"test", "verdict", "marked"})
# Stops a script at once or not at all. Other kinds are often reported long before the step gives up.
IMMEDIATE = frozenset({"exception", "shell", "network", "timeout", "error", "mention"})
# Says that all is well, or what is going on: a block of evidence ends here.
ROUTINE = frozenset({"success", "excuse", "passed", "harmless", "structure", "progress"})
# Says that something failed, but not what.
ECHOES = frozenset({"echo", "advice"})


def telling(kind: str) -> int:
    return CAUSES[kind][1] if kind in CAUSES else -1

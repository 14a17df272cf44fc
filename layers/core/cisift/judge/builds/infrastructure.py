"""Tells a fault of the machine or the network from one of the code, and knows one outage in any tool's words."""

import re
from itertools import takewhile

from cisift.find.builds.kinds import STRONG
from cisift.judge.builds.running import last_output, running_test
from cisift.judge.builds.statement import Statement
from cisift.match.masks import fingerprint, mask
from cisift.match.regex import regex
from cisift.model.result import BuildLine

_REACH = 12  # lines
_TOOL_AT_WORK = regex(r"(?i)waiting for (?:file lock|pod)|^(?:download|fetch|pull|upload|updat|compil|unpack)ing ")
_MAY_FOLLOW_A_FAULT = frozenset({"dependency", "tool", "error", "exception", "mention", "timeout"})
_HOST = regex(
    r"""(?: https?://(?:[^\s/@]+@)? | host=' | UnknownHostException:[ ]
          | \b(?:host:?|lookup|to|server\ at|for|from|image|resolving|address|ENOTFOUND|EAI_AGAIN)\ ["']? )
        ((?:[a-z0-9-]+\.)+[a-z]{2,}) (?![\w-])   # Could not resolve host: mirror.example.com""",
    re.VERBOSE,
)
_PUBLIC_SERVICE = regex(r"(?:^|\.)(docker|github|gitlab|npmjs|pypi|pythonhosted|crates|ubuntu|debian)\.[a-z]+$")
_SAME_SERVICE = {"pythonhosted": "pypi"}


def infrastructure_fault(statement: Statement) -> BuildLine | None:
    """The line that shows that the cause is not in the code. A tool often gives it beside its own complaint."""
    message = statement.message
    if statement.lines[0].kind == "test":
        return None
    if statement.is_time_out:
        # While a tool downloads, compiles or waits for a lock, none of the project's code runs.
        last = last_output(statement)
        return message if last and not running_test(statement) and _TOOL_AT_WORK.search(last) else None
    near = statement.lines[::-1]
    if message.kind in _MAY_FOLLOW_A_FAULT:
        near += statement.below[:_REACH] + statement.above[-_REACH // 3 :]
    return next((line for line in near if line.infrastructure), None)


def cause_of(statement: Statement, fault: BuildLine | None) -> str | None:
    """What is the same in every job that the cause strikes, where the fingerprint is not that."""
    if statement.is_time_out:  # every job's time limit reads alike, whatever hung
        return fingerprint("build", "hang", mask(running_test(statement) or statement.block.step_name or ""))
    if not fault or fault.kind in ("resource", "crash"):
        return None
    if not (host := host_of(statement, fault)):
        return fingerprint("build", "outage", "docker") if "toomanyrequests" in fault.text else None
    service = _PUBLIC_SERVICE.search(host)
    return fingerprint("build", "outage", _SAME_SERVICE.get(service[1], service[1]) if service else host)


def host_of(statement: Statement, fault: BuildLine) -> str | None:
    """The host that could not be reached, from the fault's own line or else from its report."""
    own = takewhile(lambda line: line.kind != "lint", statement.below[:_REACH])  # the next complaint has another host
    report = [line for line in own if line.kind in STRONG]
    above = [line for line in statement.above[::-1][: _REACH // 2] if line.kind != "frame"]
    hosts = (_HOST.search(line.text) for line in (fault, *statement.lines, *report, *above))
    return next((host[1] for host in hosts if host), None)

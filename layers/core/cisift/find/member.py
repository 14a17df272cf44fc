"""Reads one text member once, with every scanner looking on."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from cisift.find.ci import Job, MemberReader
from cisift.find.gate import Gate
from cisift.find.services import RestartScanner, ServiceScanner, SharedObjects
from cisift.match.rules import RuleSet
from cisift.model.config import Limits
from cisift.model.result import Candidate, MemberCoverage, Result
from cisift.read.archive import Member
from cisift.read.archive.member import add_note
from cisift.read.text import Block

if TYPE_CHECKING:
    from cisift.find.builds import BuildScanner
    from cisift.find.tests.console import ConsoleScanner

_SETTINGS_BYTES = 1 << 20  # a service logs its settings early, and a search of all its records would be slow
_NOTHING = Result()
_UNKNOWN_FORMAT = "it looks like a service's log, but no level in it was understood, so its errors are not counted"


def read_log(
    member: Member,
    blocks: Iterable[Block],
    ci_reader: MemberReader,
    user_rules: RuleSet,
    limits: Limits,
    gate: Gate,
    shared: SharedObjects,
) -> Iterator[Result]:
    """What the member holds. Causes that its scanner has no room for come early, as results of their own."""
    services = ServiceScanner(member.name, user_rules, limits.findings, shared)
    restarts = RestartScanner(member.name)
    builds = console = None
    records = services.reader.entries
    early: list[Candidate] = []
    cut_lines = 0
    for block in blocks:
        cut_lines += block.cut_lines
        plain_before = records.plain_lines
        error_lines = services.reader.feed(block)
        # Nothing but log entries: no tool has printed anything here.
        has_output = records.plain_lines > plain_before or not records.count
        ci_reader.feed(block, has_output)
        claimed = restarts.feed(block, has_output and not ci_reader.job.system)
        if records.is_service_log and not ci_reader.job.system:  # in a console, a record is build output too
            claimed |= error_lines
        if has_output or ci_reader.job.system or (error_lines and block.raw.offset < _SETTINGS_BYTES):
            gate.learn(block.text)
        if has_output or ci_reader.job.system:
            if not builds or not console:
                console, builds = _output_scanners(member, user_rules, ci_reader.job)
            claimed |= console.feed(block)
            builds.feed(block, claimed, console.printouts)
        early += services.hand_over()
        if len(early) > limits.findings:
            yield Result(candidates=_placed(early, in_console=not records.is_service_log or bool(ci_reader.job.system)))
            early = []

    candidates = early + services.finish()
    ci_reader.close()
    tests = console.finish() if console else _NOTHING
    member.coverage.records = records.count + records.plain_lines
    member.coverage.errors = records.errors
    if cut_lines:
        _note_cut_lines(member.coverage, cut_lines, limits.record_bytes)

    is_service_log = records.is_service_log and ci_reader.system is None
    causes, hashes = builds.finish(service_log=is_service_log) if builds else ([], [])
    candidates = _placed(candidates, in_console=not is_service_log)
    if ci_reader.system is None:
        candidates += restarts.finish()
    for test in tests.candidates:
        step = ci_reader.job.step_at_line(test.evidence[0].first_line) if test.evidence else None
        test.step = step.name if step else None
    for note in [*services.notes(), *(builds.notes() if builds and not is_service_log else ())]:
        add_note(member.coverage, note, lost=False)
    if ci_reader.system is None and tests == _NOTHING and records.has_unknown_format:
        add_note(member.coverage, _UNKNOWN_FORMAT, lost=False)
    candidates[:0] = tests.candidates
    if candidates or causes or hashes or console or ci_reader.timed_out:
        timed_out = ci_reader.timed_out
        yield replace(tests, candidates=candidates, build_blocks=causes, line_hashes=hashes, timed_out=timed_out)


def _output_scanners(member: Member, user_rules: RuleSet, job: Job) -> tuple["ConsoleScanner", "BuildScanner"]:
    # A service's log alone needs neither.
    from cisift.find.builds import BuildScanner
    from cisift.find.tests.console import ConsoleScanner

    return ConsoleScanner(member.coverage, job), BuildScanner(member.name, user_rules, job)


def _placed(candidates: list[Candidate], *, in_console: bool) -> list[Candidate]:
    for candidate in candidates:
        candidate.in_console = in_console
    return candidates


def _note_cut_lines(coverage: MemberCoverage, count: int, limit: int) -> None:
    records = "1 record was" if count == 1 else f"{count:,} records were"
    add_note(coverage, f"{records} longer than the limit of {limit:,} bytes, and read only that far")

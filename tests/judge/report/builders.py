"""Small results and histories, written in a line each."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

from cisift.find.builds.scanner import scan
from cisift.judge.report import build_report, merge, summarize
from cisift.match.masks import fingerprint
from cisift.match.rules import RuleSet
from cisift.model.config import Config
from cisift.model.history import History
from cisift.model.result import Candidate, Coverage, Evidence, MemberCoverage, Result
from cisift.model.run import RunFacts
from cisift.read.text import read_blocks

CONFIG = Config()
_digests = count(1)


def _candidate(kind, title, text=None, member="service.log", line=1, **fields):
    evidence = [Evidence(member, line, line + (text or "").count("\n"), 0, text or title)]
    return Candidate(fingerprint(kind, title), kind, title, evidence, **fields)


def error(title, incidents=1, **fields):
    return _candidate("error", title, incidents=incidents, **{"records": incidents, **fields})


def stall(title, seconds, **fields):
    return _candidate("stall", title, seconds=seconds, **fields)


def failed_test(title, text=None, **fields):
    return _candidate("test", title, text, **{"member": "junit.xml", **fields})


def flaky_test(title):
    return failed_test(title, flaky=True)


def result(*candidates, console=None, complete=True, tests=None, tests_source=None, **facts):
    errors = sum(candidate.records for candidate in candidates)
    member = MemberCoverage("service.log", records=errors + 10, errors=errors, complete=complete)
    blocks, hashes = [], []
    if console:
        scanner = scan("build.log", read_blocks([console.encode()]), RuleSet(()))
        blocks, hashes = scanner.finish(service_log=False)
    if "outcome" in facts:
        facts.setdefault("outcome_source", "manifest")
    return Result(
        digest=f"{next(_digests):012x}",
        facts=RunFacts(**facts),
        coverage=Coverage(complete, member.records, errors, [member]),
        tests=tests,
        tests_source=tests_source,
        candidates=list(candidates),
        build_blocks=list(blocks),
        line_hashes=list(hashes),
    )


def passed(*candidates, **facts):
    return result(*candidates, outcome="passed", **facts)


def failed(*candidates, **facts):
    return result(*candidates, outcome="failed", **facts)


def aborted(*candidates, **facts):
    return result(*candidates, outcome="aborted", **facts)


def moment(number):
    return (datetime(2026, 11, 2, tzinfo=UTC) + timedelta(minutes=number)).isoformat(timespec="microseconds")


def numbered(results):
    """Gives the results the run ids 1, 2, ..., unless they have their own."""
    return [
        replace(each, facts=replace(each.facts, run_id=each.facts.run_id or str(number)))
        for number, each in enumerate(results, 1)
    ]


def remembered(*results, at, config=CONFIG):
    return summarize(merge(results, config), config, at=at)


def summaries(*results, config=CONFIG):
    return [remembered(each, at=moment(number), config=config) for number, each in enumerate(numbered(results), 1)]


def judge(*results, mutes=(), config=CONFIG):
    """The report on the last result, with the others as earlier runs."""
    history = History(summaries(*results[:-1], config=config), list(mutes))
    return build_report(merge(numbered(results)[-1:], config), history, config, at=moment(len(results)))


def alone(*results, config=CONFIG, outcome=None):
    """The report on one run made of these archives, without history."""
    return build_report(merge(results, config, outcome), None, config)


def titles(report, *, folded=False):
    return [finding.title for finding in report.findings if finding.folded == folded]


def named(report, title):
    return next(finding for finding in report.findings if finding.title == title)

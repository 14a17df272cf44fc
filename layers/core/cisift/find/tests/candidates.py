"""One candidate finding for each failed or flaky test, however many members report it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from cisift.find.tests.identity import TestName
from cisift.find.tests.ledger import Failure, Ledger
from cisift.match.masks import fingerprint, mask
from cisift.model.result import Candidate

_STATEMENT_CHARS = 200
_SMALL_NUMBER = re.compile(r"(?<![\w./:-])(?<!line )\d{1,4}(?!\w|[./:-]\w| (?:ms|s\b|sec|milli|min|hour))")
_PRIVATE_USE = "\ue000"
_MOST_PERIODS = 10
_FULLY_SHOWN = 50  # tests past these keep only their most telling lines


@dataclass(slots=True)
class _Sightings:
    test: TestName
    junit: list[Failure] = field(default_factory=list)
    console: list[Failure] = field(default_factory=list)


def make_candidates(junit: Sequence[Ledger], console: Sequence[Ledger]) -> list[Candidate]:
    """Failed tests in the order in which they were reported, then flaky ones."""
    by_path: dict[str, _Sightings] = {}
    for failure in _failures(junit):
        by_path.setdefault(failure.test.path, _Sightings(failure.test)).junit.append(failure)
    by_leaf = defaultdict(list)
    for known in by_path.values():
        by_leaf[known.test.leaf].append(known)
    for failure in _failures(console):
        test = failure.test
        alike = (known for known in by_leaf.get(test.leaf, ()) if known.test.resembles(test))
        sightings = by_path.get(test.path) or next(alike, None) or by_path.setdefault(test.path, _Sightings(test))
        sightings.console.append(failure)

    candidates = sorted(map(_candidate, by_path.values()), key=lambda candidate: candidate.flaky)
    for candidate in candidates[_FULLY_SHOWN:]:
        del candidate.evidence[1:]
    deciding = junit or console
    left_out = sum(ledger.counts.failed + ledger.counts.flaky - len(ledger.failures) for ledger in deciding)
    if left_out > 0 and not all(ledger.has_room() for ledger in deciding):
        title = "Other tests that failed"
        candidates.append(Candidate(fingerprint("test"), "test", title, incidents=left_out, overflow=True))
    return candidates


def _failures(ledgers: Sequence[Ledger]) -> list[Failure]:
    return [failure for ledger in sorted(ledgers, key=lambda ledger: ledger.member) for failure in ledger.failures]


def _candidate(sightings: _Sightings) -> Candidate:
    deciding = sightings.junit or sightings.console
    flaky = all(failure.flaky for failure in deciding)
    firsts = [min(each, key=lambda failure: failure.flaky) for each in (sightings.junit, sightings.console) if each]
    diagnoses = sorted((failure.diagnosis for failure in firsts), key=lambda diagnosis: not diagnosis.statement)
    statement = _masked(diagnoses[0].statement) or ("passed on retry" if flaky else "failed")
    test = firsts[-1].test if firsts[-1].test.path == sightings.test.path else sightings.test
    return Candidate(
        fingerprint=sightings.test.fingerprint,
        kind="test",
        title=f"{test.label}: {statement}",
        evidence=[span for diagnosis in diagnoses for span in diagnosis.evidence],
        incidents=len(deciding),
        subjects=[test.name],
        subject_count=1,
        periods=[each.period for each in (*sightings.junit, *sightings.console) if each.period][:_MOST_PERIODS],
        mentions=list(dict.fromkeys(name for diagnosis in diagnoses for name in diagnosis.mentions)),
        flaky=flaky,
        in_console=bool(sightings.console),
        why=["the test failed, and passed on retry" if flaky else "the test failed"],
    )


def _masked(statement: str) -> str:
    """Small numbers stay: they are what an assertion compared, and the title is no part of a test's fingerprint."""
    statement = " ".join(statement.replace(_PRIVATE_USE, "").split())[: 3 * _STATEMENT_CHARS]
    numbers = iter(_SMALL_NUMBER.findall(statement))
    masked = re.sub(_PRIVATE_USE, lambda _: next(numbers), mask(_SMALL_NUMBER.sub(_PRIVATE_USE, statement)))
    return masked if len(masked) <= _STATEMENT_CHARS else masked[: _STATEMENT_CHARS - 1] + "…"

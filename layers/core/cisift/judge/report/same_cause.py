"""Tests that fail for one cause become one finding: the first stands for all, and the others are folded."""

from collections import defaultdict
from collections.abc import Sequence

from cisift.find.tests.cause import is_generic
from cisift.find.tests.title import cause_title
from cisift.judge.report.blame import BLAME_ORDER
from cisift.judge.report.entry import Entry
from cisift.match.masks import short_fingerprint
from cisift.model.result import Candidate, title_of_tests

_MAX_SUBJECTS = 100
_EVIDENCE_LINES = 20  # a shorter report is followed by those of the next tests
_FEW_TESTS = 5
_SHORT_MESSAGE, _PLAIN_MESSAGE, _LONG_MESSAGE = 40, 70, 100  # characters


def fold_same_cause(ranked: Sequence[Entry], found: Sequence[Candidate]) -> None:
    """`found` also holds the tests past the limit on findings, which still count towards their cause."""
    groups: dict[tuple[str, bool], list[Entry]] = defaultdict(list)
    for entry in ranked:
        if entry.finding.kind == "test" and not entry.finding.folded:
            groups[entry.finding.cause, entry.candidate.flaky].append(entry)
    unlisted: dict[tuple[str | None, bool], list[Candidate]] = defaultdict(list)
    listed = {entry.finding.fingerprint for entry in ranked}
    for test in found:
        if test.kind == "test" and test.fingerprint not in listed:
            unlisted[test.cause, test.flaky].append(test)

    for key, group in groups.items():
        # The run takes its blame from the first, so that must be the one that the change answers for most.
        first, *others = sorted(group, key=lambda entry: BLAME_ORDER.index(entry.finding.blame or "change"))
        tests = [first.candidate, *(entry.candidate for entry in others), *unlisted[key]]
        if len(tests) == 1:
            continue
        finding = first.finding
        finding.title = _title(tests)
        finding.subjects = [name for test in tests for name in test.subjects[:1]][:_MAX_SUBJECTS]
        finding.subject_count = len(tests)
        for entry in others:
            if sum(span.text.count("\n") + 1 for span in finding.evidence) < _EVIDENCE_LINES:
                finding.evidence = [*finding.evidence, *entry.finding.evidence[:1]]
            entry.fold("same_cause", f"fails for the same cause as {short_fingerprint(finding.fingerprint)}")


def _title(tests: Sequence[Candidate]) -> str:
    """A few tests, or a message that says little, are easier to place by a test's name."""
    first = tests[0]
    message = first.message or first.title
    limit = _PLAIN_MESSAGE if len(tests) <= _FEW_TESTS else _SHORT_MESSAGE
    says_little = len(message) < (_LONG_MESSAGE if is_generic(message) else limit)
    example = first.subjects[0] if says_little and first.message and first.subjects else ""
    return title_of_tests(len(tests), cause_title(message, first.location, example))

"""Merges the archives of one run. The order in which they arrived makes no difference."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

from cisift.find.combine import combine
from cisift.model.history import identify
from cisift.model.result import BuildBlock, Candidate, Coverage, Result, TestCounts
from cisift.model.run import Outcome, OutcomeSource, Run, first_known

_WORST_FIRST: tuple[Outcome, ...] = ("failed", "aborted", "passed", "unknown")
_SUREST_FIRST = (*get_args(OutcomeSource), None)


@dataclass(slots=True)
class Merged:
    run: Run
    coverage: Coverage
    tests: TestCounts | None
    candidates: list[Candidate]
    build_blocks: list[BuildBlock]
    line_hashes: list[int]
    unreadable_archives: int


def merge(results: Sequence[Result], outcome: Outcome | None = None) -> Merged:
    # The same bytes can come under two keys with different metadata: their content counts once, but all their facts.
    ordered = sorted(results, key=_canonical_order)
    archives = list({result.digest or id(result): result for result in ordered}.values())
    blocks = [block for archive in archives for block in archive.build_blocks]
    hashes = [line for archive in archives for line in archive.line_hashes]
    if len(archives) > 1 and (blocks or hashes):
        from cisift.find.builds import keep_best

        blocks, hashes = keep_best(blocks, hashes)
    return Merged(
        run=_run(ordered, len(archives), outcome),
        coverage=Coverage(
            complete=all(archive.coverage.complete for archive in archives),
            records=sum(archive.coverage.records for archive in archives),
            errors=sum(archive.coverage.errors for archive in archives),
            members=[member for archive in archives for member in archive.coverage.members],
        ),
        tests=_test_counts(archives),
        candidates=_candidates(archives),
        build_blocks=list(blocks),
        line_hashes=sorted(set(hashes)),
        unreadable_archives=sum(map(_is_unreadable, archives)),
    )


def _canonical_order(result: Result) -> tuple[str, str, str]:
    members = result.coverage.members
    return members[0].name if members else "", result.digest, repr(result.facts)


def _run(results: Sequence[Result], archives: int, override: Outcome | None) -> Run:
    stated = [result.facts for result in results]
    facts = first_known(*stated)
    parts = max((each.parts for each in stated if each.parts), default=None)
    worst = min(
        stated, key=lambda f: (_WORST_FIRST.index(f.outcome or "unknown"), _SUREST_FIRST.index(f.outcome_source))
    )
    outcome, source = worst.outcome or "unknown", worst.outcome_source
    if override:
        outcome, source = override, "flag"
    elif outcome == "unknown" or (outcome == "passed" and archives < (parts or 0)):
        outcome, source = "unknown", None
    job, run_id, attempt = identify(replace(results[0], facts=facts))
    return Run(
        job=job,
        id=run_id,
        attempt=attempt,
        outcome=outcome,
        branch=facts.branch,
        commit=facts.commit,
        pull_request=facts.pull_request,
        url=worst.url or facts.url,  # where each shard has its own page, link the one that failed
        finished_at=max((each.finished_at for each in stated if each.finished_at), default=None),
        outcome_source=source,
        parts=parts,
        archives=archives,
    )


def _is_unreadable(archive: Result) -> bool:
    coverage = archive.coverage
    if coverage.records or archive.tests or archive.candidates:
        # Partly read, but what was lost may be what tells the outcome.
        return not coverage.complete and archive.facts.outcome in (None, "unknown")
    only_a_manifest = coverage.complete and archive.facts.outcome_source in ("manifest", "ci")
    return not only_a_manifest


def _test_counts(archives: Sequence[Result]) -> TestCounts | None:
    junit = [archive for archive in archives if archive.tests_source == "junit"]
    counted = [archive.tests for archive in junit or archives if archive.tests]
    if not counted:
        return None
    total = sum(counted, TestCounts())
    if junit:  # a console summary mostly repeats the JUnit files, so only what they lack is added
        known = {test.fingerprint for archive in junit for test in archive.candidates}
        for test in (c for archive in archives for c in archive.candidates if c.kind == "test" and not c.overflow):
            if test.fingerprint not in known:
                known.add(test.fingerprint)
                total.flaky += test.flaky
                total.failed += not test.flaky
    return total


def _candidates(archives: Sequence[Result]) -> list[Candidate]:
    by_cause: dict[str, list[Candidate]] = defaultdict(list)
    for archive in archives:
        for candidate in archive.candidates:
            if candidate.kind == "test" and archive.tests_source == "console":
                candidate = replace(candidate, in_console=True)
            by_cause[candidate.fingerprint].append(candidate)
    return [same[0] if len(same) == 1 else combine(same) for same in by_cause.values()]

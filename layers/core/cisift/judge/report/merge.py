"""Makes a run of its archives. The order in which they arrived makes no difference."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from cisift.find.merge import Merger
from cisift.find.tests.settle import settle_tests
from cisift.model.config import Config
from cisift.model.history import identify
from cisift.model.result import Coverage, MemberCoverage, Result
from cisift.model.run import Outcome, OutcomeSource, Run, RunFacts, first_known

_WORST_FIRST: tuple[Outcome, ...] = ("failed", "aborted", "passed", "unknown")
_SUREST_FIRST = (*get_args(OutcomeSource), None)


@dataclass(slots=True)
class Merged:
    run: Run
    result: Result  # what all its archives hold
    unreadable_archives: int

    def note_lost_archives(self, note: str) -> None:
        """One of them may have failed, so the others cannot make the run pass."""
        lost = MemberCoverage("this run's archives", note=note, complete=False, read=False)
        self.result.coverage = Coverage.of([*self.result.coverage.members, lost])
        if self.run.outcome == "passed":
            reason = f"not all of its archives were read: {note}"
            self.run = replace(self.run, outcome="unknown", outcome_source=None, outcome_reason=reason)


def merge(results: Iterable[Result], config: Config, outcome: Outcome | None = None) -> Merged:
    """Takes the results one at a time. `outcome` overrides every other source."""
    merger = Merger(config.limits)
    stated: list[RunFacts] = []
    members: dict[str, list[MemberCoverage]] = {}  # by digest
    unreadable = 0
    for result in results:
        # The same bytes can come under two keys with different metadata: their content counts once, their facts twice.
        stated.append(result.facts)
        if result.digest not in members:
            members[result.digest] = result.coverage.members
            unreadable += _is_unreadable(result)
            merger.add(_name(result.coverage.members) + result.digest, result)
    digests = sorted(members, key=lambda digest: (_name(members[digest]), digest))
    coverage = Coverage.of([member for digest in digests for member in members[digest]])
    whole = replace(settle_tests(merger.finish()), digest=min(digests, default=""), coverage=coverage)
    return Merged(_run(whole, sorted(stated, key=repr) or [RunFacts()], len(members), outcome), whole, unreadable)


def _name(members: Sequence[MemberCoverage]) -> str:
    return members[0].name if members else ""


def _run(whole: Result, stated: Sequence[RunFacts], archives: int, override: Outcome | None) -> Run:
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
    job, run_id, attempt = identify(replace(whole, facts=facts))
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
        started_at=min((each.started_at for each in stated if each.started_at), default=None),
        author=facts.author,
    )


def _is_unreadable(archive: Result) -> bool:
    coverage = archive.coverage
    if coverage.records or archive.tests or archive.test_counts or archive.candidates:
        # Partly read, but what was lost may be what tells the outcome.
        return not coverage.complete and archive.facts.outcome in (None, "unknown")
    only_a_manifest = coverage.complete and archive.facts.outcome_source in ("manifest", "ci")
    return not only_a_manifest

"""Makes a run of its archives. The order in which they arrived makes no difference."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from msgspec import Struct

from cisift.find.merge import Merger
from cisift.find.tests.settle import settle_tests
from cisift.judge.report.outcome import Verdict, decide, worst_of
from cisift.model.config import Config
from cisift.model.history import identify
from cisift.model.result import Coverage, MemberCoverage, Result
from cisift.model.run import Outcome, Run, RunFacts, first_known

_MAX_LISTED_MEMBERS = 100_000


class Merged(Struct):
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
    unreadable = listed = 0
    for result in results:
        # The same bytes can come under two keys with different metadata: their content counts once, their facts twice.
        stated.append(result.facts)
        if result.digest not in members:
            has_room = listed < _MAX_LISTED_MEMBERS or len(result.coverage.members) <= 1
            members[result.digest] = result.coverage.members if has_room else [_as_one_member(result.coverage)]
            listed += len(members[result.digest])
            unreadable += _is_unreadable(result)
            merger.add(_name(result.coverage.members) + result.digest, result)
    digests = sorted(members, key=lambda digest: (_name(members[digest]), digest))
    coverage = Coverage.of([member for digest in digests for member in members[digest]])
    whole = replace(settle_tests(merger.finish()), digest=min(digests, default=""), coverage=coverage)
    if whole.build_blocks:
        _note_dropped_build_errors(whole)
    stated.sort(key=repr)
    run = _run(whole, stated, archives=len(members))
    verdict = decide(whole, stated, parts=run.parts, archives=run.archives, unreadable=unreadable)
    run.outcome, run.outcome_source, run.outcome_reason = Verdict(outcome, "flag") if outcome else verdict
    return Merged(run, whole, unreadable)


def _note_dropped_build_errors(whole: Result) -> None:
    from cisift.find.builds.keeping import MAX_SPARES

    if sum(block.spare for block in whole.build_blocks) >= MAX_SPARES:
        note = f"it has over {MAX_SPARES:,} different errors; past those, only the likeliest were kept"
        whole.coverage = Coverage.of([*whole.coverage.members, MemberCoverage("this run's build output", note=note)])


def _name(members: Sequence[MemberCoverage]) -> str:
    return members[0].name if members else ""


def _as_one_member(coverage: Coverage) -> MemberCoverage:
    name = f"{_name(coverage.members)} and {len(coverage.members) - 1:,} more files"
    note = f"listed as one, since the run has over {_MAX_LISTED_MEMBERS:,} files"
    return MemberCoverage(name, coverage.records, coverage.errors, note, coverage.complete)


def _run(whole: Result, stated: Sequence[RunFacts], archives: int) -> Run:
    facts = first_known(*stated)
    job, run_id, attempt = identify(replace(whole, facts=facts))
    return Run(
        job=job,
        id=run_id,
        attempt=attempt,
        branch=facts.branch,
        commit=facts.commit,
        pull_request=facts.pull_request,
        url=worst_of(stated).url or facts.url,  # where each shard has its own page, link the one that failed
        finished_at=max((each.finished_at for each in stated if each.finished_at), default=None),
        parts=max((each.parts for each in stated if each.parts), default=None),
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

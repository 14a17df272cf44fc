"""Walks an archive's members and gathers what they hold into one result."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, islice

from cisift.find.ci import RunReader
from cisift.find.gate import Gate
from cisift.find.member import read_log
from cisift.find.merge import Merger
from cisift.find.owners import is_code_owners, read_code_owners
from cisift.find.records import without_unknown_prefixes
from cisift.find.records.times import UNKNOWN_YEAR_ENDS, parse_time, with_year_of
from cisift.find.services import SharedObjects
from cisift.find.skim import Skimmer
from cisift.find.tests.reports import Reports, report_format
from cisift.find.tests.reports.unreadable import doubt_about
from cisift.find.tests.settle import settle_tests
from cisift.find.verdict import outcome_of_tests
from cisift.match.redaction import masking_until
from cisift.match.rules import RuleSet, apply_rule
from cisift.model.config import Config
from cisift.model.result import Candidate, Coverage, MemberCoverage, Result
from cisift.model.run import RunFacts
from cisift.read.archive import Source, Walk
from cisift.read.text import read_blocks

# Part of a stored result's key. Raise it whenever the same archive would give another result.
ANALYZER_VERSION = "2"

_NO_FACTS = RunFacts()
_MASKED_WHOLE = "long texts were masked whole near the deadline (out of time)"


def analyze(
    sources: Sequence[Source],
    config: Config,
    *,
    uploaded: RunFacts = _NO_FACTS,
    out_of_time: Callable[[], bool] | None = None,
) -> Result:
    """Bad content is noted in the result's coverage. Only a fault of a source's own stream is raised.

    `uploaded` is what the upload's metadata and key say of the run.
    """
    with masking_until(out_of_time) as deadline:
        result = _analyze(sources, config, uploaded, out_of_time)
    if deadline.was_missed:
        note = MemberCoverage("(evidence)", note=_MASKED_WHOLE, complete=False, read=False)
        result.coverage = Coverage.of([*result.coverage.members, note])
    return result


def _analyze(
    sources: Sequence[Source], config: Config, uploaded: RunFacts, out_of_time: Callable[[], bool] | None
) -> Result:
    limits, user_rules = config.limits, RuleSet(config.rules)
    walk, run, reports = Walk(sources, limits, out_of_time), RunReader(), Reports()
    merger, gate, shared = Merger(limits), Gate(), SharedObjects()
    skimmer = Skimmer(run, user_rules, gate.learn)
    for member in walk:
        if reason := run.reason_to_skip(member):
            member.coverage.note = member.coverage.note or reason
            member.coverage.read = False
        elif is_code_owners(member):
            merger.add(member.name, Result(code_owners=read_code_owners(member)))
        elif format_name := report_format(member.name, member.head):
            merger.add(member.name, reports.read(member, format_name))
        else:
            if doubt := doubt_about(member.name, member.head):
                merger.add(member.name, Result(doubts=[doubt]))
            blocks = without_unknown_prefixes(read_blocks(member.chunks(), record_bytes=limits.record_bytes))
            first = list(islice(blocks, 2))
            if len(first) == 1 and skimmer.passes_over(member, first[0]):
                continue
            for result in read_log(member, chain(first, blocks), run.open(member), user_rules, limits, gate, shared):
                merger.add(member.name, result)

    notes = run.superseded() | reports.superseded()
    repeats = merger.take_back(list(notes))
    merger.add("", Result(candidates=list(shared.fights(left_out=notes))))
    members = [
        MemberCoverage(m.name, note=notes[m.name], read=False) if m.name in repeats else m for m in walk.coverage
    ]
    shared.note_what_was_left_out(members)
    found = replace(merger.finish(), digest=walk.digest, coverage=Coverage.of(members))
    run.download.name_steps(found)
    _apply_rules([candidate for candidate in found.candidates if candidate.test], user_rules)
    found.facts = run.facts(uploaded)
    if not found.facts.outcome and (outcome := outcome_of_tests(settle_tests(found))):
        found.facts = replace(found.facts, outcome=outcome, outcome_source="tests")
    _fill_in_years(found.candidates, found.facts)
    return gate.without_secrets(found)


def _apply_rules(tests: list[Candidate], user_rules: RuleSet) -> None:
    for test in tests if user_rules.rules else ():
        text = "\n".join([test.title, *(evidence.text for evidence in test.evidence)]).encode("utf-8", "replace")
        for _, rule in user_rules.matching_lines(text):
            name = test.subjects[0] if test.subjects else None
            apply_rule(test, replace(rule, title=f"{name}: {rule.title}") if name else rule)
            break


def _fill_in_years(candidates: list[Candidate], facts: RunFacts) -> None:
    """klog writes no year, so it takes that of the rest of the run."""
    periods = [period for candidate in candidates for period in candidate.periods]
    finished = parse_time(facts.finished_at)
    reference = next((p.start for p in periods if p.start >= UNKNOWN_YEAR_ENDS), finished[0] if finished else None)
    if reference is not None:
        for period in periods:
            period.start, period.end = with_year_of(period.start, reference), with_year_of(period.end, reference)

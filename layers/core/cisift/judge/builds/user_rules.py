"""Gives each of the user's rules that matched a line exactly one finding."""

from collections.abc import Sequence

from cisift.find.builds.keeping import by_user_rule
from cisift.judge.builds.evidence import EvidencePicker
from cisift.judge.builds.ranking import RankedBlock, weigh
from cisift.match.masks import fingerprint
from cisift.match.rules import RuleSet, apply_rule
from cisift.model.config import Rule
from cisift.model.result import BuildBlock, Candidate

# A message of these kinds is a cause in its own right, not the same one as a matching line beside it.
_SPECIFIC = frozenset({"resource", "crash", "diagnostic", "assertion", "test", "lint", "exception"})


def with_user_rules(
    findings: Sequence[Candidate], leads: Sequence[RankedBlock], blocks: Sequence[BuildBlock]
) -> list[Candidate]:
    """A rule takes over the finding that is about its line, or else gets a new one. `leads` are the findings' own."""
    ranked = [(0, finding) for finding in findings]
    unclaimed = list(zip(findings, leads, strict=False))
    is_vague = bool(leads) and not leads[0].is_strong
    for rule, matches in by_user_rule(blocks).items():
        claimed = next((pair for pair in unclaimed if not rule.fold and _is_about(rule, *pair)), None)
        if claimed:
            unclaimed.remove(claimed)
            finding = claimed[0]
        else:
            evidence = [
                span for block in matches for span in EvidencePicker().arrange([weigh(block, frozenset())], None)
            ]
            finding = Candidate("", "build", "", evidence, in_console=True)
            ranked.append((2 if rule.fold else -1 if is_vague else 1, finding))
        finding.fingerprint = named_by(rule).fingerprint
        finding.incidents = sum(block.matches for block in matches)
        apply_rule(finding, rule)
    return [finding for _, finding in sorted(ranked, key=lambda pair: pair[0])]


def named_by(rule: Rule) -> Candidate:
    return Candidate(fingerprint("build", "rule", rule.id), "build", rule.title)


def _is_about(rule: Rule, finding: Candidate, lead: RankedBlock) -> bool:
    lines = [line.text for line in lead.statement.lines]
    if lead.statement.message.kind not in _SPECIFIC:
        lines += [line for evidence in finding.evidence[:1] for line in evidence.text.split("\n")]
    return any(map(RuleSet([rule]).first_match, lines))

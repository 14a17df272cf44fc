"""A finding while it is being judged, beside the candidate that it came from."""

from msgspec import Struct

from cisift.model.history import Occurrence
from cisift.model.report import Finding, FoldedBy
from cisift.model.result import Candidate


class Entry(Struct):
    candidate: Candidate
    finding: Finding

    @classmethod
    def of(cls, candidate: Candidate) -> "Entry":
        finding = Finding(
            fingerprint=candidate.fingerprint,
            kind=candidate.kind,
            title=candidate.title,
            records=candidate.records,
            incidents=candidate.incidents,
            seconds=candidate.seconds,
            subjects=list(candidate.subjects),
            evidence=list(candidate.evidence),
            subject_count=max(candidate.subject_count, len(candidate.subjects)),
            unrecovered=list(candidate.unrecovered),
            unrecovered_count=max(candidate.unrecovered_count, len(candidate.unrecovered)),
            periods=list(candidate.periods),
            writers=list(candidate.writers),
            crash=candidate.crash,
            infrastructure=candidate.infrastructure,
            inconclusive=candidate.inconclusive,
            rule=candidate.rule,
            owner=candidate.owner,
            link=candidate.link,
            cause=candidate.cause or candidate.fingerprint,
            step=candidate.step,
            location=candidate.location,
            category=candidate.category,
        )
        return cls(candidate, finding)

    @property
    def occurrence(self) -> Occurrence:
        return Occurrence.of(self.candidate)

    @property
    def is_failed_test(self) -> bool:
        return self.candidate.kind == "test" and not self.candidate.flaky and not self.candidate.overflow

    @property
    def can_be_tied(self) -> bool:
        """Errors and stalls can, unless they are routine by rule or only repeat a test's own output."""
        routine = self.candidate.fold_reason is not None or self.candidate.overflow
        return self.candidate.kind in ("error", "stall") and not routine and self.finding.folded_by != "duplicate"

    def is_tied(self, basis: str) -> bool:
        return any(tie.basis == basis for tie in self.finding.ties)

    def fold(self, by: FoldedBy, reason: str) -> None:
        """The first reason stands."""
        if not self.finding.folded:
            self.finding.folded, self.finding.folded_by, self.finding.reason = True, by, reason
            self.finding.blame = self.finding.broken_since = None

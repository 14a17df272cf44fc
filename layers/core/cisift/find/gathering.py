"""Gathers the findings of any number of members in bounded memory."""

from cisift.find.combine import combine
from cisift.find.member import MemberFindings
from cisift.find.overflow import cap_candidates
from cisift.model.result import Candidate

_MAX_HELD = 2000
_HASHES_PER_FINDING = 100  # about the same memory


class Gathering:
    """A member can turn out to repeat a later one, so the latest are held apart and can be taken back."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._held: dict[str, MemberFindings] = {}
        self._held_size = 0
        self._settled: set[str] = set()
        self._candidates: dict[str, Candidate] = {}
        self._all = MemberFindings([], [], [])

    def add(self, name: str, findings: MemberFindings) -> None:
        size = len(findings.candidates) + len(findings.build_blocks) + len(findings.line_hashes) // _HASHES_PER_FINDING
        if size or findings.line_hashes:
            self._held[name] = findings
            self._held_size += size + 1
        if self._held_size > _MAX_HELD:
            self._settle()

    def add_candidates(self, candidates: list[Candidate]) -> None:
        for candidate in candidates:
            known = self._candidates.get(candidate.fingerprint)
            self._candidates[candidate.fingerprint] = combine([known, candidate]) if known else candidate
        if len(self._candidates) > 2 * self._limit:
            kept = cap_candidates(list(self._candidates.values()), self._limit)
            self._candidates = {candidate.fingerprint: candidate for candidate in kept}

    def retract(self, name: str) -> bool:
        """Forget what a member held. False if it is too late for that."""
        self._held.pop(name, None)
        return name not in self._settled

    def finish(self) -> MemberFindings:
        self._settle()
        self._all.candidates = list(self._candidates.values())
        return self._all

    def _settle(self) -> None:
        blocks, hashes = self._all.build_blocks, self._all.line_hashes
        for findings in self._held.values():
            self.add_candidates(findings.candidates)
            blocks += findings.build_blocks
            hashes += findings.line_hashes
        if blocks or hashes:
            from cisift.find.builds import keep_best

            self._all.build_blocks, self._all.line_hashes = keep_best(blocks, hashes)
        self._settled.update(self._held)
        self._held, self._held_size = {}, 0

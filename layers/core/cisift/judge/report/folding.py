"""Decides what is noise, and says why. A folded finding is still counted and listed."""

from collections import defaultdict
from collections.abc import Sequence

from cisift.judge.report.entry import Entry
from cisift.judge.report.past import Past, usual_occurrences
from cisift.model.history import Mute
from cisift.model.run import Outcome

MAX_UNFOLDED_STALLS = 3


def fold_declared(entries: Sequence[Entry], mutes: Sequence[Mute]) -> None:
    """What a mute, a rule or the limit on findings says. Nothing unfolds these."""
    muted = {mute.fingerprint: mute for mute in mutes}
    for entry in entries:
        if mute := muted.get(entry.finding.fingerprint) or muted.get(entry.finding.cause):
            entry.fold("mute", f"muted until {mute.expires_at[:10]}: {mute.reason}")
        elif entry.candidate.overflow:
            entry.fold("limit", "the least important causes are counted in one")
        elif entry.candidate.fold_reason is not None:
            entry.fold("rule", entry.candidate.fold_reason)


def fold_duplicates(entries: Sequence[Entry]) -> None:
    """Error records in a console log that a test or a build cause already quotes."""
    quoted: dict[str, list[range]] = defaultdict(list)
    for entry in entries:
        if entry.finding.kind in ("test", "build") and not entry.candidate.overflow:
            for piece in entry.finding.evidence:
                quoted[piece.member].append(range(piece.first_line, piece.last_line + 1))
    for entry in entries:
        evidence = entry.finding.evidence
        if not (entry.finding.kind == "error" and entry.candidate.in_console and evidence):
            continue
        if all(any(piece.first_line in lines for lines in quoted[piece.member]) for piece in evidence):
            entry.fold("duplicate", "already shown in the evidence of a test or a build cause")


def fold_usual(entries: Sequence[Entry], outcome: Outcome, past: Past) -> None:
    for entry in entries:
        finding = entry.finding
        may_be_the_cause = finding.kind in ("test", "build") or finding.crash or entry.is_tied("object")
        if finding.status == "usual" and not (outcome == "failed" and may_be_the_cause):
            runs, of = len(usual_occurrences(finding.fingerprint, past.baseline)), len(past.baseline)
            where = "the passing run has" if of == 1 else f"{runs} of {of} passing runs have"
            entry.fold("baseline", f"in the baseline: {where} it too")


def fold_extra_stalls(ranked: Sequence[Entry]) -> None:
    stalls = [entry for entry in ranked if entry.finding.kind == "stall" and not entry.finding.folded]
    for entry in stalls[MAX_UNFOLDED_STALLS:]:
        entry.fold("limit", f"only the first {MAX_UNFOLDED_STALLS} stalls are shown")

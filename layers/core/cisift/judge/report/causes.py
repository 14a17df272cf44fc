"""Completes a run's candidates with the causes in its build output."""

from collections.abc import Set

from cisift.judge.report.merge import Merged
from cisift.model.result import Candidate


def choose_candidates(merged: Merged, familiar: Set[int]) -> list[Candidate]:
    """Tests, then build causes, then errors and stalls. `familiar` holds the baseline's line hashes."""
    tests = [candidate for candidate in merged.result.candidates if _is_test(candidate)]
    if tests or merged.result.build_blocks:
        from cisift.judge.builds.causes import choose_causes

        tests = choose_causes(merged.result.build_blocks, tests, outcome=merged.run.outcome, familiar=familiar)
    return [*tests, *(c for c in merged.result.candidates if not _is_test(c))]


def possible_build_causes(merged: Merged) -> list[Candidate]:
    """What each block would be called if it were chosen, likeliest first.

    Which blocks are chosen depends on the baseline, and a stored run must not. Remembering them all lets a
    later run recognise its cause here, whichever it chooses.
    """
    if not merged.result.build_blocks:
        return []
    from cisift.judge.builds.causes import possible_causes

    return possible_causes(merged.result.build_blocks)


def spare_build_causes(merged: Merged) -> list[str]:
    if not merged.result.build_blocks:
        return []
    from cisift.judge.builds.causes import spare_causes

    return spare_causes(merged.result.build_blocks)


def _is_test(candidate: Candidate) -> bool:
    return candidate.kind == "test" and not candidate.overflow

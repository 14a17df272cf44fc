"""What a result's tests say of the run, where nothing states its outcome."""

from cisift.model.result import Result
from cisift.model.run import Outcome


def outcome_of_tests(result: Result) -> Outcome | None:
    """A pass needs evidence for it and none against it. The result's tests must be settled."""
    counts = result.tests
    tests = (each for each in result.candidates if each.kind == "test" and not each.overflow)
    if (counts and counts.failed) or result.runner_failures or any(not (t.flaky or t.inconclusive) for t in tests):
        return "failed"
    if counts and (counts.passed or counts.flaky) and not doubts_about(result):
        return "passed"
    return None


def doubts_about(result: Result) -> list[str]:
    """What speaks against a pass, in words for the reader."""
    doubts = [*result.doubts, *unread_parts(result)]
    if result.timed_out:
        doubts.append("a step ran out of time")
    if block := next((block for block in result.build_blocks if block.conclusive and not block.user_rule), None):
        doubts.append(f"{block.member} has an error at line {block.key_line} that may have stopped a step")
    return doubts


def unread_parts(result: Result) -> list[str]:
    lost = (member for member in result.coverage.members if not member.complete)
    return [f"{member.name} was not read in full ({member.note})" for member in lost]

"""Rust's panics, and the errors that its tests return."""

import re

from cisift.find.tests.reasons.statement import Reason, continuation, statement
from cisift.match.regex import regex

_PANIC = regex(
    r"""thread\ '.*?'\ (?:\(\d+\)\ )? panicked\ at\   # thread 'adds' (812) panicked at src/cart.rs:3:5:
        (?: '(.*?) (?:',\ \S+:\d+(?::\d+)?)? $ )?     # ... at 'no cart', src/cart.rs:3:5
    """,
    re.VERBOSE,
)
_WRONG_PANIC = "note: panic did not contain expected string"
_CAUSE_NUMBER = regex(r"^\d+: ")
_SNAPSHOT_ROW = regex(r"[\d ]*│([-+].*)")  # insta's diff, above the panic
_SNAPSHOT = regex(r"snapshot assertion (?:for '.*' )?failed in line \d+$")


def rust_reason(texts: list[str]) -> Reason | None:
    if _WRONG_PANIC in texts:
        index = texts.index(_WRONG_PANIC)
        return Reason(index, statement(texts, index).removeprefix("note: "))
    for index, text in enumerate(texts):
        if not (found := _PANIC.match(text)):
            continue
        if found[1]:  # before Rust 1.73, the message was on this line
            return Reason(index, statement([found[1], *texts[index + 1 :]], 0))
        if not continuation(texts, index):
            return Reason(index, text)
        if _SNAPSHOT.match(texts[index + 1]):
            rows = [row[1] for above in texts[:index] if (row := _SNAPSHOT_ROW.match(above))]
            return Reason(index + 1, statement(["snapshot assertion failed", "-old snapshot", *rows], 0))
        return with_root_cause(texts, index + 1)
    return None


def with_root_cause(texts: list[str], index: int) -> Reason:
    """anyhow lists an error's causes below it, the root last."""
    has_causes = texts[index + 1 : index + 3] == ["", "Caused by:"]
    root = continuation(texts, index + 2)[-1:] if has_causes else []
    return Reason(index, ": ".join([statement(texts, index), *(_CAUSE_NUMBER.sub("", cause) for cause in root)]))

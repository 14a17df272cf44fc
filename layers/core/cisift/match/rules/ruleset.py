"""Matches rules with RE2, so that no pattern can take more than linear time on any text."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Protocol

import rtoml

from cisift.match.patterns import PatternError, compile_pattern, pattern_set
from cisift.model.config import Rule
from cisift.model.errors import UsageError
from cisift.model.result import Candidate


class Exemplified(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def match(self) -> str: ...
    @property
    def examples(self) -> Sequence[str]: ...
    @property
    def counterexamples(self) -> Sequence[str]: ...


class RuleSet:
    """Where several rules match, the earliest wins."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = tuple(rules)

    def first_match(self, text: str) -> Rule | None:
        return self._first_match(text.encode("utf-8", "replace")) if self.rules else None

    def matching_lines(self, text: bytes) -> Iterator[tuple[int, Rule]]:
        """Yield where each matching line starts, with its rule."""
        position = 0
        while self.rules and position < len(text) and (found := self._any_within_a_line.search(text, position)):
            start = text.rfind(b"\n", 0, found.start()) + 1
            position = text.find(b"\n", found.start()) + 1 or len(text) + 1
            if rule := self._first_match(text[start : position - 1]):
                yield start, rule

    def _first_match(self, text: bytes) -> Rule | None:
        found = self._matching(text)
        return self.rules[min(found)] if found else None

    @cached_property
    def _matching(self) -> Callable[[bytes], list[int]]:
        try:
            return pattern_set((rule.match for rule in self.rules), utf8=True)
        except PatternError:
            raise UsageError("the rules are too large for RE2 to compile them together") from None

    @cached_property
    def _any_within_a_line(self) -> Any:
        # A block is many lines, so the anchors of a whole text must become those of a line.
        alternatives = "|".join(f"(?:{_line_anchors(rule.match)})" for rule in self.rules)
        return _compile("all rules together", f"(?m){alternatives}", within_a_line=True)


def _line_anchors(pattern: str) -> str:
    return "\\\\".join(part.replace(r"\A", "^").replace(r"\z", "$") for part in pattern.split("\\\\"))


def _compile(rule_id: str, pattern: str, within_a_line: bool = False) -> Any:
    try:
        return compile_pattern(pattern, within_a_line=within_a_line)
    except PatternError as reason:
        raise UsageError(
            f"rule '{rule_id}': match is not valid RE2, which has no look-around or back-references: {reason}"
        ) from None


def failed_examples(rule: Exemplified) -> list[str]:
    """Say which examples contradict the rule's pattern. A pattern that does not compile raises UsageError."""
    pattern = _compile(rule.id, rule.match)
    return [f"does not match its example {text!r}" for text in rule.examples if not pattern.search(text.encode())] + [
        f"matches its counterexample {text!r}" for text in rule.counterexamples if pattern.search(text.encode())
    ]


def apply_rule(candidate: Candidate, rule: Rule) -> None:
    candidate.rule = rule.id
    candidate.title = rule.title
    candidate.owner = rule.owner
    candidate.link = rule.link
    candidate.infrastructure |= rule.infrastructure
    candidate.fold_reason = f"rule {rule.id}" if rule.fold else None


def load_rules(path: Path) -> tuple[Rule, ...]:
    """Read built-in rules. Tests check these, so start-up does not have to."""
    entries = rtoml.load(path)["rules"]
    return tuple(
        Rule(**entry | {key: tuple(entry.get(key, ())) for key in ("examples", "counterexamples")}) for entry in entries
    )


@cache
def service_rules() -> tuple[Rule, ...]:
    return load_rules(Path(__file__).with_name("services.toml"))

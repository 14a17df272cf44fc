"""Reads and checks the configuration file. Every refusal names the setting or the rule at fault."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cisift.match.regex import regex
from cisift.match.rules import RuleSet, failed_examples
from cisift.model.config import Config, Rule
from cisift.model.errors import UsageError
from cisift.read.text import decode_document

MAX_CONFIG_BYTES = 1 << 20
_SMALLEST_RECORD_LIMIT = 1024
_LONGEST_PARTS_WAIT = 180  # a call every 15 minutes, and Lambda takes a chain of more than 16 for a loop
_LINK = regex(r"https?://[^\s<>|\"]+\Z")


def load_config(path: str | None) -> Config:
    return Config() if path is None else parse_config(read_config_file(path), path)


def read_config_file(path: str) -> bytes:
    """Just over the most that one may have, so that `parse_config` refuses a larger one."""
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read the configuration {path}: {error.strerror}") from None


def parse_config(data: bytes, source: str) -> Config:
    import tomllib  # most runs have no configuration

    try:
        if len(data) > MAX_CONFIG_BYTES:
            raise UsageError(f"larger than the limit of {MAX_CONFIG_BYTES:,} bytes")
        config = _typed(tomllib.loads(decode_document(data).replace("\u00a0", " ")))  # as pasted from a web page
        _check(config)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{source}: not valid TOML: {error}") from None
    except UsageError as error:
        raise UsageError(f"{source}: {error}") from None
    return config


def _typed(document: dict[str, Any]) -> Config:
    from pydantic import TypeAdapter, ValidationError

    document = _lower_keys(document)
    try:
        return TypeAdapter(Config).validate_python(document)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        problem = {
            "missing": "is missing",
            "unexpected_keyword_argument": "is not a known setting",
            "tuple_type": "should be a list",
            "dataclass_type": "should be a table",
        }.get(error["type"], error["msg"].replace("Input ", ""))
        raise UsageError(f"{_place(document, error['loc'])} {problem}") from None


def _lower_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.lower(): _lower_keys(inner) for key, inner in value.items()}
    return [_lower_keys(inner) for inner in value] if isinstance(value, list) else value


def _place(document: dict[str, Any], location: tuple[int | str, ...]) -> str:
    match location:
        case (("rules" | "routes") as table, int(position), *rest):
            entry = document[str(table)][position]
            name = entry.get("id") or entry.get("name") if isinstance(entry, dict) else None
            label = f"'{name}'" if name else f"number {position + 1}"
            return f"{str(table)[:-1]} {label}: {'.'.join(map(str, rest))}".rstrip()
    return ".".join(map(str, location))


def _check(config: Config) -> None:
    for name, value in asdict(config.limits).items():
        smallest = _SMALLEST_RECORD_LIMIT if name == "record_bytes" else 1
        if value < smallest:
            raise UsageError(f"limits.{name} must be at least {smallest}")
    if not 1 <= config.parts_wait_minutes <= _LONGEST_PARTS_WAIT:
        raise UsageError(f"parts_wait_minutes must be between 1 and {_LONGEST_PARTS_WAIT}")
    if config.report_base_url and not _LINK.match(config.report_base_url):
        raise UsageError("report_base_url must be an http or https URL")
    if config.key_pattern is not None:
        from cisift.read.facts import check_key_pattern

        check_key_pattern(config.key_pattern)
    for route in config.routes:
        if route.max_per_hour is not None and route.max_per_hour < 1:
            raise UsageError(f"route '{route.name}': max_per_hour must be at least 1")
    for rule_id, count in Counter(rule.id for rule in config.rules).items():
        if count > 1:
            raise UsageError(f"rule '{rule_id}' is defined {count} times")
    for rule in config.rules:
        _check_rule(rule)
    rules = RuleSet(config.rules)  # rules that compile one by one can be too large together, in either of their forms
    rules.first_match("")
    list(rules.matching_lines(b"\n"))


def _check_rule(rule: Rule) -> None:
    problems = [f"{name} is empty" for name in ("id", "match", "title", "examples") if not getattr(rule, name)]
    if rule.link and not _LINK.match(rule.link):
        problems.append("link must be an http or https URL")
    if problems := problems or failed_examples(rule):
        raise UsageError(f"rule '{rule.id}': {problems[0]}")

"""Each fact of a run, read from the many ways in which people and CI variables spell it."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from cisift.model.run import Outcome, OutcomeSource, RunFacts

_LONGEST_NAME = 256
_LONGEST_URL = 2000
_OUTCOME_WORDS: dict[Outcome, str] = {
    "passed": "passed pass success successful succeeded ok",
    "failed": "failed fail failure failing error errored broken unstable timeout timedout fault startupfailure",
    "aborted": "aborted abort cancelled canceled stopped interrupted notbuilt",
    "unknown": "unknown pending running inprogress skipped neutral triggered scheduling",
}
_OUTCOMES = {word: outcome for outcome, words in _OUTCOME_WORDS.items() for word in words.split()}
_NO_PULL_REQUEST = frozenset({"false", "null", "none", "0"})  # Travis and Buildkite say "false"


def _name(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError("should be a string or a number")
    name = str(value)[: _LONGEST_NAME * 2]
    name = " ".join((name if name.isprintable() else "".join(c if c.isprintable() else " " for c in name)).split())
    if len(name) > _LONGEST_NAME:
        raise ValueError(f"is longer than {_LONGEST_NAME} characters")
    return name


def _count(value: object) -> int:
    text = _name(value)
    if not re.fullmatch(r"[0-9]{1,6}", text) or int(text) < 1:
        raise ValueError("should be a whole number from 1 to 999999")
    return int(text)


def _outcome(value: object) -> Outcome | None:
    outcome = _OUTCOMES.get(re.sub(r"[\s_-]", "", value).lower()) if isinstance(value, str) else None
    if outcome is None:
        raise ValueError("should be passed, failed or aborted")
    return None if outcome == "unknown" else outcome  # which leaves the word to the next source


def _branch(value: object) -> str:
    return _name(value).removeprefix("refs/heads/")


def _commit(value: object) -> str:
    commit = _name(value)
    return commit.lower() if re.fullmatch(r"[0-9A-Fa-f]+", commit) else commit


def _pull_request(value: object) -> str | None:
    text = "false" if value is False else _name(value)
    number = re.fullmatch(r"(?i)(?:[#!]|pr[-/ ]?|.*(?:pull|merge[-_]requests)/)?([0-9]+)(?:/\w*)?", text)
    text = number[1] if number else text
    return None if text.lower() in _NO_PULL_REQUEST else text


def _url(value: object) -> str:
    url = value.strip().replace(" ", "%20") if isinstance(value, str) else ""
    parts = re.fullmatch(r"(?i)(https?://)(?:[^/?#]*@)?([^\s<>\"\\/?#][^\s<>\"\\]*)", url[:_LONGEST_URL])
    if not parts or len(url) > _LONGEST_URL or not url.isprintable():
        raise ValueError("should be an http or https URL")
    return parts[1].lower() + parts[2].replace("|", "%7C")  # without any user and password


def _time(value: object) -> str:
    text = _name(value)
    try:
        if re.fullmatch(r"[0-9]{9,13}(?:\.[0-9]*)?", text):
            seconds = float(text)
            moment = datetime.fromtimestamp(seconds / 1000 if seconds > 1e11 else seconds, UTC)
        elif re.match(r"[A-Za-z]{3},? ", text):  # as `date` and HTTP write it
            from email.utils import parsedate_to_datetime

            moment = parsedate_to_datetime(text)
        else:
            text = re.sub(r"(?<=\d) ?(?:UTC|GMT)\Z", "", re.sub(r"\A(\d{4})/(\d\d)/", r"\1-\2-", text.upper()))
            moment = datetime.fromisoformat(re.sub(r" (?=[+-]\d\d:?\d\d\Z)", "", text))
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
        if moment.year >= 1970:
            return moment.strftime("%Y-%m-%dT%H:%M:%SZ")
    except (ValueError, OverflowError, OSError):
        pass
    raise ValueError("should be a time such as 2026-11-02T14:43:20Z")


READERS: dict[str, Callable[[object], object]] = {
    "job": _name,
    "run_id": _name,
    "attempt": _count,
    "outcome": _outcome,
    "branch": _branch,
    "commit": _commit,
    "pull_request": _pull_request,
    "url": _url,
    "started_at": _time,
    "finished_at": _time,
    "parts": _count,
    "author": _name,
}
_SPELLINGS = {name.replace("_", ""): name for name in READERS}


def fact_named(spelling: str) -> str | None:
    """`run_id`, `run-id`, `runId` and `RUN_ID` are one fact."""
    return _SPELLINGS.get(re.sub(r"[\s_-]", "", spelling).lower())


def read_fields(given: Mapping[str, object], source: OutcomeSource) -> tuple[RunFacts, list[str]]:
    """The facts, and what is wrong with each one that had to be left out."""
    facts: dict[str, Any] = {}
    problems = []
    for spelling, value in given.items():
        name = fact_named(spelling)
        if name is None or value is None or (isinstance(value, str) and not value.strip()):
            continue  # an unset variable leaves an empty string
        try:
            facts[name] = READERS[name](value) or None
        except ValueError as problem:
            problems.append(f"{name} {problem}")
    if facts.get("outcome"):
        facts["outcome_source"] = source
    return RunFacts(**facts), problems

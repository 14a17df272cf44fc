"""What a check of `cisift doctor` says."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Diagnosis:
    level: Literal["ok", "warning", "problem"]
    text: str
    fix: str = ""


def ok(text: str) -> Diagnosis:
    return Diagnosis("ok", text)


def warning(text: str, fix: str) -> Diagnosis:
    return Diagnosis("warning", text, fix)


def problem(text: str, fix: str) -> Diagnosis:
    return Diagnosis("problem", text, fix)

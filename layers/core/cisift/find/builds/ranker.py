"""A linear ranker. `python -m training.train` fits its weights."""

from collections.abc import Iterable, Mapping
from functools import cache
from math import exp, log
from pathlib import Path

import orjson

Weights = Mapping[str, float]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@cache
def shipped_weights() -> Weights:
    weights: Weights = orjson.loads(WEIGHTS_FILE.read_bytes())
    return weights


def score(features: Mapping[str, float], weights: Weights) -> float:
    return sum(value * weights[name] for name, value in features.items())


def pooled(scores: Iterable[float]) -> float:
    """The score of "one of these lines"."""
    return log(sum(map(exp, scores)))

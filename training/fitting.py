"""Fits the weights: a softmax over each log's suspicious lines should put its mass on the labelled lines."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cisift.find.builds.features import describe_lines
from training.corpus import Case, Scores

PRIORS: dict[str, float] = tomllib.loads(Path(__file__).with_name("priors.toml").read_text())

_PULL = 12.0  # towards the priors. A few dozen projects are too few to trust further.
# No weight strays further from its prior than this share of it. Travis logs are short and quiet, and would teach
# that distance from the failure costs nothing, which is wrong for the long, noisy logs of large projects.
_LEEWAY = 0.5
_NEAR_MISS = 0.3  # the credit for a line just outside the label, whose block would still show it
_OPENING = 8  # lines. A block grows downwards, so the start of a long label is the line to find.
_FURTHER_IN = 0.1
_MISLABELLED = 0.02  # the credit that any line gets, so that a label we cannot follow does not bend the weights
_STEPS = 250
_RATE = 0.05
_FOLDS = 10


@dataclass(slots=True)
class Example:
    project: str
    features: np.ndarray  # a row for each line
    credit: np.ndarray


def examples(cases: Sequence[Case]) -> list[Example]:
    """Logs whose label holds no suspicious line teach nothing, and are left out. They still count in a score."""
    found = []
    for case in cases:
        lines = describe_lines(case.survey)
        numbers = [case.survey.lines[described.line.index].number for described in lines]
        credit = [max(_credit(number, labelled) for labelled in case.causes) for number in numbers]
        if any(credit):
            rows = [[described.features.get(name, 0.0) for name in PRIORS] for described in lines]
            found.append(Example(case.project, np.array(rows), np.maximum(credit, _MISLABELLED)))
    return found


def fit(training: Sequence[Example]) -> dict[str, float]:
    features = np.concatenate([example.features for example in training])
    credit = np.concatenate([example.credit for example in training])
    sizes = [len(example.credit) for example in training]
    starts = np.cumsum([0, *sizes[:-1]])

    def shares(masses: np.ndarray) -> np.ndarray:
        return masses / np.repeat(np.add.reduceat(masses, starts), sizes)

    priors = np.array(list(PRIORS.values()))
    leeway = np.where(priors == 0, _LEEWAY, _LEEWAY * np.abs(priors))
    lowest, highest = priors - leeway, priors + leeway
    weights, momentum, energy = priors.copy(), np.zeros_like(priors), np.zeros_like(priors)
    for step in range(1, _STEPS + 1):  # Adam, with a rate that falls to zero
        masses = np.exp(features @ weights)
        gradient = (shares(masses) - shares(masses * credit)) @ features + _PULL * (weights - priors)
        momentum = 0.9 * momentum + 0.1 * gradient
        energy = 0.99 * energy + 0.01 * gradient**2
        direction = momentum / (1 - 0.9**step) / (np.sqrt(energy / (1 - 0.99**step)) + 1e-3)
        weights = np.clip(weights - _RATE * (1 - step / _STEPS) * direction, lowest, highest)
    return {name: round(float(weight), 2) for name, weight in zip(PRIORS, weights, strict=True)}


def held_out_weights(cases: Sequence[Case]) -> dict[str, dict[str, float]]:
    """For each project, weights that were fitted without any of its logs."""
    projects = sorted({case.project for case in cases})
    everything = examples(cases)
    by_project = {}
    for fold in range(_FOLDS):
        held_out = projects[fold::_FOLDS]
        weights = fit([example for example in everything if example.project not in held_out])
        by_project |= dict.fromkeys(held_out, weights)
    return by_project


def cross_validate(cases: Sequence[Case]) -> list[Scores]:
    weights = held_out_weights(cases)
    return [case.score(weights[case.project]) for case in cases]


def _credit(number: int, labelled: set[int]) -> float:
    if number in labelled:
        return 1.0 if number - min(labelled) < _OPENING else _FURTHER_IN
    return _NEAR_MISS if labelled.intersection(range(number - 1, number + 3)) else 0.0

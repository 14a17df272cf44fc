"""Fails if finding causes gets worse. No score here comes from a log that its weights were fitted on."""

import json
import runpy

import pytest

from cisift.cli import main
from cisift.find.builds.ranker import shipped_weights

pytest.importorskip("numpy")

from training.corpus import average, load
from training.fitting import PRIORS, cross_validate, examples, fit


@pytest.fixture(scope="module")
def travis(corpus):
    return load(corpus("travis"))


def test_travis_cross_validated_by_project(travis):
    scores = average(cross_validate(travis))
    assert scores.hit_at_10 >= 0.90
    assert scores.cover_at_30 >= 0.87


def test_pairs_through_the_command(shared, corpus, capsys):
    def analyze(_, folder, cases):
        """The scorer's own function would start a process for each case."""
        for case in cases:
            baseline, log = str(folder / case["baseline"]), str(folder / case["log"])
            assert main(["analyze", "--format", "json", "--outcome", "failed", "--baseline", baseline, log]) == 0
        return [json.loads(line) for line in capsys.readouterr().out.split("\n") if line]

    score = runpy.run_path(str(shared / "tools" / "score.py"))["score"]
    score.__globals__["analyze"] = analyze
    scores = score(str(corpus("pairs")), ["cisift"])["cisift"]
    assert scores["hit@10"] >= 0.97
    assert scores["cover@30"] >= 0.93


def test_the_shipped_weights_are_what_training_gives(travis):
    assert shipped_weights() == pytest.approx(fit(examples(travis)), abs=0.1), "run python -m training.train"


def test_every_feature_has_a_weight():
    assert shipped_weights().keys() == PRIORS.keys()

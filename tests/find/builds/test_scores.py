"""Fails if finding causes gets worse. No weights were fitted on the logs scored, though rules were."""

import ast
import inspect
import json
from statistics import mean

import pytest

from cisift.cli import main
from cisift.find.builds import features
from cisift.find.builds.kinds import CAUSES
from cisift.find.builds.ranker import shipped_weights

pytest.importorskip("numpy")

from training.corpus import average, labelled_lines, labels, load, measure
from training.fitting import cross_validate, examples, fit


@pytest.fixture(scope="module")
def travis(corpus):
    return load(corpus("travis"))


def analyzed(folder, capsys):
    """Each label of a corpus, with the unfolded findings that the command gives for its log."""
    for label in labels(folder):
        baseline = ["--baseline", str(folder / label["baseline"])] if "baseline" in label else []
        assert main(["analyze", "--format", "json", "--outcome", "failed", *baseline, str(folder / label["log"])]) == 0
        yield label, [finding for finding in json.loads(capsys.readouterr().out)["findings"] if not finding["folded"]]


def evidence_scores(folder, label, findings):
    spans = [(span["first_line"], span["last_line"]) for finding in findings for span in finding["evidence"]]
    return measure(spans, *labelled_lines(folder, label))


def states_cause(title, alternatives):
    """A label lists alternatives, each of them the fragments that a title must have."""
    return any(all(" ".join(part.casefold().split()) in title.casefold() for part in parts) for parts in alternatives)


def test_travis_cross_validated_by_project(travis):
    scores = average(cross_validate(travis))
    assert scores.hit_at_10 >= 0.90
    assert scores.cover_at_30 >= 0.87


def test_pairs_through_the_command(corpus, capsys):
    folder = corpus("pairs")
    scores = average(evidence_scores(folder, *each) for each in analyzed(folder, capsys))
    assert scores.hit_at_10 >= 0.97
    assert scores.cover_at_30 >= 0.93


def test_headlines_through_the_command(corpus, capsys):
    folder = corpus("headlines")
    results = list(analyzed(folder, capsys))
    leads = [(label, findings[0]) for label, findings in results]
    scores = average(evidence_scores(folder, *each) for each in results)

    assert mean(states_cause(lead["title"], label["says"]) for label, lead in leads) >= 0.97
    assert mean(lead["category"] == label["category"] for label, lead in leads) >= 0.90
    assert [lead["title"] for _, lead in leads if len(lead["title"]) > 200 or "<n>" in lead["title"]] == []
    assert scores.hit_at_10 >= 0.97
    assert scores.cover_at_30 >= 0.82


def test_infrastructure_against_failures_that_came_and_went(corpus, capsys):
    pairs = [(label["flaky"], findings[0]["infrastructure"]) for label, findings in analyzed(corpus("gitlab"), capsys)]
    f1 = 2 * sum(map(all, pairs)) / sum(map(sum, pairs))
    assert f1 >= 0.95


def test_the_shipped_weights_are_what_training_gives(travis):
    assert shipped_weights() == pytest.approx(fit(examples(travis)), abs=0.1), "run python -m training.train"


def test_every_feature_has_a_weight():
    """Reads the source, because no set of logs shows every feature."""
    tables = [node for node in ast.walk(ast.parse(inspect.getsource(features))) if isinstance(node, ast.Dict)]
    named = {key.value for table in tables for key in table.keys if isinstance(key, ast.Constant)}
    assert len(named) > 20
    assert named | {f"kind:{kind}" for kind in CAUSES} <= shipped_weights().keys()

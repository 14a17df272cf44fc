import random

import pytest

from cisift.model.config import Config, Limits
from tests.judge.report.builders import error, failed, judge, passed, titles

SMALL = Config(limits=Limits(findings=20))


def routine(count, seed):
    errors = [error(f"routine {number}", incidents=2) for number in range(count)]
    random.Random(seed).shuffle(errors)
    return errors


@pytest.mark.parametrize("position", [0, 75, 150])
def test_the_one_new_cause_survives_the_limit_wherever_it_stands(position):
    errors = routine(150, seed=2)
    errors.insert(position, error("no such column price"))
    report = judge(passed(*routine(150, seed=1)), failed(*errors), config=SMALL)
    assert titles(report) == ["no such column price"]
    assert (len(report.findings), report.findings[-1].folded_by) == (20, "limit")
    assert sum(finding.records for finding in report.findings) == report.coverage.errors


@pytest.mark.parametrize("count", [150, 900])
def test_order_alone_makes_nothing_new(count):
    assert titles(judge(passed(*routine(count, seed=1)), failed(*routine(count, seed=2)), config=SMALL)) == []


def test_a_baseline_with_more_causes_than_it_remembers_cannot_show_that_one_is_new():
    report = judge(passed(*routine(900, seed=1)), failed(error("routine 0"), error("disk full")), config=SMALL)
    assert "new" not in {finding.status for finding in report.findings}


def test_an_error_past_the_limit_is_not_fixed():
    rare = error("disk full")
    assert judge(passed(), failed(rare), passed(*routine(150, seed=1), rare), config=SMALL).fixed == []
    assert judge(passed(), failed(rare), passed(*routine(900, seed=1), rare), config=SMALL).fixed == []


def test_a_build_cause_that_only_the_baseline_singles_out_is_remembered():
    chance = random.Random(1)
    names = ["".join(chance.choices("ghjklmnpqrstvwxz", k=7)) for _ in range(150)]
    errors = [f"TypeError: {name} is not a function\n" + "  ok\n" * 20 for name in names]
    green = "".join(errors)
    red = "".join([*errors[:75], "TypeError: cart.total is not a function\n" + "  ok\n" * 20, *errors[75:]])
    report = judge(passed(console=green), failed(console=red), failed(console=red, pull_request="7"))
    assert (titles(report), report.blame) == (["TypeError: cart.total is not a function"], "default_branch")


def test_a_build_error_that_is_still_among_many_routine_ones_is_not_fixed():
    chance = random.Random(1)
    names = ["".join(chance.choices("ghjklmnpqrstvwxz", k=7)) for _ in range(150)]
    errors = [f"TypeError: {name} is not a function\n" + "  ok\n" * 20 for name in names]
    green, red = "".join(errors), "".join([*errors[:75], "TypeError: cart.total is not a function\n", *errors[75:]])
    assert judge(passed(console=green), failed(console=red), passed(console=red)).fixed == []
    only_cause = "TypeError: cart.total is not a function\n"
    assert judge(passed(console=green), failed(console=only_cause), passed(console=red)).fixed == []
    assert len(judge(passed(console=green), failed(console=only_cause), passed(console=green)).fixed) == 1

import random
from itertools import islice, permutations

import pytest

from cisift import analyze_paths
from cisift.find.builds import keeping
from cisift.model.config import Config, Limits
from tests.judge.report.builders import error, failed, judge, passed, titles

SMALL = Config(limits=Limits(findings=20))


NAMES = [" ".join(words) for words in islice(permutations(["ash", "elm", "fir", "oak", "yew", "bay", "box"]), 1500)]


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


def compared(folder, green, red, **options):
    """Each run is a list of files, and each file a list of lines."""
    for run, files in (("green", green), ("red", red)):
        (folder / run).mkdir()
        for number, lines in enumerate(files):
            (folder / run / f"{number:02}.log").write_text("\n".join(lines) + "\n")
    return analyze_paths([folder / "red"], outcome="failed", baselines=[folder / "green"], **options)


def build_logs(files):
    return [[f"Error: cannot load {name}\nok\nok" for name in NAMES[at * 30 : at * 30 + 30]] for at in range(files)]


def test_a_new_build_error_survives_in_the_last_of_many_files(tmp_path):
    *others, last = build_logs(40)
    red = [*others, [*last[:15], "Error: the checksum does not match", *last[15:]]]
    (finding,) = compared(tmp_path, build_logs(40), red)["findings"]
    assert (finding["title"], finding["status"]) == ("Error: the checksum does not match", "new")


def test_order_alone_makes_no_build_error_new(tmp_path):
    (finding,) = compared(tmp_path, build_logs(5), build_logs(5)[::-1])["findings"]
    assert finding["status"] != "new"


def test_coverage_says_when_build_errors_of_several_files_were_dropped(tmp_path, monkeypatch):
    monkeypatch.setattr(keeping, "MAX_SPARES", 40)
    members = compared(tmp_path, build_logs(3), build_logs(3))["coverage"]["members"]
    assert "over 40 different errors" in members[-1]["note"]


def test_beside_a_local_baseline_a_hundred_times_the_limit_is_compared(tmp_path):
    (config := tmp_path / "cisift.toml").write_text("[limits]\nfindings = 10\n")
    green = [f"2026-03-02 10:15:04 ERROR cannot load {name}" for name in NAMES[:400]] * 2
    report = compared(tmp_path, [green], [[*green[::-1], "2026-03-02 10:15:04 ERROR no room"]], config=config)
    assert [(each["title"], each["status"]) for each in report["findings"] if not each["folded"]] == [
        ("no room", "new")
    ]
    assert len(report["findings"]) == 10

"""The title, category and location of each tool's failure, as the command gives them."""

from pathlib import Path

import pytest

from tests.find.builds.logs import filler, job, step
from tests.find.logs import findings_of

CASES = [case.split("\n", 1) for case in Path(__file__).with_name("titles.txt").read_text().split("\n===== ")[1:]]


def log_of(command, output):
    output = f"{filler(40)}\n{output.rstrip()}"
    if "@" in command and output.rpartition("\n")[2].startswith("##["):
        return job(f"##[group]Run {command}\nwith:\n  token: ***\n##[endgroup]\n{output}\n").encode()
    return job(step(command, output, exit_code=1)).encode()


def fields(heading):
    command, words, category, *flags = heading.split(" | ")
    return command, words.split(" ~ "), category, flags


@pytest.mark.parametrize(("heading", "output"), CASES, ids=[heading[:60] for heading, _ in CASES])
def test_the_title_states_the_cause(heading, output):
    command, words, category, flags = fields(heading)

    finding = findings_of(log_of(command, output))[0]

    assert [word for word in words if word not in finding.title] == [], finding.title
    assert len(finding.title) <= 200
    assert (finding.step, finding.category) == (command, category)
    assert finding.infrastructure == ("infrastructure" in flags)
    assert [flag for flag in flags if flag.startswith("@") and flag != f"@{finding.location}"] == []

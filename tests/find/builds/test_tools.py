"""The cause in each tool's output is named, shown first, and told apart from the errors around it."""

from pathlib import Path

import pytest

from tests.find.builds.logs import filler, findings, first_lines, job, step

CASES = [case.split("\n", 1) for case in Path(__file__).with_name("outputs.txt").read_text().split("\n===== ")[1:]]
each_tool = pytest.mark.parametrize(("heading", "output"), CASES, ids=[heading.split(" | ")[0] for heading, _ in CASES])


@each_tool
def test_names_the_cause(heading, output):
    _, words, *flags = heading.split(" | ")

    found = findings(job(step("make ci", f"{filler(300)}\n{output}", exit_code=1)))

    assert [words in finding.title for finding in found] == [True], [finding.title for finding in found]
    assert words in first_lines(found)
    assert words in found[0].evidence[0].gist
    assert (found[0].infrastructure, found[0].crash) == ("infrastructure" in flags, "crash" in flags)


@each_tool
def test_the_fingerprint_does_not_depend_on_the_ci_system_or_the_folder(heading, output):
    on_actions = job(step("make ci", output, exit_code=1))
    elsewhere = output.replace("##[error]", "").replace(" /src/", " /builds/b7/shop/").replace(":14:", ":97:")
    on_gitlab = f"$ make ci\n{elsewhere}\nCleaning up project directory\nERROR: Job failed: exit code 1\n"

    assert findings(on_actions)[0].fingerprint == findings(on_gitlab)[0].fingerprint


@each_tool
def test_evidence_is_the_lines_that_it_names(heading, output):
    log = f"$ make ci\n{output}\n"
    lines = log.split("\n")

    spans = [span for finding in findings(log) for span in finding.evidence]

    assert spans
    for span in spans:
        logged = lines[span.first_line - 1 : span.last_line]
        assert all(line.endswith(shown) for line, shown in zip(logged, span.text.split("\n"), strict=True))
        assert log.encode()[span.offset :].startswith(logged[0].encode())

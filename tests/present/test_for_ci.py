"""GitHub's annotations, and the comment for all jobs of a pull request."""

import re
from dataclasses import replace
from urllib.parse import unquote

from hypothesis import given, settings

from cisift.model.result import Location
from cisift.present.render import github, markdown, pull_request
from tests.present.markup_checks import CONTROL, MENTION, markdown_structure, running_text
from tests.present.reports import evidence, filled_with, finding, hostile_text, report


def commands(text):
    """As the runner reads them: the name, the properties and the message of each line."""
    parsed = [re.fullmatch(r"::(\w+) (.*?)::(.*)", line) for line in re.split("[\r\n]", text.removesuffix("\n"))]
    return [
        (each[1], {key: unquote(value) for key, value in (pair.split("=", 1) for pair in each[2].split(","))}, each[3])
        for each in parsed
    ]


def failed(job, blame, *findings):
    return replace(report(*(replace(each, blame=blame) for each in findings), job=job, pull_request="17"), blame=blame)


def test_a_finding_is_marked_at_its_location_and_red_only_if_it_may_be_this_change():
    own = finding(1, "test", blame="change", location=Location("tests/a,b: 100%.py", 5))
    own.evidence = [evidence("assert total == 3\n::error::100% wrong")]
    flake = finding(2, "test", blame="flaky", location=Location("tests/test_b.py"))
    folded = finding(3, "test", folded=True, folded_by="mute", location=Location("tests/test_c.py", 1))
    logged = finding(4, "error", blame="change")
    first, second, third, verdict = commands(github.render(report(own, flake, logged, folded)))
    assert (third[0], third[1].keys()) == ("warning", {"title"})
    assert (first[0], first[1]["file"], first[1]["line"]) == ("error", "tests/a,b: 100%.py", "5")
    assert "assert total == 3%0A::error::100%25 wrong" in first[2]
    assert (second[0], second[1].keys()) == ("warning", {"file", "title"})
    assert (verdict[0], verdict[2].startswith("shop/e2e #8841 failed")) == ("notice", True)


def test_annotations_stop_at_githubs_limit_and_list_few_that_have_no_location():
    located = [finding(number, "test", location=Location("a.py", number + 1)) for number in range(80)]
    assert len(commands(github.render(report(*located)))) == 50
    assert len(commands(github.render(report(*map(finding, range(80)))))) == 6


@settings(max_examples=30, deadline=None)
@given(hostile_text)
def test_log_text_starts_no_command_and_sets_no_property(text):
    text += "\n::add-mask::x\r,line=9::##[error]"
    hostile = filled_with(text, findings=2)
    for each in hostile.findings:
        each.location = Location(text, 3)
    rendered = github.render(hostile)
    assert [list(properties) for _, properties, _ in commands(rendered)] == [["file", "line", "title"]] * 2 + [
        ["title"]
    ]
    assert not CONTROL.search(rendered)


def test_the_comment_leads_with_what_the_change_broke_and_tells_a_shared_cause_once():
    shared = finding(2, "build")
    comment = pull_request.render(
        [
            report(outcome="passed", job="shop/docs"),
            failed("shop/e2e", "default_branch", shared),
            failed("shop/lint", "default_branch", shared),
            failed("shop/unit", "change", finding(1, "test")),
        ]
    )
    assert re.findall(r"\*\*shop/(\w+)", comment) == ["unit", "e2e", "lint", "docs"]
    assert "## ❌ 3 of 4 jobs failed, 1 probably because of this change\n" in comment
    assert (comment.count("line of cause 2"), comment.count("same cause as in shop/e2e")) == (1, 1)
    assert comment.index("line of cause 1") < comment.index("<details>")


def test_the_heading_claims_no_more_than_the_jobs_do():
    def heading(*reports):
        return pull_request.render(reports).splitlines()[2]

    passed, cause = report(outcome="passed"), finding(1, "test")
    assert heading(passed, passed) == "## ✅ 2 of 2 jobs passed"
    assert heading(passed, report(outcome="unknown")) == "## ❔ 1 of 2 jobs neither passed nor failed"
    assert heading(failed("a", "flaky", cause)) == "## ❌ 1 job failed, probably not because of this change"
    assert heading(failed("a", "flaky", cause), failed("b", "unknown", cause)) == "## ❌ 2 of 2 jobs failed"


def test_a_comment_on_many_jobs_fits_and_names_each_while_it_can():
    def comment(jobs):
        causes = ([finding(job * 9 + n, "test", title="é" * 200) for n in range(5)] for job in range(jobs))
        return pull_request.render(failed(f"job-{job}", "change", *each) for job, each in enumerate(causes))

    hundred, too_many = comment(100), comment(1500)
    assert max(len(hundred.encode()), len(too_many.encode())) <= markdown.LONGEST
    assert (hundred.count("**job-"), "```" in hundred) == (100, True)
    assert too_many.count("**job-") + int(re.search(r"And (\d+) more", too_many)[1]) == 1500


@settings(max_examples=30, deadline=None)
@given(hostile_text)
def test_log_text_adds_no_mention_link_or_html_to_the_comment(text):
    comment = pull_request.render([filled_with(text), replace(filled_with(text + "2"), blame="flaky")])
    structure = markdown_structure(comment)
    assert {tag for _, _, tags in structure for tag in tags or ()} <= {
        *(pull_request.MARKER, "<details>", "</details>", "<summary>", "</summary>")
    }
    assert not [href for _, href, _ in structure if href]
    assert not MENTION.search(running_text(comment))

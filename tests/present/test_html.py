"""The HTML report, as text and in Chromium."""

import re
import shlex
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from cisift.cli import _parser
from cisift.model.report import Tie
from cisift.model.result import MemberCoverage, Period
from cisift.present.render.html import overview, render
from tests.present.markup_checks import CONTROL
from tests.present.overviews import overview_with
from tests.present.reports import ACTIVE, ERROR, STALL, START, evidence, filled_with, finding, report, typical

HOSTILE = filled_with(
    " ".join(sorted(ACTIVE, key=lambda text: "alert" not in text)), url='https://ci.example.com/"><b>'
)


def test_100_000_files_and_500_findings_give_a_bounded_page_with_the_losses_first():
    large = report(*(finding(number, evidence=[evidence("x" * 2000)] * 8) for number in range(500)))
    large.coverage.members = [MemberCoverage(f"pods/{number}.log", 3) for number in range(100_000)]
    large.coverage.members.append(MemberCoverage("last.log", note="cut short", complete=False))
    page = render(large)
    assert len(page) < 2_500_000
    assert page.count('<details class="finding') == 500
    assert page.index("last.log", page.index("<table")) < page.index("pods/0.log")
    assert "99,501 further files" in page


def test_logs_from_different_days_get_a_plot_each():
    days = [finding(day, periods=[Period(START + day * 86_400, START + day * 86_400 + 60)]) for day in range(2)]
    assert render(report(*days)).count('class="plot"') == 2
    days[1].folded = True
    assert render(report(*days)).count('class="plot"') == 1


@pytest.mark.parametrize(
    "period", [Period(0, 0), Period(1e18, 1e18), Period(START, START - 5), Period(float("nan"), 1)]
)
def test_impossible_times_are_not_plotted(period):
    assert 'id="timeline"' not in render(report(finding(1, periods=[period])))


@pytest.mark.parametrize("seconds", [0, 7, 3000, 90_000, 40_000_000])
def test_any_span_gets_a_few_labels(seconds):
    assert 2 <= render(report(finding(1, periods=[Period(START, START + seconds)]))).count("<text") <= 6


def test_lines_that_are_not_the_files_own_are_not_numbered():
    decoded = evidence("first\nsecond\nthird", line=7)
    decoded.last_line = 7
    assert re.findall(r">(\d*)</span><samp>", render(report(finding(1, evidence=[decoded])))) == ["7", "", ""]


def test_blank_lines_of_context_keep_the_numbers_true():
    piece = evidence("boom", line=10, before="eight\n", after="\ntwelve")
    rows = re.findall(r">(\d+)</span><samp>(\w*)", render(report(finding(1, evidence=[piece]))))
    assert rows == [("8", "eight"), ("9", ""), ("10", "boom"), ("11", ""), ("12", "twelve")]


def test_a_tied_test_stays_on_the_timeline_behind_many_others():
    tests = [finding(number, "test", periods=[Period(START + number, START + 40)]) for number in range(30)]
    tests[-1] = replace(tests[-1], ties=[Tie(STALL, "time")])
    timeline = render(report(*tests)).partition('id="timeline"')[2].partition("</section>")[0]
    assert timeline.count('class="lane test"') == 7
    assert "cause number 29" in timeline


def test_control_characters_are_replaced():
    assert not CONTROL.search(render(HOSTILE).replace("\t", ""))


@pytest.fixture(scope="module")
def tab():
    """One for all tests, since opening it takes most of a test's time. It notes what a page asks for and logs."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        pytest.skip("Chromium is not on PATH, so the HTML report was not checked in a browser")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path).new_page(offline=True)
        events = []
        page.on("request", lambda request: request.is_navigation_request() or events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("dialog", lambda dialog: (events.append("a script ran"), dialog.dismiss()))
        yield page, events


@pytest.fixture
def show(tab, tmp_path):
    """Opens a page, and afterwards checks that it asked for nothing else and broke no rule of its policy."""
    page, events = tab
    events.clear()

    def show(html, width=1100, scheme="light", anchor=""):
        (tmp_path / "report.html").write_text(html, encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        page.goto((tmp_path / "report.html").as_uri() + anchor)
        return page

    show.events = events
    yield show
    assert events == []


def open_all(page):
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")


def test_the_first_screen_has_the_verdict_and_the_numbered_evidence(show):
    page = show(render(typical()))
    assert page.title() == "shop/e2e #8841 failed"
    key = page.locator("#top .key")
    assert key.text_content() == "90E   AssertionError: expected 200, got 503"
    assert key.bounding_box()["y"] < 800
    assert page.locator("#top .context").first.text_content().startswith("87def test_refund")
    assert page.locator(f".finding:has(#{ERROR}) .runs .mark").count() == 3
    assert "write conflict" in page.locator("#folded").inner_text()
    assert "an image" in page.locator("#coverage").inner_text()


def test_the_timeline_shows_the_stall_around_the_test(show):
    page = show(render(typical()))
    test, stall, later = (page.locator(".lane .mark").nth(index).bounding_box() for index in range(3))
    assert stall["x"] < test["x"] < test["x"] + test["width"] < stall["x"] + stall["width"] < later["x"]


def test_a_link_by_fingerprint_opens_its_card_even_inside_a_closed_list(show):
    alike = [finding(number, "test", folded=True, folded_by="same_cause") for number in range(2, 60)]
    page = show(render(report(finding(1, "test"), *alike)), anchor=f"#{alike[30].fingerprint}")
    card = page.locator(".finding:has(> :target)")
    assert card.locator("samp").inner_text() == "line of cause 32"
    assert 0 <= card.bounding_box()["y"] < card.locator("samp").bounding_box()["y"] < 800
    assert page.locator("#folded").count() == 0


@pytest.mark.parametrize("job", ["shop/e2e", "unit (3.12) $(reboot) 'x'", "-n"])
def test_the_mute_command_is_one_that_a_shell_and_the_command_take(show, job):
    command = show(render(report(finding(1), job=job))).locator(".command")
    command.click()
    program, *words = shlex.split(command.page.evaluate("getSelection().toString()"))
    arguments = _parser("mute").parse_args(words)
    assert (program, arguments.job, arguments.fingerprint) == ("cisift", job, "v1-00000001")


def test_copied_evidence_has_its_tabs_and_no_line_numbers(show):
    logged = "all:\n\tcc -o\tshop\n  done"
    page = show(render(report(finding(1, evidence=[evidence(logged)]))))
    page.locator("#top .lines").select_text()
    assert page.evaluate("getSelection().toString()").strip("\n") == logged


def test_the_highlighted_line_of_a_long_block_is_on_a_phones_first_screen(show):
    lines = [f"compiling unit {number} " + "with many flags " * 9 for number in range(300)]
    lines[200] = "fatal: volume quota exceeded"
    page = show(render(report(finding(1, title=lines[200], evidence=[evidence("\n".join(lines))]))), width=375)
    assert page.locator(".key").inner_text().endswith(lines[200])
    assert page.locator(".key").bounding_box()["y"] < 600
    open_all(page)
    assert page.locator("samp:visible").count() == 300


def test_times_runs_and_every_object_can_be_read_without_a_mouse(show):
    made = typical()
    made.findings[2].subjects = [f"shop/cart-{number}" for number in range(30)]
    page = show(render(made))
    assert "14:21:20 – 14:29:20" in page.locator("#timeline").inner_text()
    card = page.locator(f".finding:has(#{ERROR})")
    assert all(words in card.inner_text() for words in ("8839 ×40", "had this finding", "14:16:40 UTC"))
    assert "shop/cart-29" not in card.inner_text()
    card.get_by_text("and 26 more").click()
    assert "shop/cart-29" in card.inner_text()


def test_log_text_adds_no_element_and_no_link(show):
    page = show(render(HOSTILE))
    assert page.locator("script, img, b, at, body style").count() == 0
    targets = page.eval_on_selector_all("a:not([href^='#'])", "links => links.map(link => link.href)")
    assert set(targets) == {"https://ci.example.com/%22%3E%3Cb%3E"}
    assert "<script>alert(1)</script>" in page.locator("#top .key samp").first.inner_text()


def test_the_policy_would_stop_a_script_that_got_in(show):
    page = show(render(typical()).replace("<main>", "<main><script>document.title = 'ran'</script>"))
    assert page.title() != "ran"
    assert "Content Security Policy" in show.events.pop()


PAGES = {
    "typical": lambda: render(typical()),
    "hostile": lambda: render(HOSTILE),
    "unbroken": lambda: render(filled_with("W" * 900)),
    "overview": lambda: overview.render(overview_with("no space left")),
    "unbroken overview": lambda: overview.render(overview_with("W" * 900, rows=3)),
}


def test_the_overview_draws_to_scale_and_log_text_adds_nothing_to_it(show):
    page = show(overview.render(overview_with(" ".join(ACTIVE), rows=1)))
    assert page.locator("script, img, b, at, body style, a:not([href^='#'])").count() == 0
    track, spell = (page.locator(each).bounding_box() for each in (".spells", ".spells rect"))
    assert (spell["x"] - track["x"]) / track["width"] == pytest.approx(1 / 7, abs=0.01)
    first, *_, last = (each.bounding_box() for each in page.locator(".columns .other").all())
    assert first["height"] / last["height"] == pytest.approx(5 / 8, abs=0.02)


@pytest.mark.parametrize("made", PAGES)
def test_a_phone_does_not_scroll_sideways(show, made):
    page = show(PAGES[made](), width=375)
    open_all(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_every_control_is_reached_by_tab_and_a_folded_finding_opens_by_enter(show):
    page = show(render(typical()))
    for _ in range(page.locator("a:visible, summary:visible").count()):
        page.keyboard.press("Tab")
        assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    assert not page.locator("#folded figure").is_visible()
    page.keyboard.press("Enter")
    assert page.locator("#folded figure").is_visible()


COLOURS_OF_TEXT = """() => [...document.querySelectorAll('body *')]
    .filter(element => [...element.childNodes].some(node => node.nodeType === Node.TEXT_NODE))
    .map(element => {
        let below = element;
        while (getComputedStyle(below).backgroundColor === 'rgba(0, 0, 0, 0)') below = below.parentElement;
        return [getComputedStyle(element).color, getComputedStyle(below).backgroundColor];
    })"""


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)]
    linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("made", ["typical", "overview"])
def test_all_text_has_the_contrast_of_wcag_aa(show, made, scheme):
    page = show(PAGES[made](), scheme=scheme)
    assert (luminance(page.evaluate("getComputedStyle(document.body).backgroundColor")) < 0.1) == (scheme == "dark")
    for pair in page.evaluate(COLOURS_OF_TEXT):
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair

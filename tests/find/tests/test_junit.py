import json
import tracemalloc
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cisift.find.tests.collector import TestCollector
from cisift.find.tests.reports import junit, report_format
from cisift.model.result import MemberCoverage
from tests.find.tests.reading import case, failing, fixture, read, suite

DOCUMENT = suite(case("adds"), failing("rounds é", "ValueError: 4,50 € is no price"), case("pays", "<skipped/>"))
TITLE = "rounds é: ValueError: 4,50 € is no price"


def test_every_file_of_the_corpus_gives_its_label(corpus):
    folder = corpus("junit")
    cases = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
    assert cases
    for each in cases:
        result, label = read((folder / each["log"]).read_bytes()), each["tests"]
        assert result.counts == (label["passed"], label["failed"], label["skipped"], 0), each["log"]
        assert len(result.found) == label["failed"]
        assert result.coverage[0].complete


@pytest.mark.parametrize(
    "data",
    [
        DOCUMENT.encode("utf-8-sig"),
        DOCUMENT.encode("utf-16"),
        DOCUMENT.encode("utf-16-be"),
        f'<?xml version="1.0" encoding="ISO-8859-15"?>{DOCUMENT}'.encode("iso-8859-15"),
        f'<?xml version="1.0" encoding="GB18030"?>{DOCUMENT}'.encode("gb18030"),
        f'<?xml version="1.0" encoding="ISO-8859-1"?>{DOCUMENT}'.encode(),
        f'<?xml version="1.0" encoding="utf-16"?>{DOCUMENT}'.encode(),
        f'<?xml version="1.0" encoding="zip"?>{DOCUMENT}'.encode(),
        f'\n  <!-- a <testsuite> -->\n<?xml version="1.0"?><!DOCTYPE testsuite>{DOCUMENT}\n\0\0'.encode(),
        DOCUMENT.replace("\n", "\r\n").encode(),
        DOCUMENT.replace("<", "<j:").replace("<j:/", "</j:").encode(),
    ],
    ids=lambda _: "",
)
def test_a_file_gives_the_same_however_it_was_saved(data):
    result = read(data)
    assert (result.counts, result.titles) == ((1, 1, 1, 0), [TITLE])
    assert result.coverage[0].note is None


def test_lines_may_end_in_a_lone_carriage_return():
    data = fixture("junit/pytest.xml")
    assert read(data.replace(b"\n", b"\r")).titles == read(data).titles


@pytest.mark.parametrize("text", [b"", b"<project><testsuite/></project>", b"wrote <testsuite>", b"<testsuitelist>"])
def test_other_text_is_not_junit(text):
    assert not report_format("out.log", text)


@pytest.mark.parametrize("escape", ["\x1b", "&#27;", "&#x1B;", "#x1B"])
def test_colours_and_forbidden_characters_are_dropped(escape):
    result = read(suite(failing("adds", f"{escape}[31mKeyError: \0boots&#0;\b{escape}[0m")))
    assert result.titles == ["adds: KeyError: boots"]
    assert result.coverage[0].complete


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_evidence_points_into_the_file(encoding):
    noise = case("prints", "<system-out>" + "é progress\rdone\n" * 20_000 + "</system-out>")
    text = suite(noise, failing("adds", "\nsetting up\nKeyError: a &lt; b\n"))
    data = text.encode(encoding)
    evidence = read(data).found[0].evidence[0]
    assert evidence.text == "setting up\nKeyError: a < b"
    assert text.split("\n")[evidence.first_line - 1 : evidence.last_line] == ["setting up", "KeyError: a &lt; b"]
    assert data[evidence.offset :].startswith("setting up".encode(encoding))


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "private").write_text("private words")
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    doctype = f'<!DOCTYPE testsuite [<!ENTITY e0 "ha">{levels}<!ENTITY file SYSTEM "{tmp_path.as_uri()}/private">]>'
    result = read(doctype + suite(failing("adds", "&e9; and &file;"), case("pays &e9;")))
    assert (result.counts, result.titles) == ((1, 1, 0, 0), ["adds: &e9; and &file;"])


def test_a_truncated_file_keeps_what_was_read():
    result = read(DOCUMENT[: DOCUMENT.index(" is no price")])
    assert (result.counts, result.titles) == ((1, 1, 0, 0), ["rounds é: ValueError: 4,50 €"])
    assert not result.coverage[0].complete
    assert result.coverage[0].note == "the XML is cut short; test cases read: 2"


def test_a_case_cut_before_its_verdict_is_not_a_pass():
    assert read(DOCUMENT[: DOCUMENT.index("<failure")]).counts == (1, 0, 0, 0)


@pytest.mark.parametrize("broken", ["<failure>fish & chips</failure>", '<failure message="1 < 2"/>'])
def test_reading_goes_on_after_broken_xml(broken):
    result = read(suite(case("adds"), case("orders", broken), case("pays"), failing("ships")))
    assert result.counts == (2, 2, 0, 0)
    assert [test.evidence[0].first_line for test in result.found if test.subjects == ["ships"]] == [5]
    assert not result.coverage[0].complete
    assert result.coverage[0].note.startswith("broken XML at line 3: ")


@pytest.mark.parametrize("inner", [f'<failure message="{"x" * (5 << 20)}"/>', "<a>" * 500], ids=["long", "deep"])
def test_what_would_fill_memory_is_passed_over(inner):
    result = read(suite(case("orders", inner), failing("ships")))
    assert "ships" in [candidate.subjects[0] for candidate in result.found]
    assert not result.coverage[0].complete


def test_concatenated_files_are_all_read():
    result = read(f'<?xml version="1.0"?>\n{suite(case("adds"))}\n<?xml version="1.0"?>\n{suite(failing("pays"))}')
    assert result.counts == (1, 1, 0, 0)
    assert result.found[0].evidence[0].first_line == 7
    assert result.coverage[0].complete


def test_a_log_after_the_xml_is_not_skipped_in_silence():
    assert "text after the XML" in read(DOCUMENT + "\nmake: stopping\n").coverage[0].note


PYTEST = 'name="pytest" tests="1"'


@pytest.mark.parametrize(
    ("document", "counts"),
    [
        (suite(failing("a"), case("a")), (0, 0, 0, 1)),
        (suite(case("a"), failing("a")), (1, 1, 0, 0)),
        (suite(failing("a"), failing("a")), (0, 1, 0, 0)),
        (suite(case("a"), case("a")), (2, 0, 0, 0)),
        (suite(suite(failing("a"), attributes='name="arm"'), suite(case("a"), attributes='name="x86"')), (1, 1, 0, 0)),
        (suite(case("a"), case("a"), failing("a"), attributes=PYTEST), (0, 1, 0, 0)),
        (suite(case("a"), failing("a", "E   assert 1 == 2")), (0, 1, 0, 0)),
        (suite(failing("a"), case("a"), attributes=PYTEST), (0, 0, 0, 1)),
        (suite(case("a"), case("a"), attributes=PYTEST), (0, 0, 0, 1)),
        (suite(failing("a"), case("a", "<error>in teardown</error>"), attributes=PYTEST), (0, 1, 0, 0)),
        (suite(case("a", "<flakyError><stackTrace>IOException</stackTrace></flakyError>")), (0, 0, 0, 1)),
        (suite(case("a", "<failure/><rerunFailure/><rerunError/>")), (0, 1, 0, 0)),
        (
            suite(case("[It] a", "<system-err>Attempt #1 Failed.  Retrying</system-err>", 'status="passed"')),
            (0, 0, 0, 1),
        ),
        (suite(case("[It] a", "", 'status="panicked"'), case("[It] b", "", 'status="pending"')), (0, 1, 1, 0)),
        (suite(case("[BeforeSuite]", "", 'status="passed"'), failing("b", "", 'status="novel"')), (1, 1, 0, 0)),
    ],
    ids=lambda _: "",
)
def test_retries_and_statuses(document, counts):
    result = read(document)
    assert result.counts == counts
    assert [candidate.flaky for candidate in result.found] == [False] * counts[1] + [True] * counts[3]


def test_real_reruns():
    result = read(fixture("junit/pytest-reruns.xml"))
    assert (result.counts, result.flaky) == ((2, 4, 2, 1), ["test_warm_cache"])
    result = read(fixture("junit/maven-flaky.xml"), fixture("junit/maven-failed.xml"))
    assert (result.counts, result.flaky) == ((2, 2, 1, 1), ["warmsUp"])


def test_a_go_parent_with_nothing_to_say_is_no_finding():
    parent = failing("TestTotal", "=== RUN   TestTotal\n--- FAIL: TestTotal (0.00s)")
    result = read(suite(failing("TestTotal/ten", "    cart_test.go:18: got 80, want 90"), parent))
    assert (result.counts, result.titles) == ((0, 2, 0, 0), ["TestTotal/ten: got 80, want 90"])


def test_output_after_a_lone_case_explains_it():
    output = "<system-out>starting\nImportError: no module named cart</system-out>"
    result = read(suite(case("cart_test", '<error message="exited with error code 1"/>'), output))
    assert result.titles == ["cart_test: ImportError: no module named cart"]


@pytest.mark.parametrize(("zone", "hour", "zoned"), [("", 14, False), ("Z", 14, True), ("+02:00", 12, True)])
def test_a_test_ran_after_those_before_it(zone, hour, zoned):
    cases = case("a", attributes='time="1,000.5"'), failing("b", attributes='time="30"')
    (period,) = read(suite(*cases, attributes=f'timestamp="2026-11-02T14:00:00{zone}"')).found[0].periods
    start = datetime(2026, 11, 2, hour, tzinfo=UTC).timestamp() + 1000.5
    assert (period.start, period.end, period.zoned) == (start, start + 30, zoned)


def test_no_time_is_claimed_for_tests_that_ran_in_parallel():
    cases = failing("a", attributes='time="50"'), case("b", attributes='time="50"')
    assert read(suite(*cases, attributes='timestamp="2026-11-02T14:00:00Z" time="52"')).found[0].periods == []


@pytest.mark.parametrize(
    ("trace", "kept"),
    [
        (
            ["java.lang.AssertionError:", "Expecting:", "90", "but was:", "80", "at shop.Cart.add(Cart.java:5)"],
            range(5),
        ),
        (["KeyError: 1", "at org.junit.Assert.fail(Assert.java:9)", "at shop.Cart.add(Cart.java:5)"], [0, 2]),
        (["def test_add():", "cart = []", "> cart[0]", "E   IndexError", "test_cart.py:3: IndexError"], [2, 3, 4]),
        (["a.py:3: in test_add", "add()", "cart.py:8: in add", "cart[0]", "E   IndexError"], [2, 3, 4]),
    ],
)
def test_the_gist_is_the_message_and_the_projects_own_line(trace, kept):
    gist = read(suite(failing("a", "\n".join(trace)))).found[0].evidence[0].gist
    assert gist.split("\n") == [trace[index] for index in kept]


def test_names_of_objects_are_kept_unmasked():
    inner = "<failure>TimeoutError: shop/cart-7f3a91 at my-cart.py</failure><system-out>GET /v1/blue-1</system-out>"
    (candidate,) = read(suite(case("a", inner))).found
    assert candidate.mentions == ["shop/cart-7f3a91", "cart-7f3a91", "blue-1"]


def test_secrets_reach_no_field():
    secret = "ghp_" + "a1B2" * 9
    inner = f'<failure message="{secret}">{"x " * 990}{secret}\n{secret}</failure><system-out>a-{secret}</system-out>'
    (candidate,) = read(suite(case(f"a[{secret}]", inner))).found
    assert "a1B2" not in repr(candidate)


def test_memory_is_flat_and_counts_are_exact():
    def chunks():
        yield b"<testsuite>"
        for number in range(20_000):
            yield (case(f"t{number}") if number % 40 else failing(f"t{number}")).encode()
        yield b'<testcase name="loud"><system-out>'
        yield from (b"line of output\n" * 70_000 for _ in range(40))
        yield b"</system-out></testcase></testsuite>"

    collector = TestCollector(MemberCoverage("junit.xml"), "report")
    tracemalloc.start()
    junit.read(chunks(), collector)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (collector.counts.passed, collector.counts.failed) == (19_501, 500)
    assert len(collector.result().candidates) == 500
    assert peak < 15 << 20


FRAGMENTS = [
    *("<testsuite>", "</testsuite>", '<testcase name="a">', "</testcase>", "<testcase/>", "<failure>", "</failure>"),
    *("<system-out>", "</system-out>", "</file>", "<![CDATA[", "]]>", "<!--", "<?xml ?>", "<!DOCTYPE a>", "&", "&a;"),
    *(
        "&#10;",
        "\n",
        "E ",
        "E",
        "Unexpected error:",
        "<a>: ",
        "panic: ",
        '<testcase time="nan" timestamp="0001-01-01">',
    ),
]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS).map(str.encode) | st.binary(max_size=4), max_size=25))
def test_any_bytes_are_read_without_raising(parts):
    result = read(b"<testsuites>" + b" " * 20 + b"".join(parts))
    assert not result.coverage[0].complete  # the root is never closed


def test_pytests_word_for_a_broken_file_gives_way_to_the_reason():
    document = suite(case("test_a", '<error message="collection failure">no marker is named slow</error>'))
    assert read(document).titles == ["test_a: no marker is named slow"]

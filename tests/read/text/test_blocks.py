import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cisift.read.text import decode_document, read_blocks
from cisift.read.text.framing import FRAMINGS
from tests.read.text.wrappings import RECURRING, WRAPPINGS

LINES = ["first line", "", "  indented é", "x" * 300, '{"level":"info","msg":"ok"}', "last line"]


def lines_of(data, read_size=None, **options):
    """Each cleaned line with its number and offset."""
    size = read_size or len(data) or 1
    chunks = [data[at : at + size] for at in range(0, len(data), size)]
    return [
        (line, *block.locate(index))
        for block in read_blocks(chunks, **options)
        for index, line in enumerate(block.text.split(b"\n")[:-1])
    ]


@pytest.mark.parametrize(
    "framing", [each for each in FRAMINGS if each.name != "csv"], ids=lambda framing: framing.sample[:30]
)
def test_each_framing_unwraps_its_sample(framing):
    first = {"build": "[INFO] Scanning for projects...", "clock": "  indented"}[framing.name] if framing.needs else "hi"
    (block,) = read_blocks([f"{framing.sample.replace('hello', first)}\n{framing.sample}".encode()])
    assert (block.text, block.framing) == (f"{first}\nhello\n".encode(), {framing.name})


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@given(read_size=st.integers(1, 400), block_bytes=st.integers(1, 600))
@settings(max_examples=15, derandomize=True, deadline=None)
def test_wrapping_and_block_ends_change_nothing(wrapping, read_size, block_bytes):
    data = WRAPPINGS[wrapping](LINES)
    lines = lines_of(data, read_size, block_bytes=block_bytes + 200 * (wrapping in RECURRING))
    assert [line.decode() for line, _, _ in lines] == LINES
    assert lines == lines_of(data)


@given(st.binary(max_size=3000), st.integers(1, 200))
@settings(max_examples=200, derandomize=True, deadline=None)
def test_arbitrary_bytes_give_whole_lines(data, block_bytes):
    for block in read_blocks([data], record_bytes=1024, block_bytes=block_bytes):
        assert block.text.count(b"\n") == block.line_count


def test_lines_end_at_newlines_only_and_offsets_count_stored_bytes():
    assert lines_of(b"a\x0cb\xe2\x80\xa8c\r\n\xffd\n") == [(b"a\x0cb\xe2\x80\xa8c", 1, 0), (b"\xffd", 2, 9)]
    assert lines_of("\ufeffé\nb\n".encode("utf-16-le")) == [("é".encode(), 1, 0), (b"b", 2, 6)]


def test_fragments_are_joined_per_stream():
    stamp = "2026-03-02T10:15:04.1Z"
    data = f"{stamp} stdout P one \n{stamp} stderr F other\n{stamp} stdout F line\n".encode()
    assert [(line, number) for line, number, _ in lines_of(data)] == [(b"other", 2), (b"one line", 1)]


@pytest.mark.parametrize(
    "line",
    [b"2026-03-02T10:15:04.123Z ERROR boom", b"[2026-03-02T10:15:04Z] INFO up", b"[info] compiling", b"[INFO] x"],
)
def test_a_loggers_own_prefix_is_not_framing(line):
    assert lines_of(line + b"\n" + line)[0][0] == line


def test_an_over_long_line_is_cut_and_reading_goes_on():
    data = b"a\n" + b"x" * 5000 + b"\nb\n"
    assert lines_of(data, 700, record_bytes=1024) == [(b"a", 1, 0), (b"x" * 1024, 2, 2), (b"b", 3, 5003)]
    assert sum(block.cut_lines for block in read_blocks([data], record_bytes=1024)) == 1


def test_a_long_progress_bar_is_not_a_cut_line():
    data = b"start\n" + b"".join(b"%d%%\r" % (step % 100) for step in range(2000)) + b"error: no space\n"
    blocks = list(read_blocks([data], record_bytes=1024))
    assert b"".join(block.text for block in blocks) == b"start\nerror: no space\n"
    assert not any(block.cut_lines for block in blocks)


@pytest.mark.parametrize("bar", [b"%d%%|###|\r", b"%dit [00:01, 5.2it/s]\r"])
def test_a_log_that_opens_with_a_long_progress_bar_keeps_its_line_numbers(bar):
    data = b"".join(bar % step for step in range(10_000)) + b"\nerror: no space\n"
    assert lines_of(data)[-1][:2] == (b"error: no space", 2)


@pytest.mark.parametrize(
    "line", [b"Compiling part %d", b"10:15:04 INFO 3/9 done, %d%%", b'{"msg":"read 1/2","n":%d}', b"I0302 10:15 %d MB"]
)
def test_a_long_log_of_like_lines_with_classic_mac_line_endings_is_no_progress_bar(line):
    text = b"".join(line % step + b"\n" for step in range(10_000))
    assert lines_of(text.replace(b"\n", b"\r")) == lines_of(text)


@pytest.mark.parametrize("start", [b"", b"x" * 150_000])
def test_a_block_of_very_short_lines_holds_a_bounded_number_of_them(start):
    data = start + b"\n" * 300_000 + b"the end"
    assert max(block.line_count for block in read_blocks([data])) <= 1 << 15
    assert lines_of(data)[-1] == (b"the end", 300_001, len(start) + 300_000)


def test_a_spinner_leaves_no_trace():
    assert [line for line, _, _ in lines_of(b"Solving: - \b\b| \b\bfailed\n\bnext\n")] == [b"Solving: failed", b"next"]


@pytest.mark.parametrize("text", [b"one\ntwo\nthree\nerror\n", b"error 1\nerror 2\n", b"start\ndisk 100% full\nend"])
def test_classic_mac_line_endings(text):
    assert lines_of(text.replace(b"\n", b"\r")) == lines_of(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "utf-32-le"])
def test_documents_decode_as_people_save_them(encoding):
    assert decode_document('title = "café"'.encode(encoding)) == 'title = "café"'


def test_a_cut_line_is_not_searched_again_for_each_fragment(monkeypatch):
    searches = []
    monkeypatch.setattr("cisift.read.text.fragments.last_record_gap", lambda *arguments: searches.append(arguments))
    fragment = b"2026-03-02T10:15:04.1Z stdout P " + b"x" * 50 + b"\n"
    (line,) = lines_of(fragment * 100, record_bytes=200)
    assert line[0] == b"x" * 200
    assert len(searches) <= 2  # detecting the framing reads the head too


@pytest.mark.parametrize(
    "text",
    [
        "index.js | 100 | 50\ncart.js | 90 | 40\nenv | sort",
        "stdout | cart.test.ts\n" * 3 + "error | no room",
        "api-7d9f8c6b5-x2x4z is not ready\n" * 3 + "api-7d9f8c6b5-x2x4z   1/1   Running",
        "#0 /app/cart.php(12): total()\n#1 [internal function]: run()\n#2 {main}",
        "go test: no packages\n0.123 seconds\n" + "ld:warning: odd\n" * 3 + "a^[b]",
        "2026-03-02T10:15:04.123456Z 0 [ERROR] [MY-010119] [Server] Aborting",
        "[2026-03-02T10:15:04.123456+00:00] app.ERROR: no room",
    ],
)
def test_what_only_looks_like_a_prefix_stays(text):
    assert b"\n".join(line for line, _, _ in lines_of(text.encode())).decode() == text


@pytest.mark.parametrize(
    "prefix",
    [
        *("#12 3.41 ", "    [javac] ", "     [exec] ", "[2026-03-02 10:15:04] [build-stdout] ", "DEBUG util.py:446:  "),
        *("api  | ", "web:e2e: ", "packages/web test:unit: ", "shop-1.2> ", "api-x2x4z app ", "shop db-0 postgres "),
        *("@shop/web: ", "[pod/api-0/app] ", "[e2e : run] ", "[0] ", "[rank0]:", "[@shop/web]: "),
    ],
)
def test_each_tools_prefix_is_found_among_other_lines(prefix):
    lines = lines_of(("Installing\n" * 100 + f"{prefix}Hello\n" * 3).encode())
    assert [line for line, _, _ in lines[100:]] == [b"Hello"] * 3


def test_a_line_knows_its_writer_and_its_time():
    stamp = "2026-03-02T10:15:04.1234567Z"
    lines = ["#7 0.52 web:test: one", "\x1b[36mdb-1  |\x1b[0m " + "two " * 200, "10%\rthree", "db-1  |"]
    (block,) = read_blocks(["".join(f"{stamp} {line}\n" for line in lines).encode()])
    assert block.interleaved
    assert [block.source(index) for index in range(4)] == [b"#7 web:test:", b"db-1 |", b"", b"db-1 |"]
    assert {block.time(index) for index in range(4)} == {stamp}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[css] a.css\n[vite] up\n[css] make exited with code 1", "a.css\n[vite] up\nmake exited with code 1"),
        ("[lint:js ] > shop@1.0 lint:js\n[lint:js ] a.js", "> shop@1.0 lint:js\na.js"),
        ("[gw0] one\n[gw0] two\n[gw0] three", "[gw0] one\n[gw0] two\n[gw0] three"),
        ("shop-1.2> one\nshop-1.2> two\nshop-1.2> three", "one\ntwo\nthree"),
    ],
)
def test_a_name_is_a_prefix_where_a_task_runner_put_it(text, expected):
    lines = [line.decode() for line, _, _ in lines_of(f"$ npm test\n{text}".encode())]
    assert "\n".join(lines[1:]) == expected

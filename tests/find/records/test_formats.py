import pytest

from cisift.find.records.text_formats import text_formats
from cisift.find.records.times import parse_time, with_year_of
from tests.find.logs import report_of, zap

# One error per schema, each with the message "sync failed" and the error "disk full".
JSON_SAMPLES = {
    "zap": '{"level":"error","ts":1772446504.12,"msg":"sync failed","error":"disk full"}',
    "OpenTelemetry": '{"severity_text":"ERROR","timestamp":"2026-03-02T10:15:04Z","body":"sync failed",'
    '"attributes":{"exception.message":"disk full"}}',
    "OTLP": '{"timeUnixNano":"1772446504000000000","severityNumber":17,"body":{"stringValue":"sync failed"},'
    '"attributes":[{"key":"error","value":{"stringValue":"disk full"}}]}',
    "slog": '{"time":"2026-03-02T11:15:04+01:00","level":"ERROR","msg":"sync failed","err":"disk full"}',
    "logrus": '{"error":"disk full","level":"error","msg":"sync failed","time":"2026-03-02T10:15:04Z"}',
    "ECS": '{"@timestamp":"2026-03-02T10:15:04Z","log":{"level":"error"},"message":"sync failed",'
    '"error":{"message":"disk full"}}',
    "ECS, dotted": '{"@timestamp":"2026-03-02T10:15:04Z","log.level":"ERROR","message":"sync failed",'
    '"error.message":"disk full"}',
    "pino": '{"level":50,"time":1772446504120,"pid":7,"err":{"message":"disk full"},"msg":"sync failed"}',
    "bunyan": '{"name":"shop","pid":7,"level":50,"err":{"message":"disk full"},"msg":"sync failed",'
    '"time":"2026-03-02T10:15:04Z","v":0}',
    "Monolog": '{"message":"sync failed","context":{"error":"disk full"},"level":400,'
    '"datetime":"2026-03-02T10:15:04Z"}',
    "Google Cloud": '{"jsonPayload":{"message":"sync failed","error":"disk full"},"severity":"ERROR",'
    '"timestamp":"2026-03-02T10:15:04Z"}',
    "GELF": '{"short_message":"sync failed","error":"disk full","level":3,"timestamp":1772446504}',
    "journald": '{"MESSAGE":"sync failed: disk full","PRIORITY":"3","__REALTIME_TIMESTAMP":"1772446504000000"}',
    "Datadog": '{"date":1772446504,"status":"error","service":"shop","message":"sync failed: disk full"}',
    "PostgreSQL": '{"timestamp":"2026-03-02T10:15:04Z","error_severity":"FATAL","message":"sync failed: disk full"}',
    "MySQL": '{"prio":1,"msg":"sync failed: disk full","time":"2026-03-02T10:15:04Z","label":"Error"}',
    "Loguru": '{"record":{"level":{"name":"ERROR","no":40},"message":"sync failed: disk full","time":1772446504}}',
    "Kubernetes": '{"ts":1772446504120.5,"caller":"sync.go:42","msg":"sync failed","err":"disk full"}',
}

TEXT_SAMPLES = [
    *(sample for text_format in text_formats() for sample in text_format.samples),
    'time="2026-03-02T10:15:04Z" level=error msg="sync failed" error="disk full"',
    'level=50 time=1772446504120 msg="sync failed"',
    'ts=2026-03-02T10:15:04Z level=400 level_name=ERROR msg="sync failed"',
    'level=ERROR ts=2026-03-02T10:15:04Z msg="sync failed"',
]
MOMENT = 1772446504

GO_TRACE = ["example.com/shop/cart.(*Store).Save", "\t/src/cart/store.go:31", "runtime.goexit", "\t/go/asm.s:1700"]
PYTHON_TRACE = [
    "Traceback (most recent call last):",
    '  File "cart.py", line 3, in save',
    "    db.put()",
    "shop.Full: no room for carts",
]
JAVA_TRACE = [
    "java.lang.IllegalStateException: cannot save",
    "\tat com.example.Cart.save(Cart.java:31)",
    "Caused by: java.io.IOException: no room for carts",
    "\t... 12 more",
]
NODE_TRACE = ["TypeError: no room for carts", "    at save (/app/cart.js:3:9) {", "  code: 'E_FULL'", "}"]


@pytest.mark.parametrize("text_format", text_formats(), ids=lambda text_format: text_format.name)
def test_a_format_is_the_first_to_match_its_samples(text_format):
    assert text_format.samples
    for sample in text_format.samples:
        assert next(other for other in text_formats() if other.pattern.match(sample)) is text_format, sample


@pytest.mark.parametrize("above", [[], ["a banner"]], ids=["first", "after a plain line"])
@pytest.mark.parametrize("sample", [*JSON_SAMPLES.values(), *TEXT_SAMPLES])
def test_samples(sample, above):
    report = report_of([*above, sample])
    (finding,) = report.findings
    assert (report.coverage.errors, finding.evidence[0].first_line) == (1, len(above) + 1)
    assert finding.title == ("sync failed: disk full" if "disk full" in sample else "sync failed")
    if sample in JSON_SAMPLES.values():
        assert int(finding.periods[0].start) == MOMENT


@pytest.mark.parametrize(
    "line",
    [
        "[ERROR] Failed to execute goal",
        "error: expected `;`",
        "2026-03-02 10:15:04 INFO checked the ERROR count",
        "2026-03-02T10:15:04Z [INFO] no error here",
        "[2026-03-02 10:15:04 +0000] [7] [INFO] ERROR pages are cached",
        "2026-03-02 10:15:04 [WARN] error: will retry",
        "2026-03-02 10:15:04 handled error gracefully",
        'level=info msg="level=error is off"',
        '{"level":"info","msg":"retrying","error":"timeout"}',
        '{"msg":"x","spec":{"level":"error"},"level":"debug"}',
        '{"level":200,"level_name":"INFO","message":"order placed"}',
        '{"level":300,"message":"cache is cold"}',
        '{"level":50,"levelname":"INFO","message":"order placed"}',
        "2026-03-02 10:15:04 UTC [7] LOG:  statement: RAISE ERROR:  x",
        '{"level":30,"msg":"error page served"}',
    ],
)
def test_error_words_do_not_make_an_error(line):
    assert report_of(["starting", line]).coverage.errors == 0


def test_all_formats_mix_in_one_file():
    samples = [*JSON_SAMPLES.values(), *TEXT_SAMPLES]
    coverage = report_of(["a banner", *samples]).coverage
    assert (coverage.records, coverage.errors) == (len(samples) + 1, len(samples))


@pytest.mark.parametrize("gap", [" ", "", "\t"])
def test_records_run_together_keep_their_offsets(gap):
    klog = 'E0302 10:15:04.123456 1 sync.go:42] "lease lost" err="the lease expired long ago"'
    records = [zap(0, "info", 'braces } {" in text'), zap(1, "error", "the cart has no prices"), zap(2, "info", "up")]
    data = (gap.join(records * 2) + f" {klog} {records[0]}").encode()
    report = report_of(data)
    assert (report.coverage.records, report.coverage.errors) == (8, 3)
    for evidence in (finding.evidence[0] for finding in report.findings):
        assert evidence.first_line == 1
        assert evidence.text in (records[1], klog)
        assert data[evidence.offset :].startswith(evidence.text.encode())


def test_damaged_json_is_still_an_error_with_its_cause():
    broken = '{"level":"error","msg":"update failed","spec":{"token":***,"pad":"%s"},"error":"the quota is used up"}'
    report = report_of([broken % ("x " * 9000), '{"level":"error","msg":"the line was cut sh', zap(0, "info", "up")])
    assert (report.coverage.records, report.coverage.errors) == (3, 2)
    by_title = {finding.title: finding for finding in report.findings}
    assert by_title.keys() == {"the quota is used up", "the line was cut sh"}
    assert "the quota is used up" in by_title["the quota is used up"].evidence[0].text


@pytest.mark.parametrize(
    "trace", [GO_TRACE, PYTHON_TRACE, JAVA_TRACE, NODE_TRACE], ids=["go", "python", "java", "node"]
)
def test_a_stack_trace_belongs_to_its_record(trace):
    report = report_of(
        ["2026-03-02 10:15:04 INFO up", "2026-03-02 10:15:05 ERROR save failed", *trace, "2026-03-02 10:15:06 INFO on"]
    )
    (finding,) = report.findings
    assert (report.coverage.records, report.coverage.errors) == (3, 1)
    assert (finding.evidence[0].first_line, finding.evidence[0].last_line) == (2, 6)
    assert ("save failed" if trace is GO_TRACE else "no room for carts") in finding.title


def test_trailing_spaces_do_not_end_a_trace():
    assert report_of([f"{line}  " for line in ["2026-03-02 10:15:05 ERROR failed", *GO_TRACE]]).coverage.records == 1


def test_interleaved_tasks_keep_their_own_traces():
    lines = ["[e2e : api] 2026-03-02 10:15:05 ERROR save failed"]
    for frame in PYTHON_TRACE:
        lines += ["[e2e : web] 2026-03-02 10:15:05 INFO served", f"[e2e : api] {frame}"]
    report = report_of(lines)
    assert report.coverage.records == 5
    assert "no room for carts" in report.findings[0].title


@pytest.mark.parametrize(
    ("value", "zoned"),
    [
        ("2026-03-02T11:15:04+01:00", True),
        ("2026/03/02 10:15:04", False),
        ("2026-03-02 10:15:04 UTC", True),
        ("02-Mar-2026 10:15:04", False),
        ("20260302T101504Z", True),
        ("2026-03-02 10.15.04", False),
        ("260302 101504", False),
        ("Mar 2, 2026 10:15:04 AM", False),
        ("02/Mar/2026:11:15:04 +0100", True),
        (MOMENT * 1000, True),
        ("1.772446504e+09", True),
    ],
)
def test_times(value, zoned):
    assert parse_time(value) == (MOMENT, zoned)


def test_klog_takes_the_nearest_year():
    new_year = parse_time("2027-01-01T00:00:30Z")[0]
    assert with_year_of(parse_time("1231 23:59:30.000000")[0], new_year) == new_year - 60


def test_a_level_word_in_the_message_does_not_hide_an_error():
    assert report_of(["2026-03-02 10:15:04 [ERROR] user info is missing"]).coverage.errors == 1


@pytest.mark.parametrize(
    "log",
    [
        [zap(0, "error", "Reconciler error", error="\x1b[1;31mthe disk is full\x1b[0m")],
        [r'level=error msg="\x1b[31mthe disk is full\x1b[0m"'],
        [zap(0, "error", "Reconciler error", errors=["the disk is full"])],
        ['E0302 10:15:04.123456 1 sync.go:42] "Unhandled Error" err=<', "\tthe disk is full", "\tsee df", " >"],
        ["fail: Shop.Sync[0]", "      => SpanId:1, TraceId:2", "      the disk is full"],
        ["F, [2026-03-02T10:15:04.123456 #7] FATAL -- : ", "the disk is full"],
        ['10:15AM ERR error="the disk is full"'],
        ['{ "level": "error",', '  "msg": "the disk is full"', "}"],
        ['[2026-03-02 10:15:04] app.ERROR: the disk is full {"exception":"[object] (E(code: 0): full at /a.php:3)"}'],
        ["2026/03/02 10:15:04 " + zap(0, "error", "the disk is full")],
    ],
)
def test_the_cause_is_found_however_it_is_spelled(log):
    (finding,) = report_of(log).findings
    assert (finding.title, finding.records) == ("the disk is full", 1)
    assert "31m" not in finding.evidence[0].text


def test_a_lambda_that_raises_is_a_crash():
    request = "RequestId: 6bc28136-1a2b-4c3d-8e9f-0123456789ab"
    log = [f"START {request} Version: $LATEST", "[ERROR] KeyError: 'price'", *PYTHON_TRACE[:-1], f"END {request}"]
    (finding,) = report_of(log).findings
    assert (finding.title, finding.crash) == ("KeyError: 'price'", True)


def test_a_session_that_postgresql_ends_is_no_crash():
    (finding,) = report_of(['2026-03-02 10:15:04.123 UTC [77] FATAL:  role "app" does not exist']).findings
    assert not finding.crash


def test_brackets_within_a_bracketed_field_stay():
    line = '[2026/03/02 10:15:04.123 +00:00] [ERROR] [a.go:4] ["sync failed"] [error="[kv] [cart] has no such key"]'
    (finding,) = report_of([line]).findings
    assert finding.title == "[kv] [cart] has no such key"

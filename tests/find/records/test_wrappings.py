"""The same records behind prefixes, over several lines, in arrays and in envelopes."""

import csv
import io
import json

import pytest

from cisift.find.records import documents
from cisift.model.config import Config, Limits
from tests.find.logs import report_of

CAUSES = ["the price list has expired", "the café's card gateway refused"]


def records(count=4):
    """The second and the last are errors."""
    log = [{"level": "info", "ts": "2026-03-02T10:15:01Z", "msg": f"served {n}", "n": [{"a": 1}]} for n in range(count)]
    for at, cause in zip((1, -1), CAUSES, strict=True):
        log[at] |= {"level": "error", "msg": "sync failed", "error": cause}
    return log


def dump(value, indent=None):
    return json.dumps(value, indent=indent, ensure_ascii=False, separators=None if indent else (",", ":"))


def logfmt(record):
    return " ".join(f'{key}="{value}"' for key, value in record.items() if key != "n")


def as_text(record):
    return f"2026-03-02 10:15:01 {record['level'].upper()} {record.get('error', record['msg'])}"


def lines(items):
    return "".join(f"{item}\n" for item in items)


def cloudwatch(log, write=dump):
    return {"events": [{"timestamp": 1772446504000, "message": write(r) + "\n"} for r in log], "nextToken": "f/1"}


def loki(log):
    stream = {"stream": {"app": "shop", "level": "info"}, "values": [["1772446504000000000", dump(r)] for r in log]}
    return {"status": "success", "data": {"resultType": "streams", "result": [stream]}}


def loki_by_level(log):
    streams = [
        {"stream": {"level": r["level"]}, "values": [["1772446504000000000", r.get("error", r["msg"])]]} for r in log
    ]
    return {"data": {"result": streams}}


def audit(record):
    status = {"code": 7, "message": record.get("error", record["msg"])}
    return {"protoPayload": {"status": status}, "severity": record["level"].upper(), "timestamp": record["ts"]}


def otlp(log):
    entries = [{"severityText": r["level"], "body": {"stringValue": r.get("error", r["msg"])}} for r in log]
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": entries}]}]}


def google(record):
    return {"severity": "ERROR", "textPayload": as_text(record), "timestamp": record["ts"]}


def as_klog(record):
    return f"{record['level'][0].upper()}0302 10:15:01.123456  1 cart.go:7] {record.get('error', record['msg'])}"


def table(header, rows, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows([header, *rows])
    return text.getvalue()


# Each takes lines in any format.
ENVELOPES = {
    "an unknown key": lambda log: lines(dump({"_time": "2026-03-02T10:15:04Z", "_msg": line}) for line in log),
    "an unknown key, in an array": lambda log: dump([{"type": "function", "record": line} for line in log], 2),
    "an odd key, after a value like it": lambda log: lines(dump({"kind": "a(", "a(": line}) for line in log),
    "a list beside a copy of its first": lambda log: dump({"first": log[0], "all": log}, 2),
    "OTLP without levels": lambda log: dump({"logRecords": [{"body": {"stringValue": line}} for line in log]}),
    "Datadog": lambda log: dump([{"status": "info", "service": "a", "message": line, "date": 1} for line in log]),
    "GELF, from standard error": lambda log: lines(dump({"short_message": line, "level": 3}) for line in log),
    "the message of a record": lambda log: lines(dump({"level": "info", "msg": line}) for line in log),
    "a payload's message": lambda log: dump(
        [{"severity": "ERROR", "jsonPayload": {"message": x}, "t": 1} for x in log]
    ),
    "the message of a text record": lambda log: lines(f"2026-03-02 10:15:04 INFO {line}" for line in log),
    "the message of a logfmt record": lambda log: lines(f"level=info msg={dump(line)}" for line in log),
    "syslog in CloudWatch": lambda log: dump([{"message": f"Mar  2 10:15:04 n1 shop[7]: {line}"} for line in log], 2),
    "Compose in Fluent Bit": lambda log: lines(dump({"log": f"api-1  | {line}"}) for line in log),
    "Fluent Bit's stdout, with words after it": lambda log: lines(
        f'[0] shop: [[1772446504.1, {{}}], {{"log"=>{dump(line)}}}] (flushed)' for line in log
    ),
    "one string a line": lambda log: lines(map(dump, log)),
    "CSV of Logs Insights": lambda log: table(["@timestamp", "@message"], [["2026-03-02 10:15:04", x] for x in log]),
    "CSV of one column": lambda log: table(["@message"], [[line] for line in log]),
    "CSV with newlines": lambda log: table(["timestamp", "message"], [[1772446504000, f"{x}\n"] for x in log]),
    "CSV for Excel": lambda log: (
        "sep=;\n"
        + table(["Line", "labels", "Time"], [[x, '{"a":"b"}', "10:15"] for x in log], delimiter=";", quoting=1)
    ),
    "CSV with the level of the stream": lambda log: table(
        ["severity", "jsonPayload.message", "textPayload", "timestamp"], [["ERROR", "", x, "10:15"] for x in log]
    ),
}

WRAPPINGS = {
    "CSV with levels": lambda log: table(
        ["Date", "Level", "Message"], [[r["ts"], r["level"], r.get("error", r["msg"])] for r in log]
    ),
    "CSV without quotes": lambda log: "time,host,message\n" + lines(f"{r['ts']},n1,{dump(r)}" for r in log),
    "any prefix": lambda log: lines(f"<14>1 node/a [x y] => {dump(r)}" for r in log),
    "some prefixed": lambda log: lines(f"{'Shop.API ' * (n % 2)}{dump(r)}" for n, r in enumerate(log)),
    "prefixed text": lambda log: lines(f"Shop.API_{n}> {as_text(r)}" for n, r in enumerate(log)),
    "text after a time and a name": lambda log: lines(f"Mar  2 10:15:04 n1 shop[7]: {as_text(r)}" for r in log),
    "prefixed, several lines": lambda log: lines(f"[Web App] {line}" for r in log for line in dump(r, 2).split("\n")),
    "prefixed array": lambda log: lines(f"shop/api: {line} " for line in dump(log, 2).split("\n")),
    "prefixed logfmt": lambda log: lines(f"Mar  2 10:15:04 n1 shop[7]: {logfmt(r)}" for r in log),
    "prefixed and damaged": lambda log: lines("API " + dump(r).replace('"n":', '"token":***,"n":') for r in log),
    "logged by another logger": lambda log: lines(f"2026-03-02 10:15:01 INFO {dump(r)}" for r in log),
    "several lines": lambda log: lines(dump(r, 2) for r in log),
    "several lines, damaged": lambda log: lines(dump(r, 2).replace('"a": 1', '"a": ***') for r in log),
    "several lines, indented": lambda log: lines(f"    {line}" for r in log for line in dump(r, 2).split("\n")),
    "as the value of a pair": lambda log: lines(f"host=a msg={dump(r)}" for r in log),
    "array of lines": lambda log: dump([as_text(r) for r in log]),
    "array of text lines, one a line": lambda log: dump([as_text(r) for r in log], 2),
    "array of lines, one a line": lambda log: dump([dump(r) for r in log], 2),
    "array of lines in an object": lambda log: dump({"lines": [logfmt(r) for r in log], "next": "a"}, 2),
    "array": dump,
    "array over several lines": lambda log: dump(log, 2),
    "array, one a line": lambda log: "[\n" + ",\n".join(map(dump, log)) + "\n]\n",
    "array cut short": lambda log: dump(log, 2).removesuffix("\n  }\n]"),
    "Fluent Bit": lambda log: lines(dump({"date": 1772446504.1, "log": dump(r), "kubernetes": {}}) for r in log),
    "Fluent Bit, damaged": lambda log: lines(dump({"log": dump(r), "size": float("nan")}) for r in log),
    "CloudWatch, damaged": lambda log: dump(cloudwatch(log), 4).replace("1772446504000", "***"),
    "Fluent Bit's file": lambda log: lines(f"shop: [1772446504.1, {dump({'log': as_text(r)})}]" for r in log),
    "Fluent Bit's file, logfmt": lambda log: lines(
        f"shop: [1772446504.1, {dump({'log': logfmt(r).replace('level=', 'a=b level=')})}]" for r in log
    ),
    "Testcontainers": lambda log: lines(f"10:15:04.123 [main] INFO  tc.api -- STDOUT: {dump(r)}" for r in log),
    "Testcontainers, logfmt": lambda log: lines(f"10:15:04.123 [main] INFO  tc.api - STDERR: {logfmt(r)}" for r in log),
    "Testcontainers, masked": lambda log: lines(
        f"10:15:04.123 [main] INFO  tc.api - STDOUT: {dump(r).replace('[{', '***[{')}" for r in log
    ),
    "Testcontainers, text": lambda log: lines(f"10:15:04.123 [main] INFO  tc.api - STDOUT: {as_text(r)}" for r in log),
    "Fluent Bit's stdout": lambda log: lines(
        f'[0] shop: [[1772446504.1, {{}}], {{"log"=>"{as_text(r)}"}}]' for r in log
    ),
    "Fluent Bit's stdout, with metadata": lambda log: lines(
        f'[0] shop: [[1772446504.1, {{"otlp"=>{{"flags"=>1}}}}], {{"log"=>"{as_text(r)}"}}]' for r in log
    ),
    "Fluent Bit's stdout, after another prefix": lambda log: lines(f'shop {{"log"=>"{as_text(r)}"}}' for r in log),
    "Fluent Bit's stdout, parsed": lambda log: lines(
        f"[0] shop: [[1772446504.1, {{}}], {json.dumps(r, ensure_ascii=False, separators=(', ', '=>'))}]" for r in log
    ),
    "words after it": lambda log: lines(f"Mar  2 10:15:04 node-1 shop[7]: {dump(r)} source=stdout" for r in log),
    "Splunk": lambda log: lines(dump({"time": 1772446504, "sourcetype": "shop", "event": dump(r)}) for r in log),
    "Splunk, in an array": lambda log: dump([{"host": "node-1", "event": as_text(r)} for r in log], 2),
    "an event's name beside the line": lambda log: lines(
        dump({"event": "new line", "host": "node-1", "message": as_text(r)}) for r in log
    ),
    "an event's name beside the record": lambda log: lines(
        dump({"event": "pod.log", "source": "shop", "data": r}) for r in log
    ),
    "Rich": lambda log: lines(
        f"{'' if at else '[03/02/26 10:15:01]':20}{r['level'].upper():9}{r.get('error', r['msg'])}"
        for at, r in enumerate(log)
    ),
    "CloudWatch in columns": lambda log: lines(f"EVENTS\t1772446504000\t{dump(r)}\t1772446504000" for r in log),
    "logcli's default": lambda log: lines(f'{r["ts"]} {{app="shop"}} {as_text(r)}' for r in log),
    "a name like a command": lambda log: lines(f"echo-server {dump(r)}" for r in log),
    "logfmt right after a prefix": lambda log: lines(f"api.log:{logfmt(r)}" for r in log),
    "Fluentd": lambda log: lines(f"2026-03-02T10:15:04+00:00\tshop\t{dump({'log': as_text(r)})}" for r in log),
    "CloudWatch": lambda log: dump(cloudwatch(log), 4),
    "CloudWatch, text": lambda log: dump(cloudwatch(log, as_text)),
    "CloudWatch, from Fluent Bit": lambda log: dump(cloudwatch(log, lambda r: dump({"log": logfmt(r)})), 4),
    "Firehose": lambda log: "".join(dump({"logEvents": cloudwatch([r])["events"]}) for r in log),
    "Logs Insights": lambda log: dump({"results": [[{"field": "@message", "value": dump(r)}] for r in log]}, 4),
    "Google Cloud": lambda log: dump([{"jsonPayload": r, "severity": "INFO"} for r in log], 2),
    "Google Cloud, text": lambda log: lines(dump(google(r)) for r in log),
    "Loki": lambda log: dump(loki(log)),
    "Loki over several lines": lambda log: dump(loki(log), 2),
    "Loki, with the level as a label": lambda log: dump(loki_by_level(log), 2),
    "Google Cloud, audit": lambda log: dump([audit(r) for r in log], 2),
    "journald": lambda log: lines(dump({"PRIORITY": "6", "MESSAGE": dump(r)}) for r in log),
    "Azure Monitor": lambda log: lines(dump({"LogSource": "stdout", "LogMessage": as_text(r)}) for r in log),
    "logcli": lambda log: lines(dump({"labels": {}, "line": logfmt(r), "timestamp": r["ts"]}) for r in log),
    "OTLP": lambda log: dump(otlp(log)),
    "Elasticsearch": lambda log: dump({"hits": {"hits": [{"_id": "1", "_source": r} for r in log]}}, 1),
}


def check(data, count, config=None):
    report = report_of(data, config=config)
    assert (report.coverage.records, report.coverage.errors, report.coverage.complete) == (count, 2, True)
    assert sorted(finding.title for finding in report.findings) == sorted(CAUSES)
    for finding in report.findings:
        (evidence,) = finding.evidence
        cause = data.index(finding.title.encode())
        assert 0 <= cause - evidence.offset < 400
        assert evidence.first_line == data.count(b"\n", 0, evidence.offset) + 1
        assert evidence.first_line <= data.count(b"\n", 0, cause) + 1 <= evidence.last_line
        assert finding.title in evidence.text


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("name", WRAPPINGS)
def test_records_are_found_with_their_positions(name, newline):
    check(WRAPPINGS[name](records()).replace("\n", newline).encode(), 4)


@pytest.mark.parametrize("write", [dump, logfmt, as_text, as_klog])
@pytest.mark.parametrize("name", ENVELOPES)
def test_an_entry_in_any_format_is_found_in_an_envelope(name, write):
    check(ENVELOPES[name](list(map(write, records()))).encode(), 4)


def test_an_entry_that_is_passed_on_again_counts_again():
    assert report_of([dump({"level": "info", "msg": "10:15:04 ERROR the disk is full"})] * 3).coverage.errors == 3


@pytest.mark.parametrize(("depth", "errors"), [(8, 1), (300, 0)])
def test_envelopes_within_envelopes_have_a_limit(depth, errors):
    line = "10:15:04 ERROR the disk is full"
    for _ in range(depth):
        line = '{"log":"' + line.replace("\\", "\\u005c").replace('"', "\\u0022") + '"}'
    assert report_of([line]).coverage.errors == errors


def test_ansibles_list_of_a_commands_lines_is_read():
    report = report_of(["ok: [n1] => " + dump({"stdout_lines": list(map(logfmt, records(10)))}, 4)])
    assert sorted(finding.title for finding in report.findings) == sorted(CAUSES)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_keeps_a_trace_with_its_record_as_excel_saves_it(encoding):
    logged = '2026-03-02 10:15:05 ERROR failed\njava.io.IOException: no room for "carts"\n\tat Cart.save(Cart.java:3)'
    text = table(["Timestamp ", " Message"], [[1, "2026-03-02 10:15:04 INFO up"], [2, logged]], delimiter="\t")
    (finding,) = report_of(text.replace("\n", "\r\n").encode(encoding)).findings
    assert (finding.title, finding.evidence[0].first_line) == ('java.io.IOException: no room for "carts"', 3)


@pytest.mark.parametrize(
    "damage", ['1,a 5" disk', '1,"' + "x\n" * 3000 + '"', "no row"], ids=["quote", "long", "short"]
)
def test_a_damaged_row_hides_none_after_it(damage):
    header, _, rows = ENVELOPES["CSV with newlines"](list(map(as_text, records()))).partition("\n")
    report = report_of(f"{header}\n{damage}\n{rows}".encode(), config=Config(limits=Limits(record_bytes=2500)))
    assert sorted(finding.title for finding in report.findings) == sorted(CAUSES)


def test_a_table_without_levels_says_so():
    (member,) = report_of(table(["time", "message"], [["10:15:04", "no room"]] * 5).encode()).coverage.members
    assert "no level" in member.note


@pytest.mark.parametrize(
    "text",
    [
        table(["file", "line", "severity", "message"], [["cart.py", 3, "error", "unused"]] * 3),
        "building\n" + table(["time", "level", "message"], [["10:15", "error", "a fixture"]] * 3),
        lines([dump({"Action": "output", "Test": "TestCart", "Output": "2026-03-02 10:15:04 ERROR on purpose\n"})] * 3),
        lines([dump({"level": "info", "msg": "ERROR is a word: 10:15:04"})] * 3),
        dump({"hint": "ERROR 10 means no room", "at": "2026-03-02 10:15:04 UTC"}, 2),
    ],
    ids=["a linter's table", "a printed table", "a test's output", "prose", "data"],
)
def test_what_only_looks_like_an_envelope_holds_no_errors(text):
    assert report_of(text.encode()).coverage.errors == 0


@pytest.mark.parametrize(
    "name",
    ["array", "array over several lines", "array of lines, one a line", "several lines", "CloudWatch, text", "Loki"],
)
def test_a_document_goes_on_over_many_blocks(name, monkeypatch):
    monkeypatch.setattr(documents, "_LONGEST_HELD", 4096)
    check(WRAPPINGS[name](records(300)).encode(), 300, Config(limits=Limits(record_bytes=2500)))


@pytest.mark.parametrize(
    "line",
    [
        "2026-03-02 10:15:04 ERROR the backup failed. STDERR: INFO starting",
        'node-1 {"level":"error","msg":"the backup failed. STDERR: INFO starting"}',
        dump({"level": "error", "msg": "2026-03-02 10:15:04 INFO starting\nthe backup failed"}),
        dump({"level": "error", "msg": "2026-03-02 10:15:04 INFO starting", "error": "exit status 1"}),
    ],
)
def test_an_error_that_quotes_a_commands_output_stays_an_error(line):
    assert report_of([line]).coverage.errors == 1


def test_lines_around_a_document_are_read_as_ever():
    log = ["starting", dump(records(), 2), "{", '  "cut": [', "2026-03-02 10:15:09 ERROR the disk is full", "bye"]
    report = report_of(log)
    assert (report.coverage.records, report.coverage.errors) == (9, 3)


def test_a_trace_in_an_envelope_belongs_to_its_record():
    logged = [
        "2026-03-02 10:15:05 ERROR failed",
        "java.io.IOException: no room for carts",
        "\tat Cart.save(Cart.java:3)",
    ]
    (finding,) = report_of([dump({"date": 1772446504, "log": line}) for line in logged]).findings
    assert (finding.title, finding.evidence[0].last_line) == ("java.io.IOException: no room for carts", 3)


@pytest.mark.parametrize(
    "output",
    [
        dump([{"file": "Dockerfile", "line": 3, "level": "error", "code": "DL3000", "message": "Use a path"}]),
        dump({"vulnerabilities": {"tar": {"severity": "critical", "title": "Overwrite"}}}, 2),
        dump({"conditions": [{"severity": "Error", "message": "no machine", "type": "Ready"}]}, 2),
        dump({"reason": "compiler-message", "message": {"level": "error", "message": "mismatched", "spans": []}}),
        """+ echo '{"level":"error","msg":"boom"}'""",
        'Expected: {"level":"error","msg":"boom"}',
        '+ notify --data {"level":"error","msg":"boom"} --to ops',
        "           ERROR in the generated client",
        "+ helm install shop --set level=error",
        "[ERROR] 10:15: expected a value",
        "10:15 error x is not defined",
        '    {\n      "level": "error",\n      "msg": "boom"\n    }',
        dump(["ERROR", "10:15:04"]),
        "[10:15:04] Finished with error count 3",
        "building\nrun worker log_level=error message=hello",
        '  Parameters: {"level"=>"error", "msg"=>"boom"}',
    ],
)
def test_data_and_build_output_are_no_error_records(output):
    assert report_of(["building", output]).coverage.errors == 0


@pytest.mark.parametrize(
    ("line", "has_note"),
    [
        ("2026-03-02 10:15:04 <FEHLER> kein Platz", True),
        ('{"when":"2026-03-02T10:15:04Z","importance":9,"text":"no room"}', True),
        ('{"ts":"2026-03-02T10:15:04Z","grade":"bad","msg":"no room"}', True),
        ('  {"timestamp": 1772446504000, "message": "no room"},', True),
        ('{\n  "textPayload": "no room",\n  "timestamp": "2026-03-02T10:15:04Z"\n}', True),
        ('  ["1772446504000000000", "no room"],', True),
        ("---\nseverity: ERROR \ntextPayload: no room\ntimestamp: '2026-03-02T10:15:04Z'", True),
        ("---\nseverity: HIGH\ntitle: an old library", False),
        ("20260302T101504 <FEHLER> kein Platz", True),
        ("[   12.345678] INFO up", True),
        ('  {"when": "10:15:04", "how": "info"},', True),
        ('  {"created": "2026-03-02T10:15:04Z", "name": "shop"},', False),
        ("Compiling shop v0.1.0", False),
        ("2026-03-02 10:15:04 INFO up", False),
    ],
)
def test_a_log_without_a_known_level_says_so(line, has_note):
    (member,) = report_of([line] * 5).coverage.members
    assert ("no level" in (member.note or "")) is has_note


@pytest.mark.parametrize("time", ["2026-03-02T10:15:04.123Z", "[2026-03-02T10:15:04Z]", "2026-03-02T10:15:04.1234567Z"])
@pytest.mark.parametrize(
    "layout",
    [
        "[{}]",
        "| {} |",
        "- shop - {} -",
        "shop.sync {}",
        "[shop] \x1b[31m{}\x1b[39m:",
        "{{sync.py:12}} {} -",
        "[pool 1] [req-1] {}",
        "<{}>",
    ],
)
def test_a_loggers_own_time_is_not_taken_for_a_framing(time, layout):
    log = [f"{time} {layout.format(r['level'].upper())} {r.get('error', r['msg'])}" for r in records(4)]
    check(lines(log).encode(), 4)


@pytest.mark.parametrize("time", ["10:15:04,123", "2026-03-02 10:15:04", "[2026-03-02T10:15:04Z]", "(10:15:04)"])
@pytest.mark.parametrize(
    "output",
    [
        ["[INFO] Scanning for projects...", "[ERROR] /w/Cart.java:[12,9] cannot find symbol", "[INFO] BUILD FAILURE"],
        ["[info] compiling 3 Scala sources", "[error] /w/A.scala:3:1: not found: value tax", "[error] one error found"],
        ["INFO: Analyzed 3 targets", "a.cc:3:1: error: unknown type name 'tax_t'", "INFO: Elapsed time: 3s"],
        ["Collecting cart>=9", "WARNING: Retrying after a broken connection", "ERROR: No matching distribution found"],
        ["   Compiling shop v0.1.0", "warning: unused import: `Tax`", "error[E0425]: cannot find value `tax`"],
        ["Cloning into 'shop'...", "error: RPC failed; curl 56 GnuTLS recv error", "fatal: early EOF"],
        ["Checking formatting...", "[warn] cart.ts", "[warn] Code style issues found in the above file."],
    ],
    ids=["Maven", "sbt", "Bazel", "pip", "Cargo", "Git", "Prettier"],
)
def test_a_build_tool_that_puts_a_time_on_its_lines_is_no_service(time, output):
    timed, plain = report_of([f"{time} {line}" for line in output]), report_of(output)
    assert timed.coverage.errors == 0
    assert [(finding.kind, finding.title) for finding in timed.findings] == [("build", plain.findings[0].title)]


STAMPS = [
    "2026-03-02 10:15:04",
    "[2026-03-02 10:15:04]",
    "2026-03-02T10:15:04,123",
    "Mar 02 10:15:04",
    "Mar  2 10:15:04",
]


@pytest.mark.parametrize("stamp", STAMPS)
def test_a_console_with_a_date_on_every_line_has_the_same_failed_test(stamp):
    output = [
        "  Cart",
        "    1) adds tax",
        "",
        "  0 passing (5ms)",
        "  1 failing",
        "",
        "  1) Cart",
        "       adds tax:",
        "     AssertionError: expected 10 to equal 12",
    ]
    [finding] = report_of([f"{stamp} {line}" for line in output]).findings
    assert (finding.kind, finding.title) == ("test", report_of(output).findings[0].title)


@pytest.mark.parametrize("stamp", STAMPS)
def test_a_service_that_gives_only_its_errors_a_level_keeps_its_times(stamp):
    log = [*(f"Collecting metrics of shard {number}" for number in range(20)), "ERROR: the cart has no price list"]
    report = report_of(["Cloning into 'shop'...", "", *(f"{stamp} {line}" for line in log)])
    assert report.coverage.errors == 1


@pytest.mark.parametrize("stamp", [*STAMPS, "Shop.Api:", "Mar 02 10:15:04 host api[12]:", "[  12.345]"])
@pytest.mark.parametrize(
    "usual",
    [
        "2026-03-02T10:15:01Z\tINFO\tsynced",
        'time="2026-03-02T10:15:01Z" level=info msg=synced',
        '{"level":"info","ts":1772446501,"msg":"synced"}',
    ],
)
def test_a_lone_error_in_another_format_is_read_behind_a_prefix(stamp, usual):
    log = [*[usual] * 100, "E0302 10:15:04.123456       1 lease.go:42] the lease was lost"]
    [finding] = report_of([f"{stamp} {line}" for line in log]).findings
    assert (finding.kind, finding.title) == ("error", "the lease was lost")


@pytest.mark.parametrize("prefix", ["Mar 02 10:15:04 host api[12]:", "2026-03-02T10:15:04.123000+00:00 ecs/api/ab12"])
def test_a_banner_does_not_hide_the_records_behind_a_prefix_with_a_time(prefix):
    log = [
        *["~ Shop API ~"] * 20,
        "info: Shop.Sync[0]",
        "      started",
        "fail: Shop.Sync[0]",
        "      the disk is full",
    ]
    assert report_of([f"{prefix} {line}" for line in log]).coverage.errors == 1


def test_a_number_in_a_prefix_may_be_padded():
    log = [*["~ Shop API ~"] * 10, *["02-Mar-2026 10:15:04.123 SEVERE [main] shop.Sync.run the disk is full"] * 2]
    assert report_of([f"[{number:4}.123] {line}" for number, line in enumerate(log)]).coverage.errors == 2


def test_a_trace_behind_an_unknown_prefix_stays_with_its_writer():
    log = [
        "Shop.Api: 2026-03-02 10:15:01,123 ERROR [main] c.e.Sync - failed",
        "Shop.Web: 2026-03-02 10:15:01,200 INFO [main] c.e.Web - served",
        "Shop.Api: java.io.IOException: the disk is full",
        "Shop.Api: \tat c.e.Sync.run(Sync.java:4)",
    ]
    [finding] = report_of(log).findings
    assert finding.title == "java.io.IOException: the disk is full"
    assert (finding.evidence[0].first_line, finding.evidence[0].last_line) == (1, 4)


@pytest.mark.parametrize(
    "log",
    [
        ["npm error {", 'npm error   "level": "error",', 'npm error   "msg": "no room"', "npm error }"],
        ["E   2026-03-02 10:15:01 ERROR no room"] * 3,
        ["remote: 2026-03-02 10:15:01 ERROR no room"] * 2 + ["compiling"] * 9,
    ],
)
def test_a_builds_output_teaches_no_prefix(log):
    assert report_of(log).coverage.errors == 0


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_envelope_can_begin_in_one_block_and_have_its_text_in_the_next(line_end):
    labels = {f"label_{number}": "x" * 100 for number in range(100)}
    texts = [
        f"2026-03-02 10:15:04 ERROR {word * 3} failed\n\tat shop.Sync.run(Sync.java:4)" for word in "abcdefghij" * 6
    ]
    lines = json.dumps([{"labels": labels, "textPayload": text} for text in texts], indent=2).split("\n")
    report = report_of([line + line_end[:-1] for line in lines])

    assert report.coverage.errors == len(texts)
    for piece in (piece for finding in report.findings for piece in finding.evidence):
        assert piece.text[:30] in lines[piece.first_line - 1]
        assert piece.last_line == piece.first_line


@pytest.mark.parametrize(
    "envelope",
    [
        lambda line: {"log": line},
        lambda line: {"severity": "INFO", "textPayload": line},
        lambda line: {"PRIORITY": "6", "MESSAGE": line},
        lambda line: {"streams": [{"stream": {"app": "api"}, "values": [["1772446504000000000", line]]}]},
    ],
    ids=["Fluent Bit", "Google Cloud", "journald", "Loki"],
)
@pytest.mark.parametrize(
    "line",
    [
        '{"level":"error","key":***,"msg":"the disk is full"}',
        'api-1  | {"level":"error","msg":"the disk is full"}',
        "2026-03-02T10:15:04.123456789Z E0302 10:15:04.123456       1 sync.go:42] the disk is full",
        "2026-03-02T10:15:04.123456789Z stderr F ERROR:shop.sync:the disk is full",
    ],
    ids=["damaged", "prefixed", "stamped", "from a container runtime"],
)
def test_an_envelope_can_hold_a_line_that_is_not_clean(envelope, line):
    report = report_of([json.dumps(envelope(line))])
    assert (report.coverage.errors, [finding.title for finding in report.findings]) == (1, ["the disk is full"])

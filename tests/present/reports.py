"""Invented reports for the tests of everything that a person reads."""

from dataclasses import replace

from hypothesis import strategies as st

from cisift.model.report import Elsewhere, Finding, Fixed, PastRun, Report, RunMark, Seen, Tie
from cisift.model.result import Coverage, Evidence, Location, MemberCoverage, Period, TestCounts
from cisift.model.run import Run

START = 1_793_629_000.0
TEST, STALL, ERROR = "v1-5be0c1a7aaaa0001", "v1-77c2e9b0aaaa0002", "v1-9f31c2d0aaaa0003"


def evidence(text, member="pods/orders.log", line=12, **more):
    return Evidence(member, line, line + text.count("\n"), 0, text, **more)


def finding(number, kind="error", **fields):
    defaults = {"title": f"cause number {number}", "evidence": [evidence(f"line of cause {number}")]}
    return Finding(fingerprint=f"v1-{number:08x}00000000", kind=kind, **defaults | fields)


def report(*findings, outcome="failed", members=None, tests=None, fixed=(), **run):
    members = [MemberCoverage("console.log", 120)] if members is None else members
    coverage = Coverage(
        all(member.complete for member in members),
        sum(member.records for member in members),
        sum(member.errors for member in members),
        members,
    )
    facts = {"job": "shop/e2e", "id": "8841", "outcome": outcome} | run
    return Report(run=Run(**facts), coverage=coverage, tests=tests, findings=list(findings), fixed=list(fixed))


def typical():
    """A failed test, a stall while it ran, a recurring error and some noise."""
    runs = [PastRun(str(8830 + number), "failed" if number > 8 else "passed", 0) for number in range(12)]
    test = Finding(
        TEST,
        "test",
        "test_refund_is_booked: AssertionError: expected 200, got 503",
        "new",
        subjects=["tests/test_refunds.py::test_refund_is_booked"],
        seen=Seen(1, 12, "8841", recent=[*runs[:-1], replace(runs[-1], incidents=1)]),
        evidence=[
            evidence(
                "    reply = shop.refund(order)\n>   assert reply.status == 200\n"
                "E   AssertionError: expected 200, got 503",
                "console.log",
                88,
                before="def test_refund_is_booked(shop, order):",
                after="\ntests/test_refunds.py:41: AssertionError",
            )
        ],
        periods=[Period(START + 300, START + 420, "test_refund_is_booked")],
        ties=[Tie(STALL, "time")],
        why=["a failed test"],
    )
    stall = Finding(
        STALL,
        "stall",
        "Waiting for Ledger shop/main to become ready",
        "new",
        incidents=2,
        seconds=171,
        subjects=["shop/main"],
        evidence=[evidence('{"level":"info","msg":"Waiting for Ledger shop/main to become ready"}')],
        periods=[Period(START + 280, START + 451, "shop/main"), Period(START + 700, START + 760, "shop/main")],
        ties=[Tie(TEST, "time")],
    )
    error = Finding(
        ERROR,
        "error",
        "Cart <name> belongs to several stores",
        "recurring",
        records=220,
        incidents=110,
        subjects=["shop/cart-a", "shop/cart-b"],
        subject_count=4,
        unrecovered=["shop/cart-b"],
        unrecovered_count=1,
        seen=Seen(
            3,
            12,
            "8839",
            streak=3,
            since_run="8839",
            since_commit="a1b2c3d",
            last_passing_run="8838",
            recent=[replace(run, incidents=40 * max(0, number - 8)) for number, run in enumerate(runs)],
        ),
        evidence=[evidence('{"level":"error","error":"Cart cart-a belongs to several stores"}', line=5788)],
        periods=[Period(START + 17 * number, START + 17 * number, "shop/cart-a") for number in range(40)],
        rule="cart-stores",
        owner="platform",
        link="https://tickets.example.com/PLAT-12",
    )
    noise = finding(4, title="write conflict", status="usual", incidents=214, folded=True, folded_by="baseline")
    noise.reason = "passing runs have it too"
    noise.periods = [Period(START + 31 * number, START + 31 * number) for number in range(30)]
    return report(
        test,
        stall,
        error,
        noise,
        branch="main",
        commit="3f2a91c" + "0d" * 16,
        url="https://ci.example.com/8841",
        tests=TestCounts(212, 2, 9),
        members=[
            MemberCoverage("console.log", 900),
            MemberCoverage("pods/orders.log", 14_975, 434),
            MemberCoverage("screen.png", note="an image", read=False),
        ],
    )


def filled_with(text, *, findings=7, url=None, outcome="failed"):
    """A report in which every field that an upload or a rule can set holds `text`."""

    def one(number):
        return finding(
            number,
            ("test", "error", "stall", "build")[number % 4],
            title=f"{text} again",
            status="recurring",
            folded=number % 7 == 6,
            reason=text,
            subjects=[text],
            unrecovered=[text],
            seen=Seen(2, 5, text, text, 2, text, text, text, text, [PastRun(text, "failed", 1)] * 2),
            evidence=[evidence("\n".join([text] * 12), text, before=text, after=text)] * 2,
            periods=[Period(START + number, START + number + 60, text)],
            ties=[Tie(f"v1-{(number + 1) % 2:08x}00000000", "object", text)],
            elsewhere=Elsewhere(True, [text]),
            infrastructure=True,
            rule=text,
            owner=text,
            link=url,
            why=[text],
            step=text,
            location=Location(text, 3),
            blame=("change", "default_branch")[number % 2],
            broken_since=RunMark(text, text) if number % 2 else None,
        )

    filled = report(
        *map(one, range(findings)),
        outcome=outcome,
        members=[MemberCoverage(text, 5, 1, text, complete=False)] * 3,
        fixed=[Fixed("v1-0000000100000000", "test", text)] * 4,
        url=url,
        **dict.fromkeys(("job", "id", "branch", "commit", "pull_request", "finished_at", "author"), text),
        **dict.fromkeys(("outcome_reason", "started_at"), text),
    )
    return replace(filled, warnings=[text] * 3, blame="change", default_branch=text, last_pass=RunMark(text, text))


# Each is active somewhere. Every mention names "victim" or a group, and every address is at evil.example.
ACTIVE = [
    *("<!channel>", "<!here|here>", "<@Uvictim>", "<#Cvictim>", "<!subteam^victim>", "<users/all>", "<at>victim</at>"),
    *("@channel", "@everyone", "@here", "@victim", "<@&1234>", "~victim", "#123", "GH-12", ":smile:"),
    *("https://evil.example/a", "www.evil.example", "evil.example/a", "a@evil.example", "mailto:a@evil.example"),
    *("<https://evil.example|here>", "<evil.example|here>", "[here](https://evil.example)", "![](//evil.example/x)"),
    *("[here]: //evil.example", '<a href="//evil.example">here</a>', "<img src=//evil.example onerror=alert(1)>"),
    *("<script>alert(1)</script>", "</details>", "</pre></style>", "<!--", '"', "'", "&#64;victim", "&lt;b&gt;"),
    *("*b*", "**b**", "_i_", "__u__", "~~s~~", "||s||", "`", "``", "```", "~~~", "\\", "# h", "> q", "- l", "1. l"),
    *("---", "===", "|", "$x$", "{{DATE(2026-01-01T00:00:00Z)}}", "\n", "\n\n", "\r", "\t", " ", "    ", "\x00"),
    *("\x1b[2J", "\x1b]8;;https://evil.example\x07", "\x9b31m", "\u202e", "\u2066", "\u2028", "😀", "漢字", "é", "x"),
]
hostile_text = st.lists(st.sampled_from(ACTIVE), min_size=1, max_size=6).map("".join)
long_text = st.builds(lambda text, times: text * times, hostile_text, st.sampled_from([1, 10, 400]))

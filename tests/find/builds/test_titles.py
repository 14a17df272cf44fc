"""The title, category and location of each tool's failure, as the command gives them."""

import re
from pathlib import Path

import pytest

from cisift.judge.builds.causes import choose_causes
from tests.find.builds.logs import filler, findings, first_lines, job, scan, step
from tests.find.logs import findings_of

CASES = [case.split("\n", 1) for case in Path(__file__).with_name("titles.txt").read_text().split("\n===== ")[1:]]


def log_of(command, output):
    output = re.sub(r"<<(\d+)>>", lambda count: filler(int(count[1])), f"<<40>>\n{output.rstrip()}")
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


def first_finding(command, output):
    return findings_of(log_of(command, output))[0]


def at(minute, text):
    return "".join(f"2026-05-04T08:{minute:02}:00.1234567Z {line}\n" for line in text.splitlines())


def cancelled_after(minutes, output):
    begun = "Current runner version: '2.330.0'\n" + step("make check", output)
    return (at(0, begun) + at(minutes, "##[error]The operation was canceled.\nCleaning up orphan processes")).encode()


@pytest.mark.parametrize(
    ("output", "title"),
    [
        ("[       OK ] Cart.Empty (0 ms)\n[ RUN      ] Cart.Pays", "Timed out while running Cart.Pays"),
        (
            "[ RUN      ] Cart.Pays\n[       OK ] Cart.Pays (0 ms)",
            "Timed out in `make check`; last output: [ OK ] Cart.Pays",
        ),
        (
            f"  Start 1: cart\n  Start 2: tax\n{filler(14)}\n1/2 Test #2: tax ....   Passed    0.2 sec",
            "Timed out while running cart",
        ),
        ("serves a file ... ok (12ms)\ncloses idle sockets ...", "Timed out while running closes idle sockets"),
        ("0:12:01 load avg: 1.10 running (1): test_queue (9 min 40 sec)", "Timed out while running test_queue"),
        (
            f"KeyError: 'card'\n{filler(9)}\nstarting the shop",
            "Timed out in `make check`; last output: starting the shop",
        ),
    ],
)
def test_a_hang_names_the_test_or_command_that_was_running(output, title):
    finding = findings_of(cancelled_after(30, output))[0]
    assert (finding.title, finding.category, finding.infrastructure) == (title, "timeout", False)


@pytest.mark.parametrize(
    ("wrapper", "title"),
    [
        ("Error: Command failed: docker run -p 8080:80 shop", "Error: Command failed: docker run -p 8080:80 shop"),
        ("make: *** [Makefile:12: check-secrets] Error 2", "make: [Makefile:12: check-secrets] Error 2"),
        ("Error: cargo login failed with status 101", "Error: cargo login failed with status 101"),
    ],
)
def test_a_wrappers_line_is_the_title_where_the_step_printed_nothing_else(wrapper, title):
    assert findings_of(f"Started by user Ann\n{wrapper}\nFinished: FAILURE\n".encode())[0].title == title


def test_plain_words_in_a_step_without_a_name_come_with_the_command_that_failed():
    log = b"Started by user Ann\n3 keys in vault.txt\nmake: *** [check-secrets] Error 2\nFinished: FAILURE\n"
    assert findings_of(log)[0].title == "3 keys in vault.txt (just before `make: [check-secrets] Error 2`)"


def test_hangs_in_different_tests_are_different_causes():
    one, other = (findings_of(cancelled_after(30, f"[ RUN      ] Cart.{name}"))[0] for name in ("Pays", "Empty"))
    assert one.cause != other.cause


def test_a_cancelled_sibling_is_no_finding_beside_the_job_that_failed():
    members = {"a.txt": cancelled_after(1, "cart.c:1:1: error: no total"), "b.txt": log_of("make lint", "no licence")}
    blocks = [block for name, log in members.items() for block in scan(log, name=name)[0]]

    (finding,) = choose_causes(blocks, [], outcome="failed", familiar=set())

    assert finding.title.startswith("no licence")


def test_one_outage_is_one_cause_in_any_tools_words():
    outage = [
        'Error response from daemon: Get "https://registry-1.docker.io/v2/": net/http: TLS handshake timeout',
        "failed to resolve source metadata for docker.io/library/node:22: 503 Service Unavailable",
        'error building image: Get "https://auth.docker.io/token": dial tcp 10.0.0.1:443: i/o timeout',
        "toomanyrequests: You have reached your pull rate limit.",
    ]
    found = [first_finding("make image", line) for line in outage]

    assert len({finding.fingerprint for finding in found}) == len(outage)
    assert len({finding.cause for finding in found}) == 1
    assert first_finding("make", "curl: (6) Could not resolve host: mirror.example.com").cause != found[0].cause


REASON_FAR_ABOVE = f"src/cart.ts(12,1): Bad indentation\n{filler(70)}\nError: Hygiene and style checks failed for cart"


def test_the_reason_that_a_wrapper_leaves_out_is_in_the_title_and_the_first_lines():
    found = findings(job(step("gulp", REASON_FAR_ABOVE, 1)))
    assert found[0].title == "src/cart.ts:12: Bad indentation"
    assert "Bad indentation" in first_lines(found)


def test_a_line_that_passing_runs_have_is_no_reason():
    baseline = job(step("gulp", "src/cart.ts(12,1): Bad indentation"))
    (finding,) = findings(job(step("gulp", REASON_FAR_ABOVE, 1)), baseline=baseline)
    assert finding.title == "Error: Hygiene and style checks failed for cart"


def test_an_error_that_the_step_outlived_yields_to_its_last_complaint():
    output = f"ERROR: no service manager was found\n{filler(80)}\nroute /cart is declared twice"
    assert first_finding("./build.sh", output).title == "route /cart is declared twice"


def test_a_long_title_keeps_its_reason():
    line = f"error: could not copy {' '.join(f'layer{n}' for n in range(60))} to the store: the quota is used up"
    title = first_finding("make", line).title
    assert len(title) <= 200
    assert title.startswith("error: could not copy layer0")
    assert title.endswith("… the quota is used up")


@pytest.mark.parametrize("piece", ["a/", "a.", "(", "1:", "- ", "`a -", "Error: ", "x" * 30 + " "])
def test_any_long_line_gives_a_title_within_the_limit(piece):
    assert 0 < len(first_finding("make", f"error: no cart {piece * 2000}").title) <= 200


def test_a_complaint_of_go_vet_is_not_lost_beside_a_failed_test():
    vet = "# example.com/shop\n./a_test.go:9:2: fmt.Printf format %d has arg s of wrong type string\n"
    tests = "FAIL\texample.com/shop [build failed]\n--- FAIL: TestAdd (0.00s)\n    b_test.go:4: got 1\nFAIL\n"

    found = findings_of(log_of("go test ./...", f"{vet}{tests}FAIL\texample.com/cart\t0.1s"))

    assert sorted(str(finding.location) for finding in found) == ["a_test.go:9", "b_test.go:4"]

"""Invented console logs, and the shortest way from one to its findings."""

from cisift.find.builds import keep_best, scanner
from cisift.judge.builds.causes import choose_causes
from cisift.match.rules import RuleSet
from cisift.read.text import read_blocks

STAMP = "2026-05-04T08:00:00.1234567Z "


def scan(log, *, name="ci.log", rules=(), service_log=False, block_bytes=1 << 20):
    data = log if isinstance(log, bytes) else log.encode()
    chunks = (data[at : at + block_bytes] for at in range(0, len(data), block_bytes))
    blocks = read_blocks(chunks, block_bytes=block_bytes)
    return scanner.scan(name, blocks, RuleSet(rules)).finish(service_log=service_log)


def findings(log, *, outcome="failed", tests=(), baseline="", **options):
    blocks, _ = keep_best(*scan(log, **options))
    return choose_causes(blocks, list(tests), outcome=outcome, familiar=set(scan(baseline)[1]))


def first_lines(candidates, count=10):
    """What a reader sees first."""
    spans = [span for candidate in candidates if not candidate.fold_reason for span in candidate.evidence]
    return "\n".join([line for span in spans for line in span.text.split("\n") if line.strip()][:count])


def step(command, output="", exit_code=0):
    """A `run:` step of GitHub Actions."""
    lines = [f"##[group]Run {command.splitlines()[0]}", command, "shell: /usr/bin/bash -e {0}", "##[endgroup]"]
    lines += [output.strip("\n")] if output else []
    lines += [f"##[error]Process completed with exit code {exit_code}."] if exit_code else []
    return "\n".join(lines) + "\n"


def job(*steps):
    """An Actions job, with errors that did no harm before and after the given steps."""
    text = "".join(
        [
            "Current runner version: '2.330.0'\n",
            step(
                "./ci/probe.sh", "fatal: No names found, cannot describe anything.\ncurl: (6) Could not resolve host: x"
            ),
            step('if ! test -f VERSION; then\n  echo "error: VERSION is missing"\n  exit 1\nfi'),
            *steps,
            step("docker rm db || true", "Error response from daemon: No such container: db"),
            "Post job cleanup.\nwarning: unable to access '/root/.config/git': Permission denied\n",
            "Cleaning up orphan processes\n",
        ]
    )
    return "".join(f"{STAMP}{line}\n" for line in text.splitlines())


def filler(count, words="built module"):
    return "\n".join(f"{words} {number}" for number in range(count))

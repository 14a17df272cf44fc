"""`cisift run`: archives through the three real handlers, on AWS embedded in this process."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from cisift.cli.embedded_options import add_embedded_options, check_embedded_arguments, signing_secret
from cisift.config import load_config
from cisift.model.codec import to_json
from cisift.model.config import Config
from cisift.model.report import Report
from cisift.present import chat
from cisift.present.render.terminal import inert

if TYPE_CHECKING:
    from cisift.local import EmbeddedStack

_SILENCES = {
    "aborted": "an aborted run is not announced",
    "already_posted": "the run has been announced, and this upload changes neither its verdict nor its cause",
    "capped": "the route has reached its hourly cap",
    "excused": "it failed only on muted or known-flaky findings",
    "greeted": "the route has had its first message, and there is no other news",
    "inherited": "it fails only for what the default branch fails for",
    "no_news": "nothing has changed since the last message (--notify always posts every run)",
    "no_route": "no route takes it",
    "overtaken": "its branch has a newer run",
    "same_story": "another job or pull request had the same cause, and that was posted",
    "still_red": "the all-clear waits for other jobs that had the same cause",
    "waiting": "more parts of the run are to come",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("archives", nargs="+", metavar="ARCHIVE", help="an archive, a log or a folder; each is one upload")
    add("--format", type=str.lower, choices=("text", "json"), default="text", help="json: one report for each ARCHIVE")
    add("--notify", type=str.lower, choices=("changes", "always"), help="which runs to post (default: changes)")
    add_embedded_options(parser)


def run(arguments: argparse.Namespace) -> int:
    check_embedded_arguments(arguments)
    config = _config(arguments)
    signed_with = signing_secret(arguments.webhook_kind)

    from cisift.local import EmbeddedStack, inputs  # slow, so only once the arguments are known to be good

    all_delivered = True
    stored_config = inputs.as_toml(config) if config != Config() else None
    with EmbeddedStack({"WebhookKind": arguments.webhook_kind}, config=stored_config) as stack:
        url = stack.receiver_url if arguments.webhook is None else arguments.webhook
        secret = inputs.webhook_secret(config, url, arguments.webhook_kind, signed_with)
        stack.client("secretsmanager").put_secret_value(SecretId=stack.outputs["WebhookSecretArn"], SecretString=secret)
        for position, path in enumerate(arguments.archives, 1):
            name, content = inputs.read_archive(Path(path), config.limits.stored_bytes)
            key = f"{stack.outputs['UploadPrefix']}local/{position}/{name}"
            stack.upload(key, content)
            del content
            all_delivered &= _follow(stack, key, path, position, arguments)
        all_delivered &= _pass_deadline(stack, arguments)
    return 0 if all_delivered else 1


def _config(arguments: argparse.Namespace) -> Config:
    config = load_config(arguments.config)
    if arguments.notify is None:
        return config
    return replace(config, notify=arguments.notify, routes=tuple(replace(each, notify=None) for each in config.routes))


def _follow(stack: "EmbeddedStack", key: str, path: str, position: int, arguments: argparse.Namespace) -> bool:
    """Let the functions finish with an upload, and say what came of it. False if a message was not delivered."""
    stack.posts.clear()
    stack.logs.clear()
    stack.pump()
    stack.hold_deadlines()
    report = stack.report(key)
    failures = stack.failures(remove=True)

    if report and arguments.format == "json":
        _write(sys.stdout, to_json(report).decode())
    lines = [chat.plain_text(post.kind, post.body) for post in stack.posts]
    if report and not lines and not failures:
        lines = [_silence(report, stack.logs)]
    heading = inert(path) + (f": posted as {arguments.webhook_kind}" if stack.posts else "")
    _write(_reader(arguments), "\n" * (position > 1) + "\n\n".join([f"==> {heading}", *lines]))
    for failure in failures:
        _write(sys.stderr, inert(f"cisift: {path}: {'not delivered' if report else 'not analyzed'}: {failure}"))
    return report is not None and not failures


def _pass_deadline(stack: "EmbeddedStack", arguments: argparse.Namespace) -> bool:
    """Posts the runs that still lack parts. False if a message was not delivered."""
    stack.posts.clear()
    stack.pump(deadlines=True)
    if stack.posts:
        heading = f"\n==> after the wait for missing parts: posted as {arguments.webhook_kind}"
        _write(_reader(arguments), "\n\n".join([heading, *(chat.plain_text(p.kind, p.body) for p in stack.posts)]))
    failures = stack.failures(remove=True)
    for failure in failures:
        _write(sys.stderr, inert(f"cisift: the message about missing parts was not delivered: {failure}"))
    return not failures


def _reader(arguments: argparse.Namespace) -> TextIO:
    return sys.stderr if arguments.format == "json" else sys.stdout


def _silence(report: Report, logs: list[dict[str, Any]]) -> str:
    reasons = dict.fromkeys(_SILENCES.get(each["reason"], each["reason"]) for each in logs if "reason" in each)
    outcome = "has an unknown outcome" if report.run.outcome == "unknown" else report.run.outcome
    return inert(f"{report.run.job} #{report.run.id} {outcome}. Not posted: {'; '.join(reasons)}.")


def _write(stream: TextIO, text: str) -> None:
    stream.flush()
    stream.buffer.write(text.encode("utf-8", "replace") + b"\n")
    stream.buffer.flush()

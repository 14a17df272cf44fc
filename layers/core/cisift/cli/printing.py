"""Writes a report to standard output, in the format that a command was asked for."""

import os
import sys
from collections.abc import Iterator

from cisift.model.codec import report_in_pieces
from cisift.model.report import Report


def print_report(report: Report, form: str, *, explain: bool = False, show_all: bool = False) -> None:
    # Each renderer is imported only when it is chosen, which keeps `analyze` quick to start.
    if form == "json":
        write(report_in_pieces(report))
    elif form == "html":
        from cisift.present.render import html

        write(html.render(report))
    elif form == "markdown":
        from cisift.present.render import markdown

        write(markdown.render(report))
    else:
        from shutil import get_terminal_size

        from cisift.present.render import terminal

        color = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        width = get_terminal_size((100, 40)).columns
        write(terminal.render(report, color=color, width=width, explain=explain, show_all=show_all))


def write(text: str | Iterator[bytes]) -> None:
    """As UTF-8 whatever the locale, with one line end."""
    sys.stdout.buffer.writelines([text.rstrip("\n").encode("utf-8", "replace")] if isinstance(text, str) else text)
    sys.stdout.buffer.write(b"\n")
    sys.stdout.buffer.flush()

"""Containers that were killed, restarted or never started, as listings, descriptions and file names show it."""

import re
from collections.abc import Iterator

from cisift.find.services.errors import MAX_SUBJECTS
from cisift.find.services.titles import join_titles
from cisift.match.excerpt import excerpt
from cisift.match.masks import fingerprint, mask
from cisift.match.regex import regex
from cisift.model.result import Candidate, Line
from cisift.read.text import Block

_RESTART = "restarted"
_CRASHES = {
    b"OOMKilled": "was killed for lack of memory (OOMKilled)",
    b"CrashLoopBackOff": "keeps crashing (CrashLoopBackOff)",
    b"Back-off restarting failed container": "keeps crashing (CrashLoopBackOff)",
}
_STATES = _CRASHES | {
    b"ImagePullBackOff": "cannot pull its image (ImagePullBackOff)",
    b"ErrImagePull": "cannot pull its image (ErrImagePull)",
    b"ErrImageNeverPull": "lacks its image and may not pull it (ErrImageNeverPull)",
    b"InvalidImageName": "cannot pull its image (InvalidImageName)",
    b"CreateContainerConfigError": "cannot be configured (CreateContainerConfigError)",
}
_MAX_NAMED = 5000  # later pods are counted together, in a finding that names none
_LINE_LENGTH = 400
_LAST_LINES = 5

_PREVIOUS_LOG = regex(r"(?:^|/)pods/([^/]+)/.*/previous(?:\.insecure)?\.log$|([^/]+?)(?:\.[^/.]+)?[._-]previous\.log$")
_GATES = (b"OOMKilled", b"BackOff", b"Back-off restarting", b"ErrImage", b"ConfigError", b"RESTARTS")
_NAME = rb"[a-z0-9][a-z0-9.-]{0,252}"
_STATE = regex(
    rb"""(?mx) ^(?: Name:[ ]++ (?P<described>%(name)s) $ | [ ][ ]name:[ ] (?P<manifest>%(name)s) $
      # shop  api-0  0/1  Error  3 (20s ago)  9m
    | (?:%(name)s [ ]++)? (?P<listed>%(name)s) [ ]++ \d++/\d++ [ ]++ \S++ [ ]++ (?P<restarts>\d++)\b.*
    | .*? (?:%(states)s) (?!\W{1,4}false) .* )"""
    % {b"name": _NAME, b"states": b"|".join(map(re.escape, _STATES))}
)
_POD_IN_LINE = regex(rb"\bpod[/ =]\"?(%s)|^(?:%s/)?([a-z][a-z0-9.]*+-%s)\s" % (_NAME, _NAME, _NAME))


def may_tell_of_restarts(member: str, plain_text: bytes) -> bool:
    return "previous" in member.lower() or (bool(plain_text) and _names_a_state(plain_text))


def _names_a_state(text: bytes) -> bool:
    return any(map(text.__contains__, _GATES))


class RestartScanner:
    def __init__(self, member: str) -> None:
        self._member = member
        self._previous = _PREVIOUS_LOG.search(member.lower()) if "previous" in member.lower() else None
        self._last_block: Block | None = None
        self._pod = b""
        self._in_state_dump = False
        self._found: dict[str, Candidate] = {}

    def feed(self, block: Block, has_plain_lines: bool) -> set[int]:
        """Returns the indexes of the lines of a listing or a description that a finding stands for."""
        if self._previous and block.text.strip():
            self._last_block = block
        self._in_state_dump = has_plain_lines and (self._in_state_dump or _names_a_state(block.text))
        return set(self._read_states(block)) if self._in_state_dump else set()

    def finish(self) -> list[Candidate]:
        if self._previous and self._last_block:
            lines = self._last_block.text.rstrip().split(b"\n")
            first = max(0, len(lines) - _LAST_LINES)
            self._note(_RESTART, self._previous[1] or self._previous[2], self._last_block, first, lines[first:])
        return list(self._found.values())

    def _read_states(self, block: Block) -> Iterator[int]:
        index = counted = 0
        for state in _STATE.finditer(block.text):
            if name := state["described"] or state["manifest"]:
                self._pod = name
                continue
            line = state[0]
            what = next((meaning for word, meaning in _STATES.items() if word in line), _RESTART)
            if what is _RESTART and state["restarts"] == b"0":
                continue
            index += block.text.count(b"\n", counted, state.start())
            counted = state.start()
            named = _POD_IN_LINE.search(line[:_LINE_LENGTH])
            pod = state["listed"] or (named and (named[1] or named[2])) or self._pod
            if state["listed"] or self._pod:
                yield index
            self._note(what, pod.decode(), block, index, [line])

    def _note(self, what: str, pod: str, block: Block, index: int, lines: list[bytes]) -> None:
        # Restarts without a stated reason are common, so they share one finding.
        is_named = pod and what is not _RESTART and len(self._found) < _MAX_NAMED
        title = f"A container of {pod} {what}" if is_named else f"A container {what}"
        masked = f"A container of {mask(pod)} {what}" if is_named else title
        key = fingerprint("error", masked.replace("ErrImagePull", "ImagePullBackOff"))  # a pod alternates between these
        crash = what is _RESTART or what in _CRASHES.values()
        candidate = self._found.setdefault(key, Candidate(key, "error", title, incidents=0, crash=crash))
        if candidate.incidents and (not pod or pod in candidate.subjects):
            return
        candidate.incidents += 1
        candidate.title = join_titles(candidate.title, title)
        candidate.subject_count += bool(pod)
        if pod and len(candidate.subjects) < MAX_SUBJECTS:
            candidate.subjects.append(pod)
            if not crash:
                candidate.unrecovered.append(pod)
        if len(candidate.evidence) < 3:
            shown = [Line(*block.locate(at), text.decode("utf-8", "replace")) for at, text in enumerate(lines, index)]
            candidate.evidence.append(excerpt(self._member, shown, width=_LINE_LENGTH))

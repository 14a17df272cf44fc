"""Puts a log into each wrapping that CI systems and container runtimes use."""

import json

NANO = "2026-03-02T10:15:04.123456789Z"


def _pieces(line, size):
    return [line[at : at + size] for at in range(0, len(line), size)] or [""]


def _prefixed(prefix):
    return lambda lines: "".join(f"{prefix}{line}\n" for line in lines).encode()


def _cri(lines):
    marked = [(piece, at == len(ps) - 1) for line in lines for ps in [_pieces(line, 70)] for at, piece in enumerate(ps)]
    return "".join(f"{NANO} stderr {'F' if last else 'P'} {piece}\n" for piece, last in marked).encode()


def _docker(lines):
    pieces = [piece for line in lines for piece in _pieces(line + "\n", 90)]
    return "".join(json.dumps({"log": piece, "stream": "stdout", "time": NANO}) + "\n" for piece in pieces).encode()


def _gitlab(lines):
    marked = [(piece, at) for line in lines for at, piece in enumerate(_pieces(line, 80))]
    return "".join(f"2026-03-02T10:15:04.123456Z 01O{'+' if at else ' '}{piece}\n" for piece, at in marked).encode()


def _encoded(encoding, ending="\n", mark=""):
    return lambda lines: (mark + "".join(line + ending for line in lines)).encode(encoding)


# These are believed once they recur within a block, so a block must hold a few lines.
RECURRING = ("turborepo", "compose without a replica number", "compose --timestamps", "stern", "stern --all-namespaces")

WRAPPINGS = {
    "plain": _encoded("utf-8"),
    "crlf": _encoded("utf-8", "\r\n"),
    "bom": _encoded("utf-8", mark="\ufeff"),
    "utf-16": _encoded("utf-16-le", "\r\n", "\ufeff"),
    "utf-16 without a mark": _encoded("utf-16-be"),
    "colours": lambda lines: "".join(f"\x1b[1;31m{line}\x1b[0m\n" for line in lines).encode(),
    "overwrites": lambda lines: "".join(f"10%\r55%\r{line}\n" if line else "\n" for line in lines).encode(),
    "no-break spaces": lambda lines: _encoded("utf-8")(line.replace(" ", "\u00a0") for line in lines),
    "cri": _cri,
    "docker": _docker,
    "gitlab": _gitlab,
    "kubectl --timestamps": _prefixed(f"{NANO} "),
    "kubectl --prefix --timestamps": _prefixed(f"[pod/api-0/app] {NANO} "),
    "tekton": _prefixed("[e2e : run-tests] "),
    "tekton task, coloured": _prefixed("\x1b[92;1m[run-tests]\x1b[0m "),
    "caret colours": lambda lines: "".join(f"^[[1;31m{line}^[[0m\n" for line in lines).encode(),
    "buildkit": _prefixed("#12 3.41 "),
    "turborepo": _prefixed("\x1b[35m@shop/web:e2e: \x1b[0m"),
    "pnpm": _prefixed("packages/web test: "),
    "compose": _prefixed("shop-api-1  | "),
    "compose without a replica number": _prefixed("api  | "),
    "compose --timestamps": _prefixed(f"api | {NANO} "),
    "stern": _prefixed("api-7d9f8c6b5-x2x4z app "),
    "stern --all-namespaces": _prefixed("shop db-0 postgres "),
    "actions, buildkit, turborepo": _prefixed("2026-03-02T10:15:04.1234567Z #12 3.41 web:test: "),
    "actions": _prefixed("2026-03-02T10:15:04.1234567Z "),
    "jenkins": _prefixed("[2026-03-02T10:15:04.123Z] \x1b[8mha:////AAAAbase64==\x1b[0m"),
    "jenkins, with the time of day": _prefixed("10:15:04  "),
    "buildkite": _prefixed("\x1b_bk;t=1772446504123\x07"),
    "travis": _prefixed("travis_time:end:0a1b2c3d:start=1,finish=2,duration=1\r\x1b[0K"),
}

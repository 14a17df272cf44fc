"""Writes the benchmark's inputs. Each takes a scale, so that growth can be measured."""

import hashlib
import io
import random
import re
import sys
import tarfile
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

_ID = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=-)[0-9a-f]{6,8}\b|\b[0-9a-f]{64}\b")
_DATE = re.compile(rb"\d{4}-\d\d-\d\d(?=T)")
_GAP = re.compile(rb'(?<=[}"]) (?=\{"severity_text"|[IWEF]\d{4} \d\d:)')
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def controller_copies(sample: Path, copies: int, one_a_line: bool) -> Iterator[bytes]:
    """The sample over and over, each time on another day and with fresh ids and name suffixes."""
    log = sample.read_bytes().strip()
    log = _GAP.sub(b"\n", log) + b"\n" if one_a_line else log + b" "
    between, ids = _ID.split(log), _ID.findall(log)
    for copy in range(copies):
        fresh = {old: _fresh_id(old, copy) for old in set(ids)}
        text = b"".join([part + fresh[old] for part, old in zip(between, ids, strict=False)]) + between[-1]
        day = (date(2026, 1, 1) + timedelta(copy)).isoformat().encode()
        yield text.replace(_DATE.findall(log[:1000])[0], day)


def _fresh_id(old: bytes, copy: int) -> bytes:
    digits = hashlib.sha256(b"%d %s" % (copy, old)).hexdigest().encode()
    return bytes(kept if kept == ord("-") else digit for kept, digit in zip(old, digits, strict=False))


def build_logs(corpus: Path, copies: int) -> Iterator[bytes]:
    for _ in range(copies):
        with tarfile.open(corpus) as archive:
            for member in archive:
                if member.name.endswith(".log") and (file := archive.extractfile(member)):
                    yield file.read() + b"\n"


def failed_actions_logs(corpus: Path) -> Iterator[bytes]:
    packed = io.BytesIO()
    with tarfile.open(corpus) as archive, tarfile.open(fileobj=packed, mode="w:gz") as failed:
        for member in archive:
            if member.name.endswith("/fail.log"):
                failed.addfile(member, archive.extractfile(member))
    yield packed.getvalue()


def errors_full_of_tokens(count: int) -> Iterator[bytes]:
    """Long lines in which every other word looks like the name of a secret."""
    chance = random.Random(count)
    for number in range(count):
        words = " ".join("token: " + "".join(chance.choices(_SYLLABLES, k=3)) for _ in range(100))
        yield b'{"level":"error","ts":%d,"msg":"sync failed","error":"%s"}\n' % (1772446504 + number, words.encode())


def different_errors(count: int) -> Iterator[bytes]:
    """The errors differ in their words, so no mask can join them."""
    chance = random.Random(count)
    for number in range(count):
        words = " ".join("".join(chance.choices(_SYLLABLES, k=3)) for _ in range(5))
        yield b'{"level":"error","ts":%d,"msg":"sync failed","error":"%s"}\n' % (1772446504 + number, words.encode())


def small_files(count: int) -> Iterator[bytes]:
    """A tar.gz of pod logs of 20 records each, one in ten with an error."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for number in range(count):
            lines = [
                f'{{"level":"info","ts":{1772446504 + step},"msg":"served request","request_id":"{number:x}-{step}"}}\n'
                for step in range(20)
            ]
            if number % 10 == 0:
                lines[-1] = f'{{"level":"error","ts":1772446530,"msg":"cart {number} has no price list"}}\n'
            data = "".join(lines).encode()
            member = tarfile.TarInfo(f"pods/ns-{number % 50}/api-{number}.log")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    yield packed.getvalue()


def write_all(folder: Path, shared: Path) -> None:
    sample, travis = shared / "samples/maas-controller.log", shared / "corpora/travis.tar.xz"
    for scale in (1, 10):
        write(folder / f"lines-{scale}.log", controller_copies(sample, 10 * scale, one_a_line=True))
        write(folder / f"together-{scale}.log", controller_copies(sample, 10 * scale, one_a_line=False))
        write(folder / f"builds-{scale}.log", build_logs(travis, scale))
        write(folder / f"files-{scale}.tar.gz", small_files(5000 * scale))
        write(folder / f"errors-{scale}.log", different_errors(20_000 * scale))
    write(folder / "actions-1.tar.gz", failed_actions_logs(shared / "corpora/steps.tar.xz"))
    write(folder / "files-4.tar.gz", small_files(20_000))
    write(folder / "tokens-1.log", errors_full_of_tokens(1000))
    write(folder / "huge.log", controller_copies(sample, 170, one_a_line=True))


def write(path: Path, parts: Iterator[bytes]) -> Path:
    """Keeps a file that is already there: the inputs never change."""
    if not path.exists():
        unfinished = path.with_name(path.name + ".part")
        with unfinished.open("wb") as file:
            file.writelines(parts)
        unfinished.rename(path)
    return path


if __name__ == "__main__":
    write_all(Path(sys.argv[1]), Path(sys.argv[2]))

import codecs
import gzip
import io
import os
import random
import tarfile
import zipfile

import pytest

from cisift.model.config import Limits
from cisift.model.errors import UsageError
from cisift.read.archive import Source, Walk
from tests.read.archive.packing import COMPRESSIONS, CONTAINERS, PNG, Trickle, Walked, gz, in_parts, log, tar, zipped

FILES = {"a.log": log(3), "empty.log": b"", "pods/é ü.log": log(8000, 1), "deep/" * 40 + "z.log": log(5, 2)}


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_its_files(container):
    walked = Walked(CONTAINERS[container](FILES))
    assert walked.texts == FILES
    assert walked.notes == {}


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_a_compressed_log_is_read_to_its_last_part(compression):
    walked = Walked(in_parts(COMPRESSIONS[compression])(log(100)) + bytes(40))
    assert walked.texts == {"upload": log(100)}
    assert walked.notes == {}


def test_gzip_header_with_a_file_name():
    buffer = io.BytesIO()
    with gzip.GzipFile("build.log", "wb", fileobj=buffer) as file:
        file.write(log(3))
    assert Walked(buffer.getvalue()).texts == {"upload": log(3)}


def test_zstd_skippable_frame():
    skippable = b"\x50\x2a\x4d\x18\x04\0\0\0abcd"
    assert Walked(skippable + COMPRESSIONS["zstd"](log(3))).texts == {"upload": log(3)}


def test_ustar_name_with_a_prefix():
    files = {"p" * 120 + "/a.log": log(1)}
    assert Walked(tar(files, format=tarfile.USTAR_FORMAT)).texts == files


def test_appended_tars_are_all_read():
    assert list(Walked(tar({"a": log(1)}) + tar({"b": log(1)})).texts) == ["a", "b"]


def test_nested_members_are_named_by_the_way_to_them():
    inner = zipped({"job/out.txt": log(2), "old.log.gz": gz(log(3))})
    walked = Walked(gz(tar({"./logs.bin": inner, "./top.log": log(1)})))
    assert walked.texts == {"logs.bin/job/out.txt": log(2), "logs.bin/old.log.gz": log(3), "top.log": log(1)}


def test_a_stored_zip_inside_a_piped_zip_keeps_its_own_descriptors():
    inner = zipped({"a": log(2), "b": log(3)}, zipfile.ZIP_STORED, piped=True)
    walked = Walked(zipped({"in.zip": inner, "c": log(1)}, zipfile.ZIP_STORED, piped=True))
    assert (list(walked.texts), walked.notes) == (["in.zip/a", "in.zip/b", "c"], {})


@pytest.mark.parametrize("pack", [tar, zipped])
def test_duplicate_names_stay_apart(pack):
    walked = Walked(pack([("a.log", b"1\n"), ("a.log", b"2\n"), ("a.log (2)", b"3\n"), ("./a.log", b"4\n")]))
    assert walked.texts == {"a.log": b"1\n", "a.log (2)": b"2\n", "a.log (2) (2)": b"3\n", "a.log (3)": b"4\n"}


def test_names_that_are_not_utf8():
    assert list(Walked(zipped({"cafX\\a.log": b"x\n"}).replace(b"cafX", b"caf\x82")).texts) == ["café/a.log"]
    assert list(Walked(tar({"café.log": b"x\n"}, format=tarfile.GNU_FORMAT, encoding="latin-1")).texts) == ["café.log"]


def test_binaries_litter_and_links_are_noted_but_lose_nothing():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        link = tarfile.TarInfo("latest.log")
        link.type, link.linkname = tarfile.SYMTYPE, "a.log"
        archive.addfile(link)
    skipped = {
        "shot.log": PNG,
        "blob": random.Random(2).randbytes(5000),
        "zeros": bytes(100_000),
        "__MACOSX/._a.log": b"\0\5\x16\7",
        "logs/.DS_Store": b"\0\0\0\1Bud1",
        "Thumbs.db": b"x",
    }
    walked = Walked(tar({"a.png": log(1), **skipped}) + buffer.getvalue())
    assert list(walked.texts) == ["a.png"]
    assert list(walked.notes) == [*skipped, "latest.log"]
    assert walked.lost == {}


@pytest.mark.parametrize(("magic", "name"), [(b"7z\xbc\xaf\x27\x1c", "7z"), (b"Rar!\x1a\x07\x01\0", "RAR")])
def test_an_unsupported_container_is_a_loss(magic, name):
    walked = Walked(tar({"a.log": log(1), "more": magic + bytes(50)}))
    assert walked.lost == {"more": f"not read: {name} files are not supported"}


@pytest.mark.parametrize(
    "text",
    [
        *(log(50).decode().encode(encoding) for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        codecs.BOM_UTF8 + log(50),
        "сборка не удалась\n".encode("cp1251") * 50,
        "ビルドに失敗しました\n".encode("utf-16") * 50,
        log(5) + b"\0\0\0\xff\xfe\x01" + log(5),
        log(5) + bytes(4096) + log(5),
        random.Random(3).randbytes(9000) + log(2000),
        bytes(600_000) + log(5),
        b"".join(b"\1\0\0\0\0\0\0\x2f" + line for line in log(50).splitlines(keepends=True)),
        b"x" * 256 + b"mustard\n",
        b"BZh is how bzip2 starts\n",
    ],
    ids=lambda text: repr(text[:12]),
)
def test_unusual_text_is_text(text):
    walked = Walked(text)
    assert (walked.texts, walked.lost) == ({"upload": text}, {})


@pytest.mark.parametrize(
    ("data", "word"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (gz(b""), "empty"),
        (zipped({}), "empty"),
        (tar({}), "no text"),
        (PNG, "binary"),
        (random.Random(4).randbytes(3000), "binary"),
        (tar({"a.png": PNG, "b.log": b""}), "only binary or empty files"),
        (b"\x1f\x8b\x08\0" + bytes(6) + b"\xff" * 99, "corrupt"),
        (b"PK\3\4" + b"\xff" * 99, "cut short"),
    ],
    ids=range(10),
)
def test_an_upload_with_nothing_to_read_says_so(data, word):
    walked = Walked(data)
    assert word in walked.lost["upload"]
    assert not any(entry.read for entry in walked.coverage)


def test_a_folder_is_read_in_order_and_nothing_in_it_blocks(tmp_path):
    root = tmp_path / "logs"
    (root / "b").mkdir(parents=True)
    (root / ".git").mkdir()
    for name in ("c.log", "b/z.log", "a.log", ".git/HEAD", "../outside.log"):
        (root / name).write_bytes(log(1))
    (root / "b/more.tgz").write_bytes(gz(tar({"x.log": log(1)})))
    os.mkfifo(root / "pipe")
    for name, target in {"b/up": "..", "self": "self", "twin.log": "a.log", "far.log": "../outside.log"}.items():
        (root / name).symlink_to(target)
    walked = Walked(Source.from_path(root))
    assert list(walked.texts) == ["a.log", "b/more.tgz/x.log", "b/z.log", "c.log", "far.log"]
    assert list(walked.notes) == [".git", "b/up", "pipe", "self", "twin.log"]
    assert walked.lost == {}


def test_files_are_named_by_their_base_names(tmp_path, monkeypatch):
    (tmp_path / "a.log.gz").write_bytes(gz(log(1)))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(log(2))))
    walked = Walked(Source.from_path(tmp_path / "a.log.gz"), Source.from_path("-"))
    assert walked.texts == {"a.log.gz": log(1), "stdin": log(2)}


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"gone\.log: No such file"):
        Source.from_path(tmp_path / "gone.log")


def test_the_digest_is_of_all_the_bytes_however_much_is_read():
    data = tar({"a.log": log(9000), "z.png": PNG + bytes(600_000)})
    unread = Walk([Source.from_stream("other name", Trickle(data, 1000))], Limits())
    assert [member.name for member in unread] == ["a.log"]
    assert unread.digest == Walked(data).digest != Walked(data + bytes(512)).digest
    assert Walked(PNG + bytes(600_000) + b"1").digest != Walked(PNG + bytes(600_000) + b"2").digest


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("error", [OSError, EOFError])
def test_a_fault_of_the_source_itself_is_raised(container, error):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell():
                raise error("connection reset")
            return super().read(size)

    data = CONTAINERS[container]({"a.log": log(10) + random.Random(5).randbytes(280_000).hex().encode()})
    with pytest.raises(error, match="connection reset"):
        Walked(Source.from_stream("upload", Failing(data)))

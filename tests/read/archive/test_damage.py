import lzma
import random
import zipfile
import zlib

import pytest
import zstandard

from tests.read.archive.packing import COMPRESSIONS, CONTAINERS, PNG, Walked, flipped, gz, log, tar, zipped

FILES = {"a.log": log(20), "b.log": log(6000, 1), "c.log": log(20, 2)}


# That bzip2 has a single block, and a part of a block cannot be decoded.
@pytest.mark.parametrize("container", [name for name in CONTAINERS if name != "zip bzip2"])
def test_a_truncated_archive_gives_what_comes_before_the_cut(container):
    data = CONTAINERS[container](FILES)
    walked = Walked(data[: len(data) * 3 // 4])
    assert walked.texts["a.log"] == FILES["a.log"]
    assert len(walked.texts["b.log"]) > 90_000
    assert FILES["b.log"].startswith(walked.texts["b.log"])
    assert "cut short" in walked.lost["b.log"]
    assert "cut short" in walked.lost["upload"]


@pytest.mark.parametrize("container", CONTAINERS)
def test_no_cut_goes_unnoticed(container):
    files = {"a.log": log(4), "b.log": log(4, 1)}
    data = CONTAINERS[container](files).rstrip(b"\0")
    for size in range(40, len(data), 1 if len(data) < 1000 else 16):
        walked = Walked(data[:size])
        assert walked.lost or walked.texts == {"upload": data[:size]}, size


def test_a_tar_cut_between_two_entries():
    walked = Walked(gz(tar({"a.log": b"x" * 512, "b.log": b"y"})[:1024]))
    assert walked.texts == {"a.log": b"x" * 512}
    assert "cut short" in walked.lost["upload"]


@pytest.mark.parametrize("first", [True, False])
def test_reading_goes_on_after_a_corrupt_tar_header(first):
    data = tar(FILES)
    damaged = "a.log" if first else "b.log"
    walked = Walked(flipped(data, data.index(damaged.encode())))
    assert walked.texts == {name: text for name, text in FILES.items() if name != damaged}
    assert "header is corrupt" in walked.lost["upload"]


@pytest.mark.parametrize(("compression", "position"), [("gzip", -6), ("zstd", -2)])
def test_a_bad_checksum_loses_no_text(compression, position):
    walked = Walked(flipped(COMPRESSIONS[compression](tar(FILES)), position))
    assert walked.texts == FILES
    assert "checksum" in walked.lost["upload"]


def test_text_before_corrupt_deflate_data_is_kept_and_the_next_gzip_member_too():
    packer = zlib.compressobj(wbits=31)
    damaged = packer.compress(log(100)) + packer.flush(zlib.Z_FULL_FLUSH) + b"\xff" * 50
    walked = Walked(damaged + gz(b"the end\n"))
    assert walked.texts["upload"].startswith(log(99))
    assert walked.texts["upload"].endswith(b"the end\n")
    assert "corrupt" in walked.lost["upload"]


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_data_after_a_compressed_stream_is_a_loss(compression):
    walked = Walked(COMPRESSIONS[compression](log(3)) + b"appended with >>\n")
    assert walked.texts == {"upload": log(3)}
    assert "after the end" in walked.lost["upload"]


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_corrupt_zip_member_costs_only_itself(method, piped):
    data = zipped(FILES, method, piped=piped)
    walked = Walked(flipped(data, len(data) // 2))
    assert list(walked.lost) == ["b.log"]
    assert (walked.texts["a.log"], walked.texts["c.log"]) == (FILES["a.log"], FILES["c.log"])


@pytest.mark.parametrize(
    ("field", "value", "word"), [(6, 1, "encrypted"), (8, 9, "Deflate64"), (0, 0, "header is corrupt")]
)
def test_an_unreadable_zip_member_is_named(field, value, word):
    data = bytearray(zipped(FILES))
    data[data.index(b"b.log") - 30 + field] = value
    walked = Walked(bytes(data))
    assert list(walked.texts) == ["a.log", "c.log"]
    assert word in walked.lost["b.log"]


@pytest.mark.parametrize("piped", [False, True])
def test_a_zip_without_its_directory_gives_every_file(piped):
    data = zipped(FILES, piped=piped)
    walked = Walked(data[: data.index(b"PK\1\2")])
    assert walked.texts == FILES
    assert list(walked.lost) == ["upload"]


def test_damage_in_a_nested_archive_stays_there():
    walked = Walked(tar({"in.tgz": gz(tar(FILES))[:9000], "z.log": log(1)}))
    assert list(walked.lost) == ["in.tgz/b.log", "in.tgz"]
    assert walked.texts["z.log"] == log(1)


def test_stored_limit():
    walked = Walked(tar(FILES), b"next\n", stored_bytes=10_240)
    assert walked.texts == {"a.log": FILES["a.log"], "b.log": FILES["b.log"][: 10_240 - 2048]}
    assert "limit of 10,240 bytes stored" in walked.lost["upload"]
    assert "not read" in walked.lost["upload (2)"]


@pytest.mark.parametrize("container", CONTAINERS)
def test_unpacked_limit(container):
    walked = Walked(CONTAINERS[container](FILES), unpacked_bytes=50_000)
    assert list(walked.texts) == ["a.log", "b.log"]
    least = 10_000 if container == "gzipped zip" else 45_000  # every level counts
    assert least < sum(map(len, walked.texts.values())) <= 50_000
    assert "limits.unpacked_bytes" in walked.lost["upload"]
    assert "limits.unpacked_bytes" in walked.lost["b.log"]


def test_exactly_at_the_limits_is_complete():
    assert Walked(log(9), stored_bytes=len(log(9)), unpacked_bytes=len(log(9))).lost == {}
    assert Walked(tar(FILES), members=3, depth=1).lost == {}


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_a_bomb_that_is_not_text_stops_at_the_limit_too(compression):
    bomb = COMPRESSIONS[compression](bytes(1 << 22)) * 5000
    walked = Walked(tar({"a.log": log(1), "bomb": bomb, "z.log": log(1)}), unpacked_bytes=1 << 23)
    assert list(walked.texts) == ["a.log"]
    assert "limit of 8 MiB unpacked" in walked.lost["bomb"]


def test_member_limit_counts_nested_members():
    walked = Walked(tar({"in.zip": zipped(FILES), "z.log": log(1)}), members=3)
    assert list(walked.texts) == ["in.zip/a.log", "in.zip/b.log"]
    assert "limit of 3 members" in walked.lost["upload"]


def test_depth_limit():
    data = log(1)
    for level in range(5, 0, -1):
        data = gz(tar({"in": data, f"{level}.log": log(1)}))
    walked = Walked(data)
    assert list(walked.texts) == ["in/in/in/4.log", "in/in/3.log", "in/2.log", "1.log"]
    assert walked.lost == {"in/in/in/in": "not read: nested deeper than the limit of 4 (limits.depth)"}


@pytest.mark.parametrize(("layers", "is_read"), [(4, True), (5, False), (50, False)])
def test_layers_of_compression_count_as_depth(layers, is_read):
    data = log(1)
    for _ in range(layers):
        data = gz(data)
    walked = Walked(data)
    assert walked.texts == ({"upload": log(1)} if is_read else {})
    assert ("limits.depth" in walked.lost.get("upload", "")) != is_read


def test_deadline_stops_inside_a_member():
    clock = iter(range(1000))
    walked = Walked(gz(tar({"a.log": log(1) * 100_000, "b.log": log(1)})), out_of_time=lambda: next(clock) > 8)
    assert list(walked.texts) == ["a.log"]
    assert 0 < len(walked.texts["a.log"]) < 2_000_000
    assert "deadline" in walked.lost["a.log"]
    assert "deadline" in walked.lost["upload"]


def test_a_window_too_large_for_memory_is_refused():
    parameters = zstandard.ZstdCompressionParameters(window_log=30, hash_log=10, chain_log=10, strategy=1)
    packer = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    wide_xz = lzma.compress(log(1), filters=[{"id": lzma.FILTER_LZMA2, "dict_size": 96 << 20, "mf": lzma.MF_HC3}])
    walked = Walked(tar({"a.zst": packer.compress(log(1)) + packer.flush(), "b.xz": wide_xz, "c.log": log(1)}))
    assert list(walked.texts) == ["c.log"]
    assert ["limit on memory" in note for note in walked.lost.values()] == [True, True]


def test_a_huge_pax_header_is_passed_over_and_a_huge_name_shortened():
    walked = Walked(tar({"n" * 500_000 + ".log": log(1)}, pax_headers={"comment": "c" * 3_000_000}))
    [(name, text)] = walked.texts.items()
    assert (len(name) < 1100, name[-5:], text, walked.lost) == (True, "n.log", log(1), {})


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(("field", "word"), [(8, "encrypted"), (16, "checksum")])
def test_a_zip_directory_that_contradicts_a_header_is_a_fault(field, word, piped):
    data = bytearray(zipped(FILES, piped=piped))
    data[data.rindex(b"b.log") - 46 + field] ^= 1
    walked = Walked(bytes(data))
    (note,) = walked.lost.values()
    assert word in note
    assert "b.log" in note
    assert walked.texts == FILES


@pytest.mark.parametrize("zip64", [False, True])
@pytest.mark.parametrize("position", [0, 2, 4, 8, 26, 27, 28])  # signature, version, method, and the two lengths
def test_one_bad_header_in_a_piped_zip_costs_only_its_own_file(position, zip64):
    files = {f"{name}.log": log(40, seed) for seed, name in enumerate("abcd")}
    data = bytearray(zipped(files, piped=True, zip64=zip64))
    data[data.index(b"b.log") - 30 + position] ^= 0x84
    walked = Walked(bytes(data))
    assert {name: walked.texts.get(name) for name in ("a.log", "c.log", "d.log")} == {
        name: text for name, text in files.items() if name != "b.log"
    }
    assert walked.lost


@pytest.mark.parametrize(
    "stub", [b"MZ\x90\0" + bytes(90_000), b"#!/bin/sh\nunzip $0\nexit\n", b"\x7fELF" + PNG, PNG[8:]]
)
def test_a_self_extracting_zip_is_not_passed_over_in_silence(stub):
    walked = Walked(tar({"a.log": log(3), "logs.exe": stub + zipped({"b.log": log(40)}), "tool": stub + b"PK\3\4"}))
    assert [(entry.name, "self-extracting" in entry.note) for entry in walked.coverage if not entry.complete] == [
        ("logs.exe", True)
    ]


@pytest.mark.parametrize(
    ("data", "complete"),
    [
        (log(9000) + gz(log(40)), False),
        (log(400) + gz(log(40)) + log(400), True),
        (log(400).decode().encode("utf-16") + log(40), False),
        (log(400) + "Größe überschritten\n".encode("cp1252") * 400, True),
        (("Ошибка: нет места\n" * 400).encode("utf-16"), True),
        (log(400) + b"got \x01\x02\xff\xfe\x03\n" + log(3), True),
    ],
    ids=["compressed end", "binary middle", "another encoding", "code page", "Cyrillic", "a few bytes"],
)
def test_text_that_turns_to_garbage_says_so(data, complete):
    (entry,) = Walked(data).coverage
    assert (entry.read, entry.complete, "garbage" in (entry.note or "")) == (True, complete, not complete)


@pytest.mark.parametrize(
    ("data", "has_note"), [(log(400) + bytes(5000), True), (log(400) + bytes(5000) + log(3), False)]
)
def test_text_that_ends_in_zero_bytes_says_so(data, has_note):
    (entry,) = Walked(data).coverage
    assert (entry.complete, "zero bytes" in (entry.note or "")) == (True, has_note)


@pytest.mark.parametrize("zip64", [False, True])
@pytest.mark.parametrize("field", [26, 28], ids=["name", "extra"])
@pytest.mark.parametrize("change", [-3, 40, 60_000])
def test_a_wrong_length_in_a_piped_stored_zip_loses_no_file_in_silence(change, field, zip64):
    data = bytearray(zipped(FILES, zipfile.ZIP_STORED, piped=True, zip64=zip64))
    at = data.index(b"PK\3\4", 4) + field
    data[at : at + 2] = ((int.from_bytes(data[at : at + 2], "little") + change) % 65536).to_bytes(2, "little")
    walked = Walked(bytes(data))
    assert walked.lost
    if walked.texts.get("c.log") != FILES["c.log"]:
        assert change < 0
        assert "later files may be missing" in " ".join(walked.lost.values())


def test_a_few_lines_before_much_garbage_are_read_and_the_loss_is_noted():
    lines = b"the build has started\n" * 6
    walked = Walked(tar({"a.log": log(20), "b.log": lines + random.Random(1).randbytes(9000)}))
    assert walked.texts["b.log"].startswith(lines)
    assert "turns to garbage" in walked.lost["b.log"]

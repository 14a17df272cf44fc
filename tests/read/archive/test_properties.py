from hypothesis import given, seed, settings
from hypothesis import strategies as st

from cisift.read.archive import Source
from tests.read.archive.packing import CONTAINERS, Trickle, Walked, gz, log, zipped

SEEDED = settings(max_examples=250, deadline=None, database=None)
FILES = {"a.log": log(30), "in.zip": zipped({"b.log.gz": gz(log(9, 1))}), "c.log": log(30, 2)}
PACKED = {name: pack(FILES) for name, pack in CONTAINERS.items()}
TEXTS = [log(30), log(9, 1), log(30, 2)]

names = st.text("abcé. -_", min_size=1, max_size=120).map(lambda name: f"x{name}")
texts = st.lists(st.sampled_from([b"PK", b"ustar", b"\n", b"error ", "é".encode(), log(40)])).map(b"".join)
edits = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=9)), min_size=1, max_size=4)


def edited(data, changes):
    for place, removed, added in changes:
        at = int(place * len(data.rstrip(b"\0")))
        data = data[:at] + added + data[at + removed :]
    return data


@seed(1)
@SEEDED
@given(st.dictionaries(names, texts, max_size=4), st.sampled_from(list(CONTAINERS)), st.integers(1, 5000))
def test_files_come_out_the_same_from_any_container_at_any_read_size(files, container, read_size):
    files = {"first": log(1), **files}
    data = CONTAINERS[container](files)
    walked = Walked(Source.from_stream("upload", Trickle(data, read_size)))
    assert (walked.texts, walked.notes) == (files, {})
    assert walked.digest == Walked(data).digest


@seed(2)
@SEEDED
@given(st.sampled_from(list(PACKED.values())), st.integers(0, 600), st.binary(max_size=600))
def test_arbitrary_bytes_after_any_start_are_accounted_for(packed, kept, rest):
    walked = Walked(packed[:kept] + rest)
    assert walked.texts or walked.lost
    assert all(entry.note for entry in walked.coverage if not entry.complete or not entry.read)


@seed(3)
@settings(SEEDED, max_examples=800)
@given(st.sampled_from([name for name in PACKED if name not in ("tar", "gnu tar")]), edits)
def test_a_changed_archive_with_checksums_is_read_right_or_called_incomplete(container, changes):
    data = edited(PACKED[container], changes)
    walked = Walked(data)
    no_longer_an_archive = list(walked.texts) == ["upload"]
    assert walked.lost or no_longer_an_archive or list(walked.texts.values()) == TEXTS


@seed(4)
@SEEDED
@given(st.sampled_from(["tar", "gnu tar"]), edits, st.integers(1, 700))
def test_a_changed_tar_gives_the_same_at_any_read_size(container, changes, read_size):
    data = edited(PACKED[container], changes)
    whole, trickled = Walked(data), Walked(Source.from_stream("upload", Trickle(data, read_size)))
    assert (whole.texts, whole.coverage) == (trickled.texts, trickled.coverage)

"""Which upload belongs to which run. Whatever order the pointers come in, the newest version of each key wins."""

from dataclasses import dataclass, field, replace

from cisift.pipeline import clock, storage
from cisift.pipeline.documents import Documents
from cisift.pipeline.pointers import ResultPointer, RunRef

MAX_ARCHIVES = 300  # of one run; each new one has them all read again

_MAX_FORMER_RUNS = 100


@dataclass(frozen=True, slots=True)
class Archive:
    """What one key holds for one run."""

    result: str | None  # None: no longer anything. The entry stays, to turn away a late worker with an older version
    read_at: int
    uploaded_at: str


@dataclass(frozen=True, slots=True)
class Placement:
    """The newest known version of a key."""

    run: RunRef
    archive: Archive
    digest: str
    former_runs: tuple[RunRef, ...] = ()  # those that may still count an older version


@dataclass(frozen=True, slots=True)
class RunArchives:
    revision: int = 0  # rises whenever the run has to be reported anew
    by_upload: dict[str, Archive] = field(default_factory=dict)
    overflowed: bool = False

    def current(self) -> list[tuple[str, str]]:
        """The upload time and the result of each archive, the earliest first."""
        return sorted((each.uploaded_at, each.result) for each in self.by_upload.values() if each.result)


class ArchiveIndex:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    def find(self, upload: str) -> Placement | None:
        return self._documents.read(storage.upload_item(upload), Placement).value

    def place(self, pointer: ResultPointer, run: RunRef, digest: str) -> Placement:
        offered = Placement(run, Archive(pointer.result, pointer.read_at, pointer.uploaded_at), digest)
        key = storage.upload_item(pointer.upload)
        return self._documents.update(key, Placement, lambda known: _newer(known, offered, backfill=pointer.quiet))

    def enter(self, run: RunRef, upload: str, archive: Archive) -> RunArchives:
        key = storage.archives_item(run.job, run.id, run.attempt)
        return self._documents.update(key, RunArchives, lambda known: _with(known or RunArchives(), upload, archive))

    def forget_former_runs(self, upload: str, settled: Placement) -> None:
        """Once they have let go of it. A version that came meanwhile keeps the list, and settles it in its turn."""
        cleared = replace(settled, former_runs=())
        key = storage.upload_item(upload)
        self._documents.update(key, Placement, lambda known: known if known and known != settled else cleared)


def _newer(known: Placement | None, offered: Placement, *, backfill: bool) -> Placement:
    if known is None:
        return offered
    newest = offered if offered.archive.read_at > known.archive.read_at else known
    archive = newest.archive
    if known.digest == offered.digest:
        # The same bytes again do not make a run newer. A backfill knows the time only to the second.
        times = [known.archive.uploaded_at] if backfill else [known.archive.uploaded_at, offered.archive.uploaded_at]
        archive = replace(archive, uploaded_at=min(times))
    former = tuple(run for run in dict.fromkeys((*known.former_runs, known.run)) if run != newest.run)
    return Placement(newest.run, archive, newest.digest, former[-_MAX_FORMER_RUNS:])


def _with(known: RunArchives, upload: str, archive: Archive) -> RunArchives:
    if held := known.by_upload.get(upload):
        is_news = archive.read_at > held.read_at or (
            archive.read_at == held.read_at and archive.uploaded_at < held.uploaded_at
        )
        changed = replace(known, by_upload=known.by_upload | {upload: archive}) if is_news else known
    elif len(known.by_upload) < MAX_ARCHIVES:
        changed = replace(known, by_upload=known.by_upload | {upload: archive})
    else:
        changed = replace(known, overflowed=known.overflowed or archive.result is not None)
    if (changed.current(), changed.overflowed) == (known.current(), known.overflowed):
        return changed
    # Taken from the clock, so that it also rises past a report that has outlived this item.
    return replace(changed, revision=max(known.revision + 1, clock.microseconds()))

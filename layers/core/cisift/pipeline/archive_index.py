"""Which upload belongs to which run. Whatever order the pointers come in, the newest version of each key wins."""

from dataclasses import dataclass, field, replace
from functools import partial

from cisift.model.codec import from_json
from cisift.model.history import identify
from cisift.model.result import Result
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
    part: str | None = None  # its name within the run
    parts: int | None = None  # how many archives it says that the run has


@dataclass(frozen=True, slots=True)
class EarlierAttempt:
    """The named parts of the attempt before, as of one of its revisions."""

    attempt: int = 0
    revision: int = 0
    parts: int | None = None
    results: tuple[tuple[str, str], ...] = ()  # each part's name and result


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
    earlier: EarlierAttempt = EarlierAttempt()

    def current(self) -> list[tuple[str, str]]:
        """The upload time and the result of each archive, the earliest first."""
        return sorted((each.uploaded_at, each.result) for each in self.by_upload.values() if each.result)

    def parts(self) -> int | None:
        return max((each.parts for each in self._own() if each.parts), default=self.earlier.parts)

    def not_sent_again(self) -> list[tuple[str, str]]:
        """The name and result of each part that only the attempt before has. Those that passed count here too."""
        sent = {each.part or each.result for each in self._own()}
        left = [(name, result) for name, result in self.earlier.results if name not in sent]
        # More names than parts: the attempts name them differently, and a failed part could pass for replaced.
        is_comparable = len(sent | {name for name, _ in left}) <= min(self.parts() or 0, MAX_ARCHIVES)
        return left if is_comparable else []

    def as_earlier(self, attempt: int) -> EarlierAttempt:
        own = [(each.part, each.result) for each in self._own() if each.part and each.result and self.parts()]
        return EarlierAttempt(attempt, self.revision, self.parts(), tuple(sorted([*own, *self.not_sent_again()])))

    def _own(self) -> list[Archive]:
        return [each for each in self.by_upload.values() if each.result]


class ArchiveIndex:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    def find(self, upload: str) -> Placement | None:
        return self._documents.read(storage.upload_item(upload), Placement).value

    def of_run(self, run: RunRef) -> RunArchives:
        key = storage.archives_item(run.job, run.id, run.attempt)
        return self._documents.read(key, RunArchives).value or RunArchives()

    def place(self, pointer: ResultPointer, result: Result) -> Placement:
        archive = Archive(pointer.result, pointer.read_at, pointer.uploaded_at, pointer.part, result.facts.parts)
        offered = Placement(RunRef(*identify(result)), archive, result.digest)
        key = storage.upload_item(pointer.upload)
        return self._documents.update(key, Placement, lambda known: _newer(known, offered, backfill=pointer.quiet))

    def enter(self, run: RunRef, upload: str, archive: Archive) -> dict[RunRef, RunArchives]:
        """Returns the run and its later attempts, which may inherit the archive."""
        key = storage.archives_item(run.job, run.id, run.attempt)
        self._documents.update(key, RunArchives, lambda known: _with(known or RunArchives(), upload, archive))
        # Read after the write, so that of two attempts that arrive together at least one sees the other.
        items = self._documents.descending(*storage.attempts_prefix(run.job, run.id))
        affected = {}
        earlier: EarlierAttempt | None = None
        for attempt, item in sorted((int(item.key.sort.rpartition("#")[2]), item) for item in items):
            archives = from_json(RunArchives, item.data)
            if earlier and earlier != archives.earlier:
                archives = self._documents.update(item.key, RunArchives, partial(_following, earlier))
            if attempt >= run.attempt:
                affected[replace(run, attempt=attempt)] = archives
            earlier = archives.as_earlier(attempt)
        return affected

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
    return _revised(known, changed)


def _following(earlier: EarlierAttempt, known: RunArchives | None) -> RunArchives:
    known = known or RunArchives()
    is_news = (earlier.attempt, earlier.revision) > (known.earlier.attempt, known.earlier.revision)
    return _revised(known, replace(known, earlier=earlier)) if is_news else known


def _revised(known: RunArchives, changed: RunArchives) -> RunArchives:
    before, after = (
        (each.current(), each.not_sent_again(), each.parts(), each.overflowed) for each in (known, changed)
    )
    if before == after:
        return changed
    # Taken from the clock, so that it also rises past a report that has outlived this item.
    return replace(changed, revision=max(known.revision + 1, clock.microseconds()))

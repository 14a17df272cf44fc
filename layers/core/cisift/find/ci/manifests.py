"""Decides which `cisift.json` counts: the one at the top of the upload, or of its single top folder."""

from cisift.find.ci.documents import read_start
from cisift.model.result import MemberCoverage
from cisift.model.run import RunFacts, first_known
from cisift.read.archive import Container, Member
from cisift.read.archive.member import add_note
from cisift.read.facts import Manifest, read_manifest

_MISPLACED = "not used: a manifest counts only at the top of the upload, or of its single top folder"
_USED = "the run's manifest"
_MOST = 100


class Manifests:
    def __init__(self) -> None:
        self._pending: list[tuple[Manifest, MemberCoverage, Container | None]] = []
        self._facts = RunFacts()

    def add(self, member: Member) -> str:
        """Returns a note for the member, which `settle` may still change."""
        in_folder = len(member.path) == 2
        if member.container.prefix or len(member.path) > 2 or (in_folder and len(member.container.tops) > 1):
            return _MISPLACED
        if len(self._pending) >= _MOST:
            return "not used: there are too many manifests"
        manifest = read_manifest(read_start(member))
        # Whether the folder is the only one is not known until the archive ends.
        self._pending.append((manifest, member.coverage, member.container if in_folder else None))
        return manifest.note or _USED

    def settle(self) -> RunFacts:
        for manifest, coverage, container in self._pending:
            if container and len(container.tops) > 1:
                coverage.note = _MISPLACED
                continue
            add_note(coverage, manifest.note or _USED, lost=manifest.broken)
            self._facts = first_known(self._facts, manifest.facts)
        self._pending.clear()
        return self._facts

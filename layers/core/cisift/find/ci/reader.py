"""Gathers, over one upload, what its files say of the run."""

from dataclasses import fields, replace
from typing import Any

from cisift.find.ci import actions, must_gather, prow, tekton
from cisift.find.ci.console import Identity, worst
from cisift.find.ci.documents import read_json
from cisift.find.ci.log import Log
from cisift.find.ci.manifests import Manifests
from cisift.model.run import RunFacts, first_known
from cisift.read.archive import Member
from cisift.read.archive.member import add_note
from cisift.read.facts import MANIFEST_NAME, read_fields
from cisift.read.text import Block

_DOCUMENTS = (*prow.FILES, "pipelinerun", "folder")


class MemberReader:
    """Unless `skip` says why not, feed it the member's blocks and close it."""

    def __init__(self, run: "RunReader", member: Member, skip: str | None) -> None:
        self.skip = skip
        self.system: str | None = None
        self._run = run
        self._member = member
        self._pod = must_gather.pod_log(member)
        # A pod may be some other build's agent: what it says of an outcome is not about this run.
        is_build_log = member.path[-1].endswith(prow.BUILD_LOG)
        self._log = Log(may_be_console=self._pod is None, presumed=prow.ProwConsole if is_build_log else None)

    def feed(self, block: Block) -> None:
        self._log.feed(block)

    def close(self) -> None:
        run, member, log = self._run, self._member, self._log
        tail = log.tail()
        run.download.measure(member.name, log.size, tail)
        if self._pod:
            run.pod_logs.add(member.name, self._pod, log.size, log.head, tail)
        if concluded := log.conclude(tail):
            console, ending = concluded
            self.system = console.name
            if ending.cut_off:
                add_note(member.coverage, ending.cut_off)
            facts = _facts({**console.identity(log.head), "outcome": ending.outcome})
            # Steps of a Prow job have build logs of their own, and some may fail without failing it.
            run.consoles[member.name] = facts, len(member.path) if console.name == "prow" else None


class RunReader:
    def __init__(self) -> None:
        self.download = actions.Download()
        self.pod_logs = must_gather.PodLogs()
        self.consoles: dict[str, tuple[RunFacts, int | None]] = {}
        self._manifests = Manifests()
        self._documents: dict[str, list[RunFacts]] = {}  # those nearest the top, by kind
        self._document_depth = 1 << 30
        self._repeats: dict[str, str] = {}

    def open(self, member: Member) -> MemberReader:
        return MemberReader(self, member, self._reason_to_skip(member))

    def superseded(self) -> dict[str, str]:
        """Members that were read, but have turned out to repeat another; each with a note."""
        self._manifests.settle()
        repeats = {name: f"repeats {other}" for name, other in self._repeats.items() if other in self.consoles}
        return self.download.superseded() | self.pod_logs.superseded() | repeats

    @property
    def manifest(self) -> RunFacts:
        return self._manifests.settle()

    @property
    def ci_facts(self) -> RunFacts:
        """A CI system's files are believed before its logs."""
        silent = self.download.superseded().keys()
        earlier_steps = self.download.earlier_steps()
        depths = [depth for _, depth in self.consoles.values() if depth is not None]
        top = min(depths, default=0)
        consoles = [
            replace(facts, outcome=None) if name in earlier_steps or (depth or 0) > top else facts
            for name, (facts, depth) in self.consoles.items()
            if name not in silent
        ]
        is_of_a_step = depths and self._document_depth > top
        documents = [] if is_of_a_step else [_agreed(self._documents.get(kind, [])) for kind in _DOCUMENTS]
        return first_known(*documents, _agreed(consoles))

    def _reason_to_skip(self, member: Member) -> str | None:
        file = member.path[-1].lower()
        if file == MANIFEST_NAME:
            return self._manifests.add(member)
        if prow.is_metadata(member):
            return self._read_document(member, file, "Prow's record of the run")
        if tekton.is_pipeline_run(member):
            return self._read_document(member, "pipelinerun", "Tekton's record of the run")
        if original := prow.repeated_log(member):
            if original in self.consoles:
                return f"repeats {original}"
            self._repeats[member.name] = original
        return must_gather.repeated_events(member) or self.download.add(member)

    def _read_document(self, member: Member, kind: str, note: str) -> str:
        document = read_json(member)
        if document is None:
            member.coverage.complete = False
            return "not used: it is not valid JSON, or larger than the limit of 1 MiB"
        depth = len(member.path) + member.container.prefix.count("/")
        if depth < self._document_depth:
            self._documents, self._document_depth = {}, depth
        if depth == self._document_depth:
            identity = (
                tekton.pipeline_run_identity(document) if kind == "pipelinerun" else prow.identity(kind, document)
            )
            self._documents.setdefault(kind, []).append(_facts(identity))
            self._documents.setdefault("folder", []).append(_facts(prow.folder_identity(member.path)))
        return note


def _facts(identity: Identity) -> RunFacts:
    return read_fields(identity, "ci")[0]


def _agreed(sources: list[RunFacts]) -> RunFacts:
    """Several jobs make one run: it has their worst outcome, and the facts on which they do not differ."""
    agreed: dict[str, Any] = {}
    for fact in fields(RunFacts):
        stated = {getattr(source, fact.name) for source in sources} - {None}
        if len(stated) == 1:
            agreed[fact.name] = stated.pop()
    outcome = worst(source.outcome for source in sources)
    return replace(RunFacts(**agreed), outcome=outcome, outcome_source="ci" if outcome else None)

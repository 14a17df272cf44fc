"""Gathers, over one upload, what its files say of the run."""

import re
from dataclasses import fields, replace
from datetime import datetime, timedelta
from typing import Any

from cisift.find.ci import must_gather, pipeline_run, prow_files
from cisift.find.ci.actions_zip import Download
from cisift.find.ci.documents import Identity, read_json
from cisift.find.ci.job import Job, worst
from cisift.find.ci.manifests import Manifests
from cisift.find.ci.system import marker_search, presumed_system, systems
from cisift.model.run import RunFacts, first_known
from cisift.read.archive import Member
from cisift.read.archive.member import add_note
from cisift.read.facts import MANIFEST_NAME, read_fields
from cisift.read.text import Block

_DOCUMENTS = (*prow_files.FILES, "pipelinerun", "folder")
_END_BYTES = 1 << 19  # kept of each end of a log; a checkout comes after the set-up of containers and caches


class MemberReader:
    """Feed it the member's blocks and close it."""

    def __init__(self, run: "RunReader", member: Member) -> None:
        self.job = Job()
        self.system: str | None = None
        self.timed_out = False
        self._run = run
        self._member = member
        self._pod = must_gather.pod_log(member)
        self._size = 0
        self._head = self._tail = b""
        self._framing: frozenset[str] = frozenset()

    def feed(self, block: Block, has_output: bool = True) -> None:
        self.job.feed(block, has_output)
        self._head += block.text[: max(0, _END_BYTES - self._size)]
        self._size += len(block.text)
        self._framing = block.framing
        if self._pod:
            self._tail = (self._tail + block.text)[-_END_BYTES:]

    def close(self) -> None:
        run, member, job = self._run, self._member, self.job
        job.finish(is_one_whole_step=run.download.holds_one_step(member.name))
        run.download.was_read(member.name, self._size, job.steps.all)
        if self._pod:  # it may be some other build's agent: what it says of an outcome is not about this run
            run.pod_logs.add(member.name, self._pod, self._size, self._head, self._tail)
            return
        self.system, self.timed_out = job.system or presumed_system(member.name, self._framing), job.timed_out
        if job.cut_off:
            add_note(member.coverage, job.cut_off)
        if self.system:
            stated = systems()[self.system].read_facts(b"\n" + self._head)
            # Not the end's time: that would move the run in its job's history, which goes by the upload's.
            told = {"outcome": job.outcome, "started_at": job.started}
            facts = _facts({**stated, **_named_by_ref(stated.get("ref")), **told})
            # Steps of a Prow job have build logs of their own, and some may fail without failing it.
            run.consoles[member.name] = facts, len(member.path) if self.system == "prow" else None


class RunReader:
    def __init__(self) -> None:
        self.download = Download()
        self.pod_logs = must_gather.PodLogs()
        self.consoles: dict[str, tuple[RunFacts, int | None]] = {}
        self._manifests = Manifests()
        self._documents: dict[str, list[RunFacts]] = {}  # those nearest the top, by kind
        self._document_depth = 1 << 30
        self._repeats: dict[str, str] = {}

    def open(self, member: Member) -> MemberReader:
        """For a log that there is no `reason_to_skip`."""
        return MemberReader(self, member)

    def may_learn_from(self, member: Member, block: Block) -> bool:
        """False if opening a member of this one block would change nothing."""
        return bool(
            marker_search(None).possible.is_in(block.text)
            or presumed_system(member.name, block.framing)
            or self.download.holds(member.name)
            or must_gather.pod_log(member)
        )

    def superseded(self) -> dict[str, str]:
        """Members that were read, but have turned out to repeat another; each with a note."""
        self._manifests.settle()
        repeats = {name: f"repeats {other}" for name, other in self._repeats.items() if other in self.consoles}
        return self.download.superseded() | self.pod_logs.superseded() | repeats

    @property
    def manifest(self) -> RunFacts:
        return self._manifests.settle()

    def facts(self, uploaded: RunFacts) -> RunFacts:
        """What the manifest, the upload and the CI system say, in that order."""
        stated, logged = first_known(self.manifest, uploaded), self.ci_facts
        if stated.finished_at and logged.started_at:
            length = datetime.fromisoformat(stated.finished_at) - datetime.fromisoformat(logged.started_at)
            if not timedelta(0) <= length <= timedelta(days=1):  # a rerun brings the logs of earlier attempts
                logged = replace(logged, started_at=None)
        return first_known(stated, logged)

    @property
    def ci_facts(self) -> RunFacts:
        """A CI system's files are believed before its logs."""
        silent = self.download.superseded().keys()
        depths = [depth for _, depth in self.consoles.values() if depth is not None]
        top = min(depths, default=0)
        consoles = [
            replace(facts, outcome=None) if (depth or 0) > top else facts
            for name, (facts, depth) in self.consoles.items()
            if name not in silent
        ]
        is_of_a_step = depths and self._document_depth > top
        documents = [] if is_of_a_step else [_agreed(self._documents.get(kind, [])) for kind in _DOCUMENTS]
        return first_known(*documents, _agreed(consoles))

    def reason_to_skip(self, member: Member) -> str | None:
        """Call it for every member. It reads those that are a CI system's own documents."""
        file = member.path[-1].lower()
        if file == MANIFEST_NAME:
            return self._manifests.add(member)
        if file.endswith(".json") and prow_files.is_metadata(member):
            return self._read_document(member, file, "Prow's record of the run")
        if file.endswith(".json") and pipeline_run.is_pipeline_run(member):
            return self._read_document(member, "pipelinerun", "Tekton's record of the run")
        if original := prow_files.repeated_log(member):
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
            identity = pipeline_run.identity(document) if kind == "pipelinerun" else prow_files.identity(kind, document)
            self._documents.setdefault(kind, []).append(_facts(identity))
            self._documents.setdefault("folder", []).append(_facts(prow_files.folder_identity(member.path)))
        return note


def _facts(identity: Identity) -> RunFacts:
    return read_fields(identity, "ci")[0]


def _named_by_ref(ref: str | None) -> Identity:
    if not ref or ref.startswith("refs/tags/"):
        return {}
    # refs/pull/12/merge, origin/pr/12/head, refs/merge-requests/12/train, PR-12
    if number := re.search(r"(?:\A|/)(?:(?:pull|pr|merge-requests)/(\d+)/(?:merge|head|train)|[PM]R-(\d+))\Z", ref):
        return {"pull_request": number[1] or number[2]}
    return {"branch": re.sub(r"\A(?:refs/remotes/[^/]+/|refs/heads/|origin/)", "", ref)}


def _agreed(sources: list[RunFacts]) -> RunFacts:
    """Several jobs make one run: it has their worst outcome, and the facts on which they do not differ."""
    agreed: dict[str, Any] = {}
    for fact in fields(RunFacts):
        stated = {getattr(source, fact.name) for source in sources} - {None}
        if len(stated) == 1:
            agreed[fact.name] = stated.pop()
    agreed["started_at"] = min((source.started_at for source in sources if source.started_at), default=None)
    outcome = worst(source.outcome for source in sources)
    return replace(RunFacts(**agreed), outcome=outcome, outcome_source="ci" if outcome else None)

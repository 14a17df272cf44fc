"""Links failed tests to the errors and stalls that name their objects or, more weakly, overlap their time.

The waits on an object are linked to its rewrites too.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cisift.find.services.names import mask_names
from cisift.judge.report.entry import Entry
from cisift.match.masks import mask
from cisift.match.regex import regex
from cisift.model.report import Finding, Tie
from cisift.model.result import Candidate, Period

_MAX_TIES = 10
_MAX_TIME_TIES = 2
_TESTS_TIED_BY_TIME = 20
_SHARE_DURING_TEST = 0.25  # an error that goes on all the time overlaps every test
_SHORTEST_ZONE_STEP = 3600
_MOST_FINDINGS_IN_OWN_NAMESPACE = 3
_TEXT_PER_TEST = 20_000
_TEXT_PER_MESSAGE = 1000

_WORD = regex(r"[\w./-]+")
_QUOTED = regex(r"""["'`]([\w.-]{4,253})\\?["'`]""")
_OBJECT = regex(r"(?:[a-z][a-z0-9-]{0,62}/)?[a-z][a-z0-9]{0,62}(?:-[a-z0-9]{1,62}){1,20}")
_SHORTEST_NAME = 5
_FEW_NAMES = 50
# Names that many unrelated things have. They tie only together with their namespace.
_GENERIC = regex(
    "default|cluster|system|main|master|local(host)?|(e2e-)?tests?(-e2e)?|kube-system|kubernetes|name|status|ready"
    "|error|failed|true|false|none|null|data|config|server|client|service|controller(-manager)?|manager|instance"
    "|example|sample|https?|(utf|iso|sha|windows)(-[0-9]+)+|x86-64|amd64|arm64|python3"
)


def tie_by_object(entries: Sequence[Entry], as_found: Sequence[Candidate]) -> None:
    """Tests are read `as_found`: the console lines since added to their evidence may be about other tests."""
    tests = [entry for entry in entries if entry.is_failed_test]
    if not tests:
        return
    objects = _Objects([entry for entry in entries if entry.can_be_tied])
    if not objects.by_name:
        return
    originals = {candidate.fingerprint: candidate for candidate in as_found}
    for test in tests:
        for other, subject in objects.named_in(originals[test.finding.fingerprint]):
            _link(test, other, Tie(other.finding.fingerprint, "object", subject))


def tie_waits_to_rewrites(entries: Sequence[Entry]) -> None:
    stalls = [entry for entry in entries if entry.finding.kind == "stall"]
    for rewrites in (entry for entry in stalls if entry.finding.writers):
        for wait in (entry for entry in stalls if not entry.finding.writers):
            if subject := _waited_for_while_rewritten(wait.finding, rewrites.finding):
                _link(rewrites, wait, Tie(wait.finding.fingerprint, "rewrites", subject))


def _waited_for_while_rewritten(wait: Finding, rewrites: Finding) -> str | None:
    target = rewrites.subjects[0]
    namespace, _, name = target.rpartition("/")
    paths = (f"/{target}", f"/{rewrites.title.partition(' ')[0]}/{name}".lower())  # or by its kind: Deployment/web
    words = _WORD.findall(wait.title)
    logged = {*words, *(word for piece in wait.evidence for word in _WORD.findall(piece.text))}
    is_named = name in words or {namespace, name} <= logged or any(f"/{w}".lower().endswith(paths) for w in logged)
    for period in wait.periods:
        # The evidence is of the longest wait, so it says nothing about the others.
        is_for_it = period.subject in (target, name) or (is_named and period.subject in (None, *wait.subjects[:1]))
        if is_for_it and any(period.start <= each.end and each.start <= period.end for each in rewrites.periods):
            return target
    return None


def tie_by_time(entries: Sequence[Entry]) -> None:
    """Call once folding is settled: overlap alone is no reason to show noise."""
    logged = [period for entry in entries if entry.finding.kind != "test" for period in entry.finding.periods]
    if not logged:
        return
    # If the logs span less than the smallest usual difference between zones, only one offset can make them overlap.
    offset_is_evident = max(p.end for p in logged) - min(p.start for p in logged) < _SHORTEST_ZONE_STEP
    others = [e for e in entries if e.can_be_tied and not e.finding.folded and e.finding.status != "usual"]
    tests = [entry for entry in entries if entry.is_failed_test and not entry.finding.folded]
    for test in tests[:_TESTS_TIED_BY_TIME]:
        untied = [other for other in others if other.finding.fingerprint not in test.finding.related]
        overlaps = [(_overlap(other, test.finding.periods, offset_is_evident), other) for other in untied]
        overlaps.sort(key=lambda pair: -pair[0])
        for strength, other in overlaps[:_MAX_TIME_TIES]:
            if strength >= _SHARE_DURING_TEST:
                _link(test, other, Tie(other.finding.fingerprint, "time"))


def _overlap(other: Entry, test_periods: Sequence[Period], offset_is_evident: bool) -> float:
    """The share of a finding's periods that fall in a test. One is enough for a stall or a crash."""
    periods = other.finding.periods
    during = sum(
        any(
            period.start <= ran.end and ran.start <= period.end and (offset_is_evident or (period.zoned and ran.zoned))
            for ran in test_periods[:5]
        )
        for period in periods
    )
    if not during:
        return 0.0
    return during / len(periods) + (other.finding.kind == "stall" or other.finding.crash)


def _link(one: Entry, other: Entry, tie: Tie) -> None:
    for finding, partner in ((one.finding, other.finding), (other.finding, one.finding)):
        if partner.fingerprint not in finding.related and len(finding.related) < _MAX_TIES:
            finding.related.append(partner.fingerprint)
            finding.ties.append(Tie(partner.fingerprint, tie.basis, tie.subject))


class _Names:
    """The words of a failed test that may name an object, in the order in which it gives them."""

    def __init__(self, text: str) -> None:
        self.quoted = set(_QUOTED.findall(text))
        self.words: dict[str, None] = {}
        self.namespaces: dict[str, set[str]] = defaultdict(set)  # of names written as namespace/name
        for word in dict.fromkeys(_WORD.findall(text)):
            if word.isalnum():
                self.words[word] = None
                continue
            segments = word.strip(".-").split("/")
            self.words.update(dict.fromkeys(segments))
            if len(segments) == 2:
                self.namespaces[segments[1]].add(segments[0])
            # A service's address: name.namespace.svc
            if len(labels := segments[-1].split(".")) > 2 and labels[2] == "svc":
                self.words.update(dict.fromkeys(labels[:2]))


class _Objects:
    """The objects that errors and stalls are about."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.by_name: dict[str, list[tuple[Entry, str, str]]] = defaultdict(list)
        self.by_namespace: dict[str, dict[str, Entry]] = defaultdict(dict)
        for entry in entries:
            finding = entry.finding
            subjects = [*finding.unrecovered, *finding.subjects, *(p.subject for p in finding.periods if p.subject)]
            for subject in dict.fromkeys([*subjects, *_named_in_messages(finding)]):
                path, _, name = subject.lower().rpartition(" ")[2].rpartition("/")
                namespace = path.rpartition("/")[2]
                self.by_name[name].append((entry, subject, namespace))
                self.by_namespace[namespace][finding.fingerprint] = entry

    def named_in(self, test: Candidate) -> list[tuple[Entry, str]]:
        shown = "\n".join([test.title, *(piece.text for piece in test.evidence)])[:_TEXT_PER_TEST]
        text = "\n".join([shown, *test.mentions]).lower()
        # Most tests name none, and a search for a few names is far quicker than a list of all words.
        if len(self.by_name) < _FEW_NAMES and not any(n and n in text for n in (*self.by_name, *self.by_namespace)):
            return []
        names = _Names(text)
        return list(self._by_own_name(names)) or list(self._by_generated_namespace(names))

    def _by_own_name(self, names: _Names) -> Iterator[tuple[Entry, str]]:
        for name in filter(self.by_name.__contains__, names.words):
            # "pod/web-0" names a kind, not a namespace, so only a namespace that the logs know can rule a tie out.
            stated = names.namespaces.get(name, set())
            in_known_namespace = any(namespace in self.by_namespace or "-" in namespace for namespace in stated)
            for entry, subject, namespace in self.by_name[name]:
                elsewhere = bool(namespace) and in_known_namespace
                if namespace in stated or (not elsewhere and _stands_alone(name, namespace, names)):
                    yield entry, subject

    def _by_generated_namespace(self, names: _Names) -> Iterator[tuple[Entry, str]]:
        """A namespace that was made for one test is that test's object."""
        qualifying = {namespace for namespaces in names.namespaces.values() for namespace in namespaces}
        for word in filter(self.by_namespace.__contains__, names.words):
            inside = self.by_namespace[word]
            if 0 < len(inside) <= _MOST_FINDINGS_IN_OWN_NAMESPACE and word not in qualifying and "<id>" in mask(word):
                yield from ((entry, word) for entry in inside.values())


def _named_in_messages(finding: Finding) -> Iterator[str]:
    """Objects that a message names besides its subject: words that look like names, and that vary with the object."""
    masked = mask_names(finding.title)
    for piece in finding.evidence:
        message = (piece.gist or piece.text.partition("\n")[0])[:_TEXT_PER_MESSAGE]
        quoted = _QUOTED.findall(message)
        for word in (word.strip(".-") for word in _WORD.findall(message)):
            marked = word in quoted or "/" in word or any(letter.isdigit() for letter in word)
            if (marked or "<name>" in masked) and _OBJECT.fullmatch(word) and word not in masked:
                yield word


def _stands_alone(name: str, namespace: str, names: _Names) -> bool:
    """Whether a name without its namespace in front is unlikely to be there by chance."""
    if _GENERIC.fullmatch(name) or not any(letter.isalpha() for letter in name):
        return False
    if name.isalpha() or len(name) < _SHORTEST_NAME:
        in_its_namespace = bool(namespace) and namespace in names.words and not _GENERIC.fullmatch(namespace)
        return name in names.quoted or (in_its_namespace and namespace != name)
    return True

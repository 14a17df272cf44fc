"""Reads from a record such as "updated ConfigMap" which object was written, and on whose behalf."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from cisift.find.records import Record
from cisift.find.records.record import level_named
from cisift.find.services.names import mask_names
from cisift.find.services.phrases import READ_LENGTH, phrases_in
from cisift.find.services.subjects import Subject, kind_in
from cisift.match.regex import regex

_NAME = r"[a-z0-9][a-z0-9._-]{0,252}(?<!\.)"
_PATH = rf"(?:[A-Za-z][\w.]{{0,99}}/)?(?:{_NAME}/)?{_NAME}"  # Deployment/shop/web, shop/web or web
_REFERENCE = regex(rf"(?i){_PATH}")
_FOR = regex(r"\b(?:by|for|from|behalf[ ]of|to[ ]match)[ ]")
# Updated ConfigMap shop/settings for tenant "a"
_IN_MESSAGE = regex(
    rf"""(?x) (?P<for>{_FOR.pattern} (?:the[ ])?
      (?:[A-Za-z]++[ ](?=\S*+\s*+$|\S*?["'/\d-]))? )?       # the owner's kind
    (?<![\w./:@=-]) (?P<quote>["'])? (?P<reference>{_PATH}) (?![\w/=-])"""
)
_HOST = regex(r"(?:[a-z][a-z0-9-]*+\.){2,}[a-z]{2,}")
_PLACE = regex(rf"""(?:\b[Nn]amespace:?|\bin(?=[ ][a-z]++-))[ ]["']?({_NAME})""")  # in namespace shop, in kube-system
_CLUSTER = regex(r"\bcluster:? (?!\S*(?:kubernetes\.default|\.0\.1\b))(\S+)")  # unless it is the program's own
_STATED_OWNER = regex(
    r"""(?x) (?i:owner|manager|\bactor) (?::[ ]|=) ["']? ([\w./-]++)                   # (owner: shop)
    | ^\[ ([\w./-]++) (?<!\d) \]                                                     # [autoscaler] scaled
    | (?<![^\s"']) (?!\w+ly\b|(?i:and|then|has|was|is|now|just|been)\b)
      ([\w./-]++) ["']? [ ] \w+(?:ed|wrote) [ ] (?!(?:on|in|for|to|at|by|of|with|from)\b)   # helm overwrote"""
)
# What follows these was read, or is the new value.
_IS_READ = regex(r"""(?:\b(?:using|with)[ ](?:\w+[ ])?|\b(?:template|chart|image|revision|source)[ ])["']?\Z""")
_GROUP = regex(r"^(?:[a-z][\w.]*+/){1,2}(?=[A-Z])|^/")  # apps/v1/Deployment/shop/web
_NO_OBJECT_KEY = regex(
    r"(?i)ts|t|level|msg|message|caller|logger|zone|region|metric|.*(?:time\w*|id|path|file|ur[li]|image|type|version)"
)
_NO_OWNERS = ("user ", "namespace ", "container ", "revision ", "port ")  # after "for"
_HEAD_WORD = regex(r"(?<![\w:./-])[A-Za-z][\w./-]++(?!:\d)")
_PAIRS_FOLLOW = regex(r" [\w.-]{1,64}=.*", re.DOTALL)
_OWNER_KEY = regex(
    r"""(?ix) (?:owner|owned.?by|(?:field.?)?manager|(?:managed|updated|requested|triggered).?by|by|writer|actor
    | parent|source|origin|tenant|team|release|app|application|operator|reconciler|component|kustomization|claim)
    (?:.?(?:name|ref|id|key))? | controller.?name"""
)
_PLACE_IN_CODE = regex(r"\.\w{1,4}:\d|^[\w.]+\(")  # which some loggers call the source: sync.go:42
_TARGET_KEYS = frozenset({"target", "child", "related_resource", "objectkey", "dns", "fqdn", "domain"})
_OBJECT_KEYS = frozenset({"", "object", "obj", "resource", "key", "request"})  # written, or only being reconciled
_OUTCOME_KEYS = ("operation", "op", "result", "operationResult", "action", "output")
_CHANGED = frozenset({"updated", "update", "configured", "patched", "changed", "upsert"})
_UNCHANGED = frozenset({"unchanged", "none", "noop", "skipped", "created"})
_WHERE_IT_RUNS = frozenset({"pod", "node", "host", "cluster", "service", "namespace", "container"})
_NO_NAMESPACES = frozenset({"configmap", "secret", "service", "deployment", "statefulset", "daemonset"})  # secret/tls
_ALWAYS_READ = frozenset({"controller", "logger", "cluster", "namespace"})


# Who wrote, in each way that the record says it: (("manager", "helm"), ("namespace", "shop"), ("object", "shop/a")).
# The first way in which the writers alternate names them.
Owner = tuple[tuple[str, str], ...]


class Write(Struct, frozen=True, gc=False):
    key: str  # the same for all writes to one object
    kind: str
    target: str
    owner: Owner


class _TargetKeys(Struct, frozen=True):
    name: str
    namespace: str
    implied_kind: str
    may_be_owner: bool
    may_be_target: bool = True


class _Reading(Struct, frozen=True, eq=False):
    """What all records with one message and one set of fields have in common."""

    message: str
    kind: str
    target: Subject | None
    stated_owner: str
    cluster: str
    owner_keys: tuple[str, ...]
    target_keys: tuple[_TargetKeys, ...]
    outcome_key: str
    needs_outcome: bool  # "reconciled Service" does not say whether anything changed
    keys: tuple[str, ...]  # all that matter


def writes_of(record: Record, subject: Subject | None) -> tuple[Write, ...]:
    """Empty if the record does not say both what was written and by whom."""
    fields = record.fields or _logger_of(record)
    reading = _read(record.message[:READ_LENGTH], str(fields.get("kind") or "")[-64:], tuple(fields))
    if reading is None:
        return ()
    values = map(fields.get, reading.keys)
    texts = [value[:READ_LENGTH] if isinstance(value, str) else _as_text(value) for value in values]
    return _writes(reading, tuple(texts), subject)


def _logger_of(record: Record) -> dict[str, Any]:
    """A line of text has its logger's name just before the message, where a numbered one is a thread."""
    if "/" not in record.message:
        return {}
    head = record.text[:READ_LENGTH].decode("utf-8", "replace").partition(record.message[:20])[0]
    names = [word for word in _HEAD_WORD.findall(head) if level_named(word) is None and not word[-1].isdigit()]
    return {"logger": names[-1]} if names else {}


def _as_text(value: object) -> str:
    """An object's path, or the paths of those that changed in {"Deployment/shop/web": "configured", ...}."""
    if not isinstance(value, dict):
        return ""
    if name := value.get("name") or value.get("Name"):
        parts = value.get("kind"), value.get("namespace") or value.get("Namespace"), name
        return "/".join(map(str, filter(None, parts)))[:READ_LENGTH]
    changed = (path for path, outcome in value.items() if outcome == "configured")
    return " ".join(changed)[: 10 * READ_LENGTH] or "unchanged"


@lru_cache(maxsize=1024)
def _writes(reading: _Reading, values: tuple[str, ...], reconciled: Subject | None) -> tuple[Write, ...]:
    fields = dict(zip(reading.keys, values, strict=True))
    outcome = fields[reading.outcome_key].lower() if reading.outcome_key else ""
    if outcome in _UNCHANGED or (reading.needs_outcome and outcome not in _CHANGED):
        return ()
    owner = {"message": reading.stated_owner}
    for key in reading.owner_keys:
        owner[key] = "" if _PLACE_IN_CODE.search(fields[key]) else fields[key]
    if reading.outcome_key == "output" and "/" in outcome:
        targets = filter(None, map(_reference, fields["output"].split()))
        return tuple(write for each in targets for write in _write(reading, fields, each, dict(owner), reconciled))
    target, reconciled = _target_and_reconciled(reading, fields, owner, reconciled)
    return _write(reading, fields, target, owner, reconciled) if target else ()


def _target_and_reconciled(
    reading: _Reading, fields: dict[str, str], owner: dict[str, str], reconciled: Subject | None
) -> tuple[Subject | None, Subject | None]:
    """In `resource=shop/a secret=shop/b`, the field that is called after a kind says what was written."""
    target, itself, reason = reading.target, reconciled, None
    for keys in reading.target_keys:
        found = _named(fields[keys.name], fields.get(keys.namespace, ""), keys.implied_kind)
        if not found or fields[keys.name] in owner.values():
            continue
        if target or not keys.may_be_target:
            is_other = keys.may_be_owner and (found.namespace or keys.name == "request")
            reason = reason or (found if is_other and (not target or found.name != target.name) else None)
        elif not reconciled or found.name != reconciled.name or (reading.kind and not keys.may_be_owner):
            target = found
        else:
            itself = found
    target = target or itself
    return target, reconciled if reconciled and target and reconciled.name != target.name else reason or reconciled


def _write(
    reading: _Reading, fields: dict[str, str], target: Subject, owner: dict[str, str], reconciled: Subject | None
) -> tuple[Write, ...]:
    kind = target.kind if target.kind and target.kind.lower() != reading.kind.lower() else reading.kind
    namespace = target.namespace or fields.get("namespace") or (reconciled.namespace if reconciled else "")
    is_global = kind.startswith("Cluster") or ("." in target.name and _HOST.fullmatch(target.name))
    name = f"{namespace}/{target.name}" if namespace and not is_global else target.name
    part = ""
    if reconciled and str(reconciled) != name:
        owner |= {"namespace": reconciled.namespace, "object": str(reconciled)}
    elif not kind and not any(owner.values()):  # two controllers can each tend their own part of one object
        part = mask_names(reading.message)
    owner["controller"] = fields.get("controller", "")
    # One logger says "updating" and another "updated" of the same write.
    owner["logger before" if "ing " in reading.message else "logger after"] = fields.get("logger", "")
    ways = tuple(filter(itemgetter(1), owner.items()))
    key = f"{reading.cluster or fields.get('cluster', '')} {kind.lower()} {name} {part}"
    return (Write(key, kind, name, ways),) if ways else ()


@lru_cache(maxsize=1024)
def _read(whole_message: str, kind: str, keys: tuple[str, ...]) -> _Reading | None:
    message = _PAIRS_FOLLOW.sub("", whole_message)
    if not keys and "/" not in message and not _FOR.search(message):
        return None
    outcome_key = next((key for key in _OUTCOME_KEYS if key in keys), "")
    needs_outcome = "write" not in phrases_in(whole_message.encode("utf-8", "replace"))
    if needs_outcome and not outcome_key:
        return None
    kind = kind.rpartition(".")[2] or kind_in(message)
    target_keys = tuple(sorted(_target_keys(keys, message, kind), key=lambda each: each.may_be_owner))
    # Where the message says what was written, a field for another kind of object says what it was written for.
    other_objects = {key for key in keys if kind and key.islower() and kind_in(key)} - _WHERE_IT_RUNS - {kind.lower()}
    owner_keys = tuple(key for key in keys if _OWNER_KEY.fullmatch(key) or key in other_objects)
    wanted = {*_ALWAYS_READ, outcome_key, *owner_keys}
    wanted.update(key for each in target_keys for key in (each.name, each.namespace))
    if kind and not owner_keys and "name" not in keys:  # any field may name the object that is being reconciled
        unknown = [key for key in keys if key not in wanted | _WHERE_IT_RUNS and not _NO_OBJECT_KEY.fullmatch(key)]
        target_keys += tuple(_TargetKeys(key, "", "", may_be_owner=True, may_be_target=False) for key in unknown)
        wanted.update(unknown)
    needed = tuple(key for key in keys if key in wanted)
    target, owner = _named_in_message(message, whole_message)
    cluster = found[1] if (found := _CLUSTER.search(message)) else ""
    return _Reading(message, kind, target, owner, cluster, owner_keys, target_keys, outcome_key, needs_outcome, needed)


def _named_in_message(message: str, with_pairs: str) -> tuple[Subject | None, str]:
    targets, owner = [], ""
    place = _PLACE.search(message)
    for found in _IN_MESSAGE.finditer(message):
        reference, before = found["reference"], message[: found.start()].rstrip().rpartition(" ")[2]
        is_marked = found["quote"] or "/" in reference or _HOST.fullmatch(reference)
        is_name = not reference[0].isdigit() and (is_marked or "-" in reference)
        is_placed = place and place.start() - found.end() <= len(" in ")  # Deployment web in namespace shop
        if found["for"]:
            is_owner = is_name or found["for"].count(" ") > 1 or found["for"] == "by "
            owner = owner or (reference if is_owner and not found["for"].endswith(_NO_OWNERS) else "")
        elif _IS_READ.search(message, 0, found.start()) or (before == "to" and "." in reference):
            continue
        elif kind_in(before) and (is_name or (is_placed and reference != "in")):
            targets.append((0, found))
        elif is_name and is_marked and not before.lower().startswith("namespace"):
            targets.append((1, found))
    best = min(targets, key=lambda each: each[0])[1] if targets else None
    target = _reference(best["reference"]) if best else None
    if target and place and not target.namespace:
        target = replace(target, namespace=place[1])
    for stated in _STATED_OWNER.finditer(with_pairs):
        owner = owner or stated[1] or stated[2] or (stated[3] if best and stated.end() <= best.start() else "")
    return target, owner


def _target_keys(keys: tuple[str, ...], message: str, kind: str) -> Iterator[_TargetKeys]:
    """A field names what was written if it is called so, or after the kind of thing that the message speaks of."""
    words = re.findall(r"\w+", message.lower())
    pairs = set(map("".join, pairwise(words)))  # "route table" for `routeTable`
    for key in keys:
        prefix = key[: -len("name")] if key.lower().endswith("name") else key
        stem = prefix.lower().rstrip("._-")
        is_some_kind = stem in words or (kind_in(stem) and stem not in _WHERE_IT_RUNS)
        is_general = stem in _TARGET_KEYS or stem in _OBJECT_KEYS
        if is_general or stem in pairs or (stem == kind.lower() if kind else is_some_kind):
            namespace_key = next((each for each in keys if each.lower() == f"{prefix.lower()}namespace"), "namespace")
            yield _TargetKeys(key, namespace_key, "" if is_general else stem, stem in _OBJECT_KEYS)


@lru_cache(maxsize=1024)
def _named(path: str, namespace: str, kind: str) -> Subject | None:
    found = _reference(path)
    return found and Subject(found.namespace or namespace, found.name, kind=found.kind or kind)


def _reference(path: str) -> Subject | None:
    if not _REFERENCE.fullmatch(path := _GROUP.sub("", path) if "/" in path else path):
        return None
    *above, name = path.split("/")
    kind = above[0].partition(".")[0] if above else ""  # deployment.apps/web
    has_kind = len(above) == 2 or kind[:1].isupper() or (above and ("." in above[0] or kind in _NO_NAMESPACES))
    return Subject("".join(above[bool(has_kind) :]), name.lower(), kind=kind if has_kind else "")

"""Reads from a record such as "updated ConfigMap" which object was written, and on whose behalf."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from cisift.find.records import Record
from cisift.find.services.names import mask_names
from cisift.find.services.phrases import READ_LENGTH
from cisift.find.services.subjects import Subject, kind_in
from cisift.match.regex import regex

_NAME = r"[a-z0-9][a-z0-9.-]{0,252}(?<!\.)"
_REFERENCE = regex(rf"(?:(?P<namespace>{_NAME})/)?(?P<name>{_NAME})")
_FOR = regex(r"\b(?:by|for|from|behalf[ ]of|to[ ]match)[ ]")
# Updated ConfigMap shop/settings for tenant "a"
_IN_MESSAGE = regex(
    rf"""(?x) (?P<for>{_FOR.pattern} (?:the[ ])?
      (?:[A-Za-z]++[ ](?=\S*+\s*+$|\S*?["'/\d-]))? )?       # the owner's kind
    (?<![\w./:@=-]) (?P<quote>["'])? (?P<reference>(?:{_NAME}/)?{_NAME}) (?![\w/=-])"""
)
_PAIRS_FOLLOW = regex(r" [\w.-]{1,64}=.*", re.DOTALL)
_OWNER_KEY = regex(
    r"""(?ix) (?:owner|owned.?by|(?:field.?)?manager|(?:managed|updated|requested|triggered).?by|by|writer|actor
    | parent|source|origin|tenant|team|release|app|application|operator|reconciler) (?:.?(?:name|ref|id))?"""
)
_RECONCILE_KEYS = frozenset({"controller", "controllerKind", "name", "Request.Name"})
_PLACE_IN_CODE = regex(r"\.\w{1,4}:\d|^[\w.]+\(")  # which some loggers call the source: sync.go:42
_TARGET_KEYS = frozenset({"", "target", "object", "obj", "resource", "child", "key"})
_WHERE_IT_RUNS = frozenset({"pod", "node", "host", "cluster", "service", "namespace", "container"})


# Who wrote, in each way that the record says it: (("manager", "helm"), ("namespace", "shop"), ("object", "shop/a")).
# The first way in which the writers alternate names them.
Owner = tuple[tuple[str, str], ...]


class Write(Struct, frozen=True, gc=False):
    kind: str  # or, where none is given, whatever tells this write from others to an object of that name
    target: str
    owner: Owner


class _TargetKeys(Struct, frozen=True):
    name: str
    namespace: str
    implied_kind: str


class _Reading(Struct, frozen=True, eq=False):
    """What all records with one message and one set of fields have in common."""

    message: str
    kind: str
    target: Subject | None
    stated_owner: str
    owner_keys: tuple[str, ...]
    target_keys: tuple[_TargetKeys, ...]
    keys: tuple[str, ...]  # all that matter


def write_of(record: Record, subject: Subject | None) -> Write | None:
    """None if the record does not say both what was written and by whom."""
    fields = record.fields
    reading = _read(record.message[:READ_LENGTH], str(fields.get("kind") or "")[-64:], tuple(fields))
    if reading is None:
        return None
    values = map(fields.get, reading.keys)
    texts = [value[:READ_LENGTH] if isinstance(value, str) else str(_reference(value) or "") for value in values]
    return _write(reading, tuple(texts), subject)


@lru_cache(maxsize=1024)
def _write(reading: _Reading, values: tuple[str, ...], reconciled: Subject | None) -> Write | None:
    kind, target = reading.kind, reading.target
    fields = dict(zip(reading.keys, values, strict=True))
    owner = {"message": reading.stated_owner}
    owner |= {key: fields[key] for key in reading.owner_keys if not _PLACE_IN_CODE.search(fields[key])}
    if target is None:
        in_fields = [
            each for each in _named_in_fields(fields, reading.target_keys, kind) if str(each) not in owner.values()
        ]
        others = [each for each in in_fields if not reconciled or each.name != reconciled.name]
        target = next(iter(others or in_fields), reconciled)
    if target is None:
        return None
    if not target.namespace and reconciled and not kind.startswith("Cluster"):
        target = replace(target, namespace=reconciled.namespace)
    is_own = reconciled is None or str(reconciled) == str(target)
    # Two controllers can each tend their own part of the object that both reconcile.
    if is_own and not kind and not any(owner.values()):
        kind = f"{mask_names(reading.message)}."
    if reconciled and not is_own:
        kind = kind or target.kind
        owner |= {"namespace": reconciled.namespace, "object": str(reconciled)}
    owner["controller"] = fields["controller"]
    ways = tuple((way, name) for way, name in owner.items() if name)
    return Write(kind, str(target), ways) if ways else None


@lru_cache(maxsize=1024)
def _read(message: str, kind: str, keys: tuple[str, ...]) -> _Reading | None:
    message = _PAIRS_FOLLOW.sub("", message)
    if not keys and not _FOR.search(message):
        return None
    kind = kind.rpartition(".")[2] or kind_in(message)
    target_keys = tuple(_target_keys(keys, message, kind))
    # Where the message says what was written, a field for another kind of object says what it was written for.
    other_objects = {key for key in keys if kind and key.islower() and kind_in(key)} - _WHERE_IT_RUNS - {kind.lower()}
    owner_keys = tuple(key for key in keys if _OWNER_KEY.fullmatch(key) or key in other_objects)
    if not owner_keys and _RECONCILE_KEYS.isdisjoint(keys) and not _FOR.search(message):
        return None
    needed = ("controller", *owner_keys, *(key for each in target_keys for key in (each.name, each.namespace)))
    return _Reading(message, kind, *_named_in_message(message), owner_keys, target_keys, needed)


def _named_in_message(message: str) -> tuple[Subject | None, str]:
    target, owner = None, ""
    for found in _IN_MESSAGE.finditer(message):
        reference, before = found["reference"], message[: found.start()].rstrip().rpartition(" ")[2]
        is_name = not reference[0].isdigit() and (found["quote"] or "/" in reference or "-" in reference)
        if found["for"]:
            owner = owner or (reference if is_name or found["for"].count(" ") > 1 or found["for"] == "by " else "")
        elif is_name and target is None and (found["quote"] or "/" in reference or kind_in(before)):
            target = _reference(reference)
    return target, owner


def _target_keys(keys: tuple[str, ...], message: str, kind: str) -> Iterator[_TargetKeys]:
    """A field names what was written if it is called so, or after the kind of thing that the message speaks of."""
    words = message.lower().replace("config map", "configmap").split()
    for key in keys:
        prefix = key[: -len("name")] if key.lower().endswith("name") else key
        stem = prefix.lower().rstrip("._-")
        is_some_kind = stem in words or (kind_in(stem) and stem not in _WHERE_IT_RUNS)
        if stem in _TARGET_KEYS or (stem == kind.lower() if kind else is_some_kind):
            namespace_key = next((each for each in keys if each.lower() == f"{prefix.lower()}namespace"), "namespace")
            yield _TargetKeys(key, namespace_key, "" if stem in _TARGET_KEYS else stem)


def _named_in_fields(fields: dict[str, str], keys: tuple[_TargetKeys, ...], kind: str) -> Iterator[Subject]:
    for key in keys:
        if reference := _reference(fields[key.name]):
            namespace = reference.namespace or fields[key.namespace]
            yield Subject("" if kind.startswith("Cluster") else namespace, reference.name, kind=key.implied_kind)


def _reference(value: object) -> Subject | None:
    if isinstance(value, dict) and isinstance(name := value.get("name") or value.get("Name"), str):
        namespace = value.get("namespace") or value.get("Namespace")
        value = f"{namespace}/{name}" if namespace else name
    if isinstance(value, str) and value.count("/") == 2:  # ConfigMap/shop/settings
        value = value.partition("/")[2]
    found = _REFERENCE.fullmatch(value.lower()) if isinstance(value, str) else None
    return Subject(found["namespace"] or "", found["name"]) if found else None

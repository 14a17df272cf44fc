"""Reads from a record such as "updated ConfigMap" which object was written, and on whose behalf."""

from enum import IntEnum
from functools import lru_cache
from operator import itemgetter

from msgspec import Struct
from msgspec.structs import replace

from cisift.find.records import Record
from cisift.find.services.names import mask_names
from cisift.find.services.phrases import READ_LENGTH, phrases_beside_names, prose_of
from cisift.find.services.subjects import Subject, kind_in, subject_of
from cisift.find.services.targets import (
    WHERE_IT_RUNS,
    TargetKeys,
    has_no_namespace,
    kind_written,
    named_in_fields,
    named_in_message,
    object_at,
    plain_name_after,
    target_keys_among,
)
from cisift.find.services.writers import (
    GUESSED,
    OWNER_KEY,
    Owner,
    is_in_code,
    may_name_an_owner,
    named_around,
    prefix_of,
)
from cisift.match.regex import regex

_CLUSTER = regex(r"\bcluster:? (?!\S*(?:kubernetes\.default|\.0\.1\b))(\S+)")  # unless it is the program's own
_PAIR = regex(r"""(?<![\w.-])"?([\w.-]{1,64})"?=(?:"([^"]*+)"|'([^']*+)'|([^\s,)}]*+))""")  # a=b "a"="b" {a='b'}
_NEW_VALUE = regex(r"""\b(?:to|set[ ]\w+)[ ]["']?(\d[\w.]*+|[\w./-]++:[\w.-]++)""")  # to 5, to web:v2
_VALUE_KEY = regex(r"(?i)(?:new|desired|target)?.?(?:replicas|value|weight|image)|new|to")
_QUALIFYING_KEY = regex(r"(?i)changed|modified|updated|dry.?run|reason|trigger|subresource|fields?|kind")
# Fields by which a write turns out to be none, or routine.
_NO_WRITE_AFTER_ALL = regex(
    r"""(?ix) (?:changed|modified|updated)=false | dry.?run=(?:true|all|server|client) | kind=(?:lease|endpoint|event)
    | (?:reason|trigger)=(?:periodic|resync|timer) | (?:subresource|fields?)=\W*status"""
)
_TAKEN_IN_TURN = regex(r"leader(?:\b|elect)|\b(?:lease|lock|status|heartbeat)s?$")  # a ConfigMap that serves as a lease
_ANY_KIND = regex(r"\w*Target")  # ScaleTarget
_OTEL_KEYS = {"k8s.namespace.name": "namespace", "k8s.resource.kind": "kind"}
_OUTCOME_KEYS = ("operation", "op", "result", "operationResult", "action", "output")
_CHANGED = frozenset({"updated", "update", "configured", "patched", "changed", "upsert"})
_UNCHANGED = frozenset({"unchanged", "none", "noop", "skipped", "created"})
_WRITTEN = "="  # stands for the key of the written value
_VALUE_LENGTH = 160
_MOST_GUESSED_KEYS = 8
_ALWAYS_READ = frozenset({"controller", "logger", "cluster", "namespace"})


class Claim(IntEnum):
    """How much a record's verb says."""

    UNKNOWN = 0  # "stamped": it is only known that this is none of the usual words for reading
    APPLIED = 1  # "applied", "synced": perhaps with no effect
    CHANGED = 2  # "updated", "scaled"
    UNDID = 3  # "reverted", "overwrote": somebody else had changed it


class Target(Struct, frozen=True, cache_hash=True, gc=False):
    """The same for all writes to one object."""

    name: str
    namespace: str
    kind: str  # in lower case
    scope: str  # another cluster, or one part of the object


class Write(Struct, frozen=True, eq=False, gc=False):
    target: Target
    kind: str  # as logged
    owner: Owner
    claim: Claim
    may_be_noticed: bool  # "updated" is also what one says who only watches
    is_guessed: bool  # that a plain word is the object's name
    message: str
    value: str  # what was written, where the record says


class _Reading(Struct, frozen=True, eq=False):
    """What all records with one message and one set of fields have in common."""

    message: str
    kind: str
    target: Subject | None
    is_guessed: bool
    owner: Owner  # as far as the message says
    claim: Claim
    is_announced: bool  # "updating", not "updated"
    may_be_noticed: bool
    value: str
    cluster: str
    owner_keys: tuple[str, ...]
    guessed_keys: tuple[str, ...]
    target_keys: tuple[TargetKeys, ...]
    qualifying_keys: tuple[str, ...]
    value_key: str
    outcome_key: str
    needs_outcome: bool  # "reconciled Service" does not say whether anything changed
    keys: tuple[str, ...]  # all that matter


def writes_of(record: Record, subject: Subject | None) -> tuple[Write, ...]:
    """Empty if the record does not say what was written."""
    fields, message = record.fields, record.message[:READ_LENGTH]
    if "=" in message:
        fields = fields | {key: "".join(value) for key, *value in _PAIR.findall(message)}
        subject, message = subject_of(replace(record, fields=fields)), prose_of(message)
    if "k8s.namespace.name" in fields:  # OpenTelemetry
        fields = {_OTEL_KEYS.get(key) or key.removeprefix("k8s."): value for key, value in fields.items()}
    if "controllerKind" not in fields:
        logger, reconciled = named_around(record)
        fields, subject = {"logger": logger} | fields if logger else fields, reconciled or subject
    reading = _read(message, str(fields.get("kind") or "")[-64:], tuple(fields))
    if reading is None:
        return ()
    values = map(fields.get, reading.keys)
    texts = [value[:_VALUE_LENGTH] if isinstance(value, str) else _as_text(value) for value in values]
    if reading.value_key:
        texts.append(str(fields[reading.value_key])[:_VALUE_LENGTH])
    return _writes(reading, tuple(texts), subject)


def _as_text(value: object) -> str:
    """An object's path, or the paths of those that changed in {"Deployment/shop/web": "configured", ...}."""
    if not isinstance(value, dict):
        return str(value) if isinstance(value, bool) else ""
    if name := value.get("name") or value.get("Name"):
        parts = value.get("kind"), value.get("namespace") or value.get("Namespace"), name
        return "/".join(map(str, filter(None, parts)))[:READ_LENGTH]
    changed = (path for path, outcome in value.items() if outcome == "configured")
    return " ".join(changed)[: 10 * READ_LENGTH] or "unchanged"


@lru_cache(maxsize=1024)
def _writes(reading: _Reading, values: tuple[str, ...], reconciled: Subject | None) -> tuple[Write, ...]:
    fields = dict(zip((*reading.keys, _WRITTEN), values, strict=False))
    outcome = fields[reading.outcome_key].lower() if reading.outcome_key else ""
    if outcome in _UNCHANGED or (reading.needs_outcome and outcome not in _CHANGED):
        return ()
    if any(_NO_WRITE_AFTER_ALL.match(f"{key}={fields[key]}") for key in reading.qualifying_keys):
        return ()
    owner = dict(reading.owner) | {key: fields[key] for key in reading.owner_keys if not is_in_code(fields[key])}
    if reading.outcome_key == "output" and "/" in outcome:
        targets = filter(None, map(object_at, fields["output"].split()))
        return tuple(_write(reading, fields, each, dict(owner), reconciled) for each in targets)
    target, reconciled = _target_and_reconciled(reading, fields, owner, reconciled)
    if not target or _TAKEN_IN_TURN.search(target.name):
        return ()
    return (_write(reading, fields, target, owner, reconciled),)


def _target_and_reconciled(
    reading: _Reading, fields: dict[str, str], owner: dict[str, str], reconciled: Subject | None
) -> tuple[Subject | None, Subject | None]:
    """In `resource=shop/a secret=shop/b`, the field that is called after a kind says what was written."""
    target, itself, reason = reading.target, reconciled, None
    for keys in reading.target_keys:
        found = named_in_fields(fields[keys.name], fields.get(keys.namespace, ""), keys.implied_kind)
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
) -> Write:
    kind = target.kind if target.kind and target.kind.lower() != reading.kind.lower() else reading.kind
    kind = "" if _ANY_KIND.fullmatch(kind) else kind
    namespace = target.namespace or fields.get("namespace") or (reconciled.namespace if reconciled else "")
    if has_no_namespace(kind, target.name):
        namespace = ""
    scope = reading.cluster or fields.get("cluster", "")
    is_for_another = reconciled and (reconciled.name != target.name or namespace not in ("", reconciled.namespace))
    if reconciled and is_for_another and reconciled.kind != "pod":  # that may be the logger's own
        owner |= {"namespace": reconciled.namespace, "object": str(reconciled)}
    elif not (kind or reading.kind or reading.target or any(owner.values())):
        scope += mask_names(reading.message)  # two controllers can each tend their own part of one object
    owner["controller"] = fields.get("controller", "")
    # One logger says "updating" and another "updated" of the same write.
    owner["logger before" if reading.is_announced else "logger after"] = fields.get("logger", "")
    if "object" not in owner:  # or else these would tell apart what is done for one and the same object
        names = ((key, fields[key]) for key in reading.guessed_keys if fields[key][:1].isalpha())
        owner |= {GUESSED + key: name for key, name in names if not is_in_code(name)}
    has_changed = fields.get(reading.outcome_key) in _CHANGED or reading.outcome_key == "output"
    return Write(
        Target(target.name, namespace, kind.lower(), scope),
        kind,
        tuple(filter(itemgetter(1), owner.items())),
        max(reading.claim, Claim.CHANGED) if has_changed else reading.claim,
        reading.may_be_noticed,
        reading.is_guessed,
        reading.message,
        reading.value or fields.get(_WRITTEN, ""),
    )


@lru_cache(maxsize=1024)
def _read(message: str, kind: str, keys: tuple[str, ...]) -> _Reading | None:
    phrases = phrases_beside_names(message)
    outcome_key = next((key for key in _OUTCOME_KEYS if key in keys), "")
    needs_outcome = "write" not in phrases and "possible_write" in phrases
    if needs_outcome and not outcome_key:
        return None
    target, owner = named_in_message(message)
    kind = (target and target.kind) or kind.rpartition(".")[2] or kind_written(message)
    target_keys = tuple(sorted(target_keys_among(keys, message, kind), key=lambda each: each.may_be_owner))
    is_guessed = False
    if not target and all(each.name == "name" or each.may_be_owner for each in target_keys):
        target = plain_name_after(kind, message)
        is_guessed = target is not None
    if not (target or keys):
        return None
    # Where the message says what was written, a field for another kind of object says what it was written for.
    other_objects = {key for key in keys if kind and key.islower() and kind_in(key)} - WHERE_IT_RUNS
    other_objects -= {kind.lower(), *(each.name for each in target_keys if each.implied_kind)}
    owner_keys = tuple(key for key in keys if OWNER_KEY.fullmatch(key) or key in other_objects)
    qualifying_keys = tuple(filter(_QUALIFYING_KEY.fullmatch, keys))
    wanted = {*_ALWAYS_READ, outcome_key, *owner_keys, *qualifying_keys}
    wanted.update(key for each in target_keys for key in (each.name, each.namespace))
    unknown = [key for key in keys if key not in wanted and may_name_an_owner(key)][:_MOST_GUESSED_KEYS]
    if "controllerKind" in keys:  # a capitalised field only repeats the object that is being reconciled
        unknown = [key for key in unknown if not key[0].isupper()]
    if kind and not owner_keys and "name" not in keys:  # any field may name the object that is being reconciled
        others = (key for key in unknown if key not in WHERE_IT_RUNS)
        target_keys += tuple(TargetKeys(key, "", "", may_be_owner=True, may_be_target=False) for key in others)
    return _Reading(
        message=message,
        kind=kind,
        target=target,
        is_guessed=is_guessed,
        owner=(("message", owner), (GUESSED, prefix_of(message))),
        claim=_claim(phrases),
        is_announced="ing " in message.partition("ed ")[0],
        may_be_noticed="noticed" in phrases,
        value=found[1] if (found := _NEW_VALUE.search(message)) else "",
        cluster=found[1] if (found := _CLUSTER.search(message)) else "",
        owner_keys=owner_keys,
        guessed_keys=tuple(unknown),
        target_keys=target_keys,
        qualifying_keys=qualifying_keys,
        value_key=next(filter(_VALUE_KEY.fullmatch, keys), ""),
        outcome_key=outcome_key,
        needs_outcome=needs_outcome,
        keys=tuple(key for key in keys if key in wanted or key in unknown),
    )


def _claim(phrases: set[str]) -> Claim:
    if "undo" in phrases:
        return Claim.UNDID
    if "write" not in phrases and "changed_object" not in phrases:
        return Claim.UNKNOWN
    return Claim.APPLIED if "apply" in phrases and "changed_object" not in phrases else Claim.CHANGED

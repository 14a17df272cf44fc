"""Which object a record says was written: in its message, or in which of its fields."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from cisift.find.services.subjects import Subject, kind_in
from cisift.find.services.writers import stated_in
from cisift.match.regex import regex

_NAME = r"[a-z0-9][a-z0-9._-]{0,252}(?<!\.)"
_PATH = rf"(?:[A-Za-z][\w.]{{0,99}}/)?(?:{_NAME}/)?{_NAME}"  # Deployment/shop/web, shop/web or web
_REFERENCE = regex(rf"(?i){_PATH}")
_GROUP = regex(r"^(?:[a-z][\w.]*+/){1,2}(?=[A-Z])|^/")  # apps/v1/Deployment/shop/web
_FOR = regex(r"\b(?:by|for|from|behalf[ ]of|to[ ]match)[ ]")
# Updated ConfigMap shop/settings for tenant "a"
_IN_MESSAGE = regex(
    rf"""(?x) (?P<for>{_FOR.pattern} (?:the[ ])?
      (?:[A-Za-z]++[ ](?=\S*+\s*+$|\S*?["'/\d-]))? )?       # the owner's kind
    (?<![\w./:@=-]) (?P<quote>["'])? (?P<reference>{_PATH}) (?![\w/=-])"""
)
_HOST = regex(r"(?:[a-z][a-z0-9-]*+\.){2,}[a-z]{2,}")
_PLACE = regex(rf"""(?:\b[Nn]amespace:?|\bin(?=[ ][a-z]++-))[ ]["']?({_NAME})""")  # in namespace shop, in kube-system
# What follows these was read, or is the new value.
_IS_READ = regex(r"""(?:\b(?:using|with)[ ](?:\w+[ ])?|\b(?:template|chart|image|revision|source)[ ])["']?\Z""")
# What follows these is a part of the object, or no owner.
_IS_A_PART = regex(
    r"""(?ix) \b (?: user|namespace|container|revision|port|key|field|label|annotation|worker|thread|shard|to|from )
    :?[ ]["']?\Z"""
)
# In "Updated Deployment web" the last word is a name, and in "Updated Deployment spec" it is not.
_NO_PLAIN_NAME = regex(
    r"\w+(?:s|ly|ed|ing)|\w\w?|spec|data|metadata|image|template|config\w*|object|resource|content|for|with|from|and"
)
_NO_NAME = regex(r"\d.*|[a-z]+ed/[a-z]+ed|.*/v\d\w*")  # added/modified, policy/v1
_VERB = regex(r"(?i)\b(?:[a-z]+ed|[a-z]*wrote) (?:the )?\Z")
_REMOVED = regex(r"(?i)\b(?:remov|stripp)")  # a label from Node a-1
_GLOBAL_KIND = regex(r"Node|Cluster\w+|\w+Class|(?i:\w*WebhookConfiguration|CustomResourceDefinition)")
_LOOK_BACK = 40
_TARGET_KEYS = frozenset({"target", "child", "related_resource", "objectkey", "dns", "fqdn", "domain"})
_OBJECT_KEYS = frozenset({"", "object", "obj", "resource", "key", "request"})  # written, or only being reconciled
WHERE_IT_RUNS = frozenset({"pod", "node", "host", "cluster", "service", "namespace", "container"})
_NO_NAMESPACES = frozenset({"configmap", "secret", "service", "deployment", "statefulset", "daemonset"})  # secret/tls


class TargetKeys(Struct, frozen=True):
    name: str
    namespace: str
    implied_kind: str
    may_be_owner: bool
    may_be_target: bool = True


def named_in_message(message: str) -> tuple[Subject | None, str]:
    """The written object and its owner. A name after a kind beats a quoted one, and "for a-1" names the owner."""
    targets, owner = [], ""
    place = _PLACE.search(message)
    for found in _IN_MESSAGE.finditer(message):
        reference, start = found["reference"], found.start("quote" if found["quote"] else "reference")
        earlier, _, before = message[:start].rstrip().rpartition(" ")
        is_marked = found["quote"] or "/" in reference or _HOST.fullmatch(reference)
        is_name = not _NO_NAME.fullmatch(reference) and (is_marked or "-" in reference)
        is_placed = place and 0 <= place.start() - found.end() <= len(" in ")  # Deployment web in namespace shop
        near = max(0, start - _LOOK_BACK)
        if not (is_name or is_placed or found["for"]):
            continue
        if _IS_READ.search(message, near, start) or (before == "to" and "." in reference):
            continue
        if _IS_A_PART.search(message, near, start) and not (before in ("to", "from") and "/" in reference):
            continue
        if found["for"] and (is_name or found["for"].count(" ") > 1 or found["for"] == "by "):
            owner = owner or reference
        if (kind_in(before) or before in ("resource", "object")) and (is_name or (is_placed and reference != "in")):
            # In "HPA a-1 scaled Deployment b-1" it is the one after the verb.
            rank = 3 if found["for"] else 0 if _VERB.search(f"{earlier[-_LOOK_BACK:]} ") else 1
            if rank < 3 or (found["for"].startswith("from") and _REMOVED.search(message)):
                targets.append((rank, start, reference, before))
        elif is_name and is_marked and not found["for"]:
            targets.append((2, start, reference, message[found.end() :].lstrip("\"' ").partition(" ")[0]))
    _, start, path, neighbour = min(targets, default=(0, 0, "", ""))
    if target := object_at(path):
        namespace = target.namespace or (place[1] if place else "")
        target = Subject(namespace, target.name, kind=target.kind or kind_in(neighbour))
    return target, stated_in(message, start) or (owner if owner != path else "")


def plain_name_after(kind: str, message: str) -> Subject | None:
    name, _, rest = message.partition(f"{kind} ")[2].partition(" ")
    ends_there = rest.partition(" ")[0] in ("", "to", "from", "for", "with") or rest.partition(" ")[0].endswith("ed")
    is_name = ends_there and name.isalnum() and name.islower() and not _NO_PLAIN_NAME.fullmatch(name)
    return Subject("", name) if is_name and kind and kind not in WHERE_IT_RUNS else None


def target_keys_among(keys: tuple[str, ...], message: str, kind: str) -> Iterator[TargetKeys]:
    """A field names what was written if it is called so, or after the kind of thing that the message speaks of."""
    words = re.findall(r"\w+", message.lower())
    pairs = set(map("".join, pairwise(words)))  # "route table" for `routeTable`
    for key in keys:
        prefix = key[: -len("name")] if key.lower().endswith("name") else key
        stem = prefix.lower().rstrip("._-")
        is_some_kind = stem in words or (kind_in(stem) and stem not in WHERE_IT_RUNS)
        is_general = stem in _TARGET_KEYS or stem in _OBJECT_KEYS
        if is_general or stem in pairs or (stem == kind.lower() if kind else is_some_kind):
            namespace_key = next((each for each in keys if each.lower() == f"{prefix.lower()}namespace"), "namespace")
            yield TargetKeys(key, namespace_key, "" if is_general else stem, stem in _OBJECT_KEYS)


@lru_cache(maxsize=1024)
def named_in_fields(path: str, namespace: str, kind: str) -> Subject | None:
    found = object_at(path)
    return found and Subject(found.namespace or namespace, found.name, kind=found.kind or kind)


def object_at(path: str) -> Subject | None:
    if not _REFERENCE.fullmatch(path := _GROUP.sub("", path) if "/" in path else path):
        return None
    *above, name = path.split("/")
    kind = above[0].partition(".")[0] if above else ""  # deployment.apps/web
    has_kind = len(above) == 2 or kind[:1].isupper() or (above and ("." in above[0] or kind in _NO_NAMESPACES))
    return Subject("".join(above[bool(has_kind) :]), name.lower(), kind=kind if has_kind else "")


def kind_written(message: str) -> str:
    """Not that of the object which it was written for, unless there is no other."""
    return kind_in(_FOR.split(message)[0]) or kind_in(message)


def has_no_namespace(kind: str, name: str) -> bool:
    return bool(_GLOBAL_KIND.fullmatch(kind) or _HOST.fullmatch(name))

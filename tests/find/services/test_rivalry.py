"""What the order and timing of writes must show, within one log and across the logs of an archive."""

import io
import random
import zipfile
from itertools import accumulate

import pytest

from cisift.find.services import rewrites
from tests.find.logs import reconcile, report_of, zap

NAMES = ("alpha", "beta")


def in_turn(gaps):
    return [(second, n % 2) for n, second in enumerate(accumulate(gaps))]


def at_random(count=120):
    dice = random.Random(1)
    return [(second, dice.randrange(2)) for second in accumulate(dice.uniform(1, 6) for _ in range(count))]


REACTING = in_turn([2, 5, 1, 3, 4, 1, 6, 2, 1, 4] * 2)
EVEN = in_turn([3] * 20)
SLOW = in_turn([100, 190, 130, 240, 110, 170, 95, 260, 150, 120])
TIMERS = in_turn([23, 37] * 10)
IN_PAIRS = in_turn(gap for rest in [4, 9, 3, 7, 12] * 3 for gap in (rest, 0.05))
TIMER_AND_ANSWER = in_turn([119.8, 0.2] * 8)


def klog(second, message):
    return f"I0302 10:{int(second) // 60:02}:{second % 60:09.6f}       1 sync.go:42] {message}"


def dated(second, rest):
    return f"2026-03-02 10:{int(second) // 60:02}:{second % 60:06.3f} {rest}"


def says(*messages, key="controller", values=NAMES, **fields):
    """Each owner has the first message or its own. A field is one value, or a pair with each owner's."""

    def line(second, who):
        own = {name: value[who] if isinstance(value, tuple) else value for name, value in fields.items()}
        return zap(second, "info", messages[who % len(messages)], **own, **({key: values[who]} if key else {}))

    return line


def report_on(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, lines in files.items():
            archive.writestr(name, "\n".join(lines))
    return report_of(packed.getvalue(), "logs.zip")


def logs(rhythm, line, files=("pod.log", "pod.log")):
    found = {name: [] for name in files}
    for second, who in rhythm:
        found[files[who]].append(line(second, who))
    return found


PODS = ("pods/alpha-7b8c9d5f64-p8wzr/0.log", "pods/beta-6d9f7c8b5d-x2k4q/0.log")
UPDATED = "Updated Deployment shop/web"
SPAN = "reconciling object{{object.ref=Site.v1.example.io/{}.shop object.reason=related object updated}}: site::sync:"

FIGHTS = {
    "an unknown verb": (REACTING, says("Stamped the bundle onto Secret shop/web")),
    "an unknown verb, and a value that flips": (EVEN, says("Bumped Deployment shop/web", replicas=(2, 5))),
    "an unknown field": (EVEN, says(UPDATED, key="instance")),
    "a user": (REACTING, says("object patched", key="user", kind="Deployment", name="web", namespace="shop")),
    "a prefix in the message": (REACTING, lambda s, who: klog(s, f"{NAMES[who]}: reset Secret shop/web")),
    "a prefix on the line": (EVEN, lambda s, who: f"{NAMES[who]}-1  | {zap(s, 'info', UPDATED)}"),
    "a plain word as the name": (EVEN, lambda s, who: reconcile(s, "info", "Updating Deployment web", NAMES[who], s)),
    "names that hold telling words": (EVEN, says("Updated Deployment metrics-checks/error-events-web")),
    "a pair that holds a telling word": (EVEN, lambda s, who: dated(s, f"INFO {UPDATED} by={NAMES[who]} status=ok")),
    "the owner before the verb": (EVEN, lambda s, who: dated(s, f"INFO ScaledJob a/{NAMES[who]} scaled Job shop/web")),
    "kopf": (EVEN, lambda s, who: dated(s, f"kopf.objects [INFO    ] [shop/{NAMES[who]}] Secret 'web' was patched")),
    "kube-rs": (EVEN, lambda s, who: dated(s, f"INFO {SPAN.format(NAMES[who])} applied Secret name=web")),
    "Java's operator SDK": (
        EVEN,
        lambda s, who: dated(s, f"INFO Updated 'web' Secret for ResourceID{{name='{NAMES[who]}', namespace='shop'}}"),
    ),
    "klogr": (EVEN, lambda s, who: klog(s, f'sync "msg"="updated Secret" "secret"="shop/web" "owner"="{NAMES[who]}"')),
    "klog among dated records": (
        EVEN,
        lambda s, who: klog(s, f'"{UPDATED}" controller="beta"') if who else says(UPDATED)(s, who),
    ),
    "minutes between the writes": (SLOW, says("Applied Deployment shop/web")),
    "timers that undo": (TIMERS, says("Applied Deployment shop/web", "Reverted Deployment shop/web")),
    "timers with a value each": (TIMERS, says("Scaled Deployment shop/web to 2", "Scaled Deployment shop/web to 5")),
    "a timer and its answer": (TIMER_AND_ANSWER, says(UPDATED, "Patched Deployment shop/web")),
    "two files": (EVEN, lambda s, who: klog(s, 'Patched "web"') if who else zap(s, "info", UPDATED), PODS),
    "two files that are worded alike": (REACTING, says(UPDATED, key=None, replicas=(2, 5)), PODS),
    "two files that name their owners": (EVEN, says(UPDATED), ("1.log", "2.log")),
    "two files, one undoing at once": (IN_PAIRS, says(UPDATED, "Deployment shop/web drifted", key=None), PODS),
}

HEALTHY = {
    "two timers": (TIMERS, says(UPDATED)),
    "two timers that started together": (TIMER_AND_ANSWER, says(UPDATED)),
    "two timers in two files": (TIMERS, says(UPDATED, "Patched Deployment shop/web", key=None), PODS),
    "quick timers that say so": (EVEN, says(UPDATED, reason="periodic resync")),
    "a timer, and a few writes between": (
        sorted([*((30 * n, 0) for n in range(40)), *((second, 1) for second in (41, 200, 275, 590, 820, 1000))]),
        says(UPDATED),
    ),
    "independent writers": (at_random(), says(UPDATED)),
    "five independent writers": (
        [(second, int(second * 1000) % 5) for second, _ in at_random()],
        says(UPDATED, values=tuple("abcde")),
        ("pod.log",) * 5,
    ),
    "independent writers in two files": (at_random(), says(UPDATED, "Patched Deployment shop/web", key=None), PODS),
    "an unknown verb on timers": (EVEN, says("Stamped Secret shop/web")),
    "an unknown verb after each write": (IN_PAIRS, says(UPDATED, "Fingerprinted Deployment shop/web")),
    "an unknown verb and an unknown field": (REACTING, says("Stamped Secret shop/web", key="profile")),
    "readers": (REACTING, says("Loaded ConfigMap shop/web", "Validated ConfigMap shop/web")),
    "two steps of one pass": (IN_PAIRS, says(UPDATED, key="portion")),
    "two workers": (REACTING, says(UPDATED, key="worker")),
    "two people and a document": (REACTING, says("updated document", key="user", document="roadmap")),
    "replicas": (REACTING, says(UPDATED, key="pod", values=("op-7b8c9d5f64-p8wzr", "op-7b8c9d5f64-x2k4q"))),
    "replicas in two files": (REACTING, says(UPDATED, key=None), ("op-0.log", "op-1.log")),
    "one program in two clusters": (REACTING, says(UPDATED, key=None), ("hub/op.log", "spoke/op.log")),
    "a watcher in another file": (IN_PAIRS, says("Patched Deployment shop/web", UPDATED, key=None), PODS),
    "a watcher that says so": (EVEN, says("Updated Secret shop/web", "Secret shop/web changed, reloading")),
    "two kinds in two files": (REACTING, says(UPDATED, "Patched Service shop/web", key=None), PODS),
    "two namespaces in two files": (REACTING, says(UPDATED, "Patched Deployment test/web", key=None), PODS),
    "a rollout": (EVEN, lambda s, who: says(f"Scaled Deployment shop/web to {s}")(s, who)),
    "status against spec": (EVEN, says(UPDATED, subresource=("", "status"))),
    "nothing changed": (EVEN, says("Applied Deployment shop/web", changed=False)),
    "a ConfigMap as a lease": (EVEN, says("Updated ConfigMap shop/web-leader-election")),
}


@pytest.mark.parametrize("name", FIGHTS)
def test_a_fight_names_its_object_and_its_owners(name):
    rhythm = FIGHTS[name][0]
    (finding,) = report_on(logs(*FIGHTS[name])).findings
    assert finding.subjects[0].endswith("web")
    assert all(word in finding.title for word in (*NAMES, f" {len(rhythm)} times"))
    assert (finding.incidents, len(finding.evidence)) == (1, 2)


@pytest.mark.parametrize("name", HEALTHY)
def test_a_look_alike_is_no_finding(name):
    assert report_on(logs(*HEALTHY[name])).findings == []


def test_a_fight_across_files_quotes_both_and_is_tied_to_a_wait_in_a_third():
    files = logs(*FIGHTS["two files"])
    files["gate.log"] = [klog(second, "Waiting for Deployment shop/web to be ready") for second in range(0, 100, 10)]
    fight, wait = report_on(files).findings
    assert fight.title == "Deployment shop/web is rewritten in turn by alpha and beta, 20 times in 57 s"
    assert (tuple(piece.member for piece in fight.evidence), fight.related) == (PODS, [wait.fingerprint])


def test_a_copy_of_a_log_is_no_further_owner():
    files = logs(*FIGHTS["two files"])
    (finding,) = report_on(files | {"pods/copy/0.log": files[PODS[1]]}).findings
    assert finding.writers == list(NAMES)


def test_a_silence_starts_another_episode_with_all_its_writes():
    rhythm = [*EVEN, *((second + 600, 1 - who) for second, who in in_turn([3] * 30))]
    (finding,) = report_on(logs(rhythm, says(UPDATED))).findings
    assert (finding.incidents, finding.title.rpartition(", ")[2]) == (2, "30 times in 87 s")


def test_coverage_says_which_writes_there_was_no_room_for(monkeypatch):
    monkeypatch.setattr(rewrites, "MAX_WRITES", 15)
    one_file, two_files = report_on(logs(EVEN, says(UPDATED))), report_on(logs(*FIGHTS["two files"]))
    assert [member.note for member in one_file.coverage.members] == [rewrites.LOST_TRACK]
    assert ["between this file and others" in (member.note or "") for member in two_files.coverage.members] == [
        False,
        True,
    ]

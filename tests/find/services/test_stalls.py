import pytest

from cisift.find.services import stalls
from cisift.find.services.phrases import PHRASES, phrases_in
from tests.find.logs import findings_of, reconcile, report_of, zap


def repeated(message, seconds, **fields):
    return [zap(second, "info", message.format(n=n + 2), **fields) for n, second in enumerate(seconds)]


@pytest.mark.parametrize("name", PHRASES)
def test_a_phrase_matches_its_examples(name):
    examples, counterexamples = PHRASES[name]["examples"], PHRASES[name].get("counterexamples", [])
    assert [text for text in examples + counterexamples if name in phrases_in(text.encode())] == examples


@pytest.mark.parametrize(
    "message",
    [
        "Waiting for Certificate shop/tls-1 to be issued",
        "volume is not bound yet, requeueing",
        "Database not ready, attempt {n}",
        "Requeueing: the service has no endpoints",
        "Secret does not exist yet",
        "lock is held elsewhere, backing off",
        "Cluster is provisioning",
        "dependency pending",
        "the broker has no leader, waiting 5s",
        "Gateway not programmed: observed 1, want {n}",
        "1/3 replicas ready",
        "rollout still in progress: 2 of 5 replicas updated",
        "Policy is pending: observed generation 1, current generation {n}",
    ],
)
def test_a_repeated_wait_is_a_stall(message):
    (stall,) = findings_of(repeated(message, range(0, 130, 10)))
    assert (stall.kind, stall.incidents, stall.seconds, stall.records) == ("stall", 1, 120, 0)


@pytest.mark.parametrize(
    "log",
    [
        repeated("Waiting for the database", range(0, 40, 2)),
        repeated("Waiting for the database", range(0, 3000, 300)),
        repeated("Waiting for the next sync interval", range(0, 600, 10)),
        repeated("Periodic resync of all carts", range(0, 600, 10)),
        repeated("Waiting for replicas: {n} of 90 ready", range(0, 600, 10)),
        [zap(n * 10, "info", "Waiting for replicas", ready=n, desired=90) for n in range(60)],
        [reconcile(n * 10, "info", "Waiting for its volume", f"cart-{n}", f"r{n}") for n in range(60)],
        [zap(n * 10, "info", "Waiting for the pod", pod=f"web-{n // 2}") for n in range(60)],
        [zap(n * 15, "info", "Caches are synced" if n % 2 else "Waiting for caches to sync") for n in range(60)],
    ],
    ids=[
        "short",
        "rare",
        "idle",
        "resync",
        "progress",
        "progress in fields",
        "many objects",
        "many pods",
        "answered",
    ],
)
def test_these_are_not_stalls(log):
    assert findings_of(log) == []


def test_silence_and_progress_split_episodes():
    log = [
        *repeated("Waiting for replicas: 1 of 5 ready", range(0, 101, 10)),
        *repeated("Waiting for replicas: 2 of 5 ready", range(110, 181, 10)),
        *repeated("Waiting for replicas: 2 of 5 ready", range(900, 1051, 10)),
    ]
    (stall,) = findings_of(log)
    assert (stall.incidents, stall.seconds) == (3, 150)


def test_backing_off_stays_one_episode():
    (stall,) = findings_of(repeated("Waiting for the database", [0, 5, 15, 35, 75, 155, 315]))
    assert (stall.incidents, stall.seconds) == (1, 315)


def test_at_most_three_stalls_are_unfolded():
    things = ["database", "broker", "cache", "mailer", "ledger"]
    log = [zap(second, "info", f"Waiting for the {thing}") for second in range(0, 100, 10) for thing in things]
    assert [finding.folded for finding in findings_of(log)] == [False] * 3 + [True] * 2


@pytest.mark.parametrize(
    "message",
    [
        "No changes, requeue after 30s",
        "Reconcile complete, requeueing",
        "health check passed, requeue after 30s",
        "no action needed, requeueing",
        "all healthy, will check again in 30s",
        "sync finished, waiting 30s",
        "waiting 30 seconds before polling",
        "3/3 replicas ready",
        "no jobs pending",
    ],
)
def test_coming_back_later_when_all_is_well_is_no_stall(message):
    assert findings_of(repeated(message, range(0, 600, 30))) == []


def test_short_waits_do_not_add_up():
    polls = [start + second for start in range(0, 600, 45) for second in range(0, 10, 2)]
    assert findings_of(repeated("Waiting for the pod", polls)) == []


@pytest.mark.parametrize(("then", "stalls"), [("Reconcile succeeded", 0), ("Successfully updated its status", 1)])
def test_only_the_success_of_a_whole_reconcile_ends_its_wait(then, stalls):
    messages = ["Waiting for its volume", then] * 20
    log = [reconcile(n * 10, "info", message, "gift", f"r{n // 2}") for n, message in enumerate(messages)]
    assert len(findings_of(log)) == stalls


def test_a_rising_percentage_is_progress():
    assert findings_of([zap(n * 10, "info", "Waiting for the copy", percent=n) for n in range(60)]) == []


def waits_for(count):
    words = ["".join("bcdfghjklm"[int(digit)] + "a" for digit in str(n)) for n in range(count)]
    return [zap(second, "info", f"Waiting for the {word}") for second in range(0, 61, 20) for word in words]


def test_no_stall_is_dropped():
    assert len(findings_of(waits_for(150))) == 150


def test_too_many_waits_at_once_are_noted(monkeypatch):
    monkeypatch.setattr(stalls, "MAX_OPEN", 10)
    assert "stalls may be missing" in report_of(waits_for(11)).coverage.members[0].note
    assert report_of(waits_for(10)).coverage.members[0].note is None


def test_the_object_that_waited_longest_comes_first():
    log = [*repeated("Waiting for pod web-1", range(0, 70, 10)), *repeated("Waiting for pod web-2", range(70, 200, 10))]
    (stall,) = findings_of(log)
    assert (stall.title, stall.subjects) == ("Waiting for pod web-<n>", ["web-2", "web-1"])

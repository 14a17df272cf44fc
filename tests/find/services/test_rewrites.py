import pytest

from tests.find.logs import findings_of, reconcile, zap

OWNERS = ["alpha", "beta"] * 10


def each(write, owners=OWNERS, every=5):
    return [write(n * every, owner) for n, owner in enumerate(owners)]


def by_reconcile(message, **fields):
    return lambda second, owner: reconcile(second, "info", message, owner, f"r{second}", **fields)


def by_field(key, message, **fields):
    return lambda second, owner: zap(second, "info", message, **fields, **{key: owner})


def clock(second):
    return f"10:{second // 60:02}:{second % 60:02}"


WORDINGS = {
    "in the message": by_reconcile("Updated ConfigMap infra/dns-1"),
    "after its kind": by_reconcile("Patching Deployment dns-1"),
    "quoted": by_reconcile('drift found, reverted "dns-1"'),
    "in a field of its kind": by_reconcile("applied desired state", configMap="infra/dns-1"),
    "in a field with its namespace": by_reconcile("wrote secret", secretName="dns-1", secretNamespace="infra"),
    "as the target": by_reconcile("overwrote spec", target={"name": "dns-1", "namespace": "infra"}),
    "an owner field": lambda s, owner: zap(s, "info", "resource updated", name="dns-1", namespace="infra", owner=owner),
    "two controllers": lambda s, owner: zap(s, "info", "scaled Deployment", name="dns-1", controller=owner),
    "with a reason": by_reconcile("Secret infra/dns-1 is not up to date, updating"),
    "beside a constant": lambda s, owner: zap(s, "info", "apply", app="dns", resource="infra/dns-1", release=owner),
    "for another object": lambda s, owner: zap(s, "info", "Updated Gateway", gateway="infra/dns-1", route=owner),
    "klog": lambda s, owner: f'I0302 {clock(s)}.000000 1 a.go:1] "Patched" ingress="infra/dns-1" manager="{owner}"',
    "logfmt": lambda s, owner: f'ts=2026-03-02T{clock(s)}Z level=info msg="rewrote zone" zone=dns-1 tenant={owner}',
    "prose": lambda s, owner: f"2026-03-02 {clock(s)} INFO Service infra/dns-1 updated on behalf of tenant {owner}",
    "Argo CD": by_field("application", "Applying resource Deployment/dns-1 in cluster: https://k8s, namespace: infra"),
    "Argo CD's result": by_field("application", "result, status: 'Synced', message: 'secret/dns-1 configured'"),
    "Flux": by_reconcile(
        "server-side apply completed", output={"Service/infra/web": "unchanged", "Secret/infra/dns-1": "configured"}
    ),
    "Helm": lambda s, owner: f'2026-03-02 {clock(s)} INFO Patch Secret "dns-1" in namespace infra release={owner}',
    "Crossplane": lambda s, owner: zap(
        s, "info", "requested update of external resource", request={"name": owner}, **{"external-name": "dns-1"}
    ),
    "cert-manager": by_field("resource_name", "updated secret", resource_namespace="a", related_resource_name="dns-1"),
    "CreateOrUpdate": by_reconcile("Reconciled Service", service="infra/dns-1", operation="updated"),
    "two loggers": lambda s, owner: f"2026-03-02T{clock(s)}Z\tINFO\t{owner}\tScaled Deployment infra/dns-1",
    "before the verb": lambda s, owner: zap(s, "info", f'manager "{owner}" overwrote a field of Service infra/dns-1'),
    "while it writes": lambda s, owner: zap(s, "info", f"{owner} is rewriting Service infra/dns-1"),
    "OpenTelemetry": by_field("owner", "Updated Secret", **{"k8s.secret.name": "dns-1", "k8s.namespace.name": "a"}),
    "two loggers, two wordings": lambda s, owner: zap(
        s, "info", f"replaced {'serving ' * (owner == 'beta')}Secret a/dns-1", logger=owner
    ),
    "a pair in the message": lambda s, owner: zap(s, "info", f"patched secret infra/dns-1 fieldManager={owner}"),
    "a field of an unknown kind": lambda s, owner: zap(s, "info", "Updated Secret a/dns-1", nodeGroup=f"a/{owner}"),
    "a logger in a line of text": lambda s, owner: f"2026-03-02 {clock(s)} INFO [{owner}] scaled Deployment a/dns-1",
    "a tag in the message": lambda s, owner: zap(s, "info", f"[{owner}] scaled Deployment a/dns-1"),
    "each in a field of its own": lambda s, owner: zap(
        s, "info", "scaled Deployment a/dns-1", **{"controller" if owner == "beta" else "application": owner}
    ),
    "a kind of two words": by_field("controller_name", "route table written", routeTable="net/dns-1"),
    "with its API group": by_field("release", "applied", resource="apps/v1/Deployment/infra/dns-1"),
}


@pytest.mark.parametrize("name", WORDINGS)
def test_an_object_that_two_owners_write_in_turn(name):
    (finding,) = findings_of(each(WORDINGS[name]))
    assert (finding.kind, finding.incidents, finding.seconds) == ("stall", 1, 95)
    assert finding.subjects[0].endswith("dns-1")
    assert all(word in finding.title for word in ("dns-1", "alpha", "beta", "20 times"))
    assert len(finding.evidence) == 2


WRITE = WORDINGS["in the message"]
HEALTHY = {
    "one owner": each(WRITE, ["alpha"] * 40),
    "many owners, once each": each(WRITE, [f"t{n}" for n in range(40)]),
    "one that stays and many that pass": each(WRITE, [name for n in range(20) for name in ("alpha", f"t{n}")]),
    "one handover": each(WRITE, sorted(OWNERS)),
    "a few turns": each(WRITE, OWNERS[:6]),
    "a slow resync": each(WRITE, every=300),
    "each its own object": each(lambda s, owner: by_reconcile(f"Updated ConfigMap infra/{owner}-dns")(s, owner)),
    "one name, two kinds": each(
        lambda s, owner: by_reconcile(f"Updated {'Secret' if owner == 'beta' else 'Service'} infra/dns-1")(s, owner)
    ),
    "nothing to write": each(by_reconcile("ConfigMap infra/dns-1 unchanged, skipping update")),
    "one attempt for several parents": each(
        lambda s, owner: zap(s, "info", "Updated Route a/b-1", gateway=owner, reconcileID=f"r{s // 10}")
    ),
    "a denied write": each(by_reconcile("ConfigMap infra/dns-1 was not updated")),
    "two places in the code": each(lambda s, owner: zap(s, "info", "Updated Secret a/b-1", source=f"{owner}.go:4")),
    "each in its namespace": each(lambda s, o: zap(s, "info", 'Updated Secret "tls"', namespace=o, owner=o)),
    "each in its cluster": each(lambda s, o: zap(s, "info", "Updated Secret a/tls", cluster=o, application=o)),
    "many with a bare name": each(by_field("tenant", 'Updated Secret "tls"'), ["a", "b", "c"] * 10),
    "reconciled without a change": each(by_reconcile("Reconciled Service a/b-1", operation="unchanged")),
    "applied without a change": each(by_reconcile("server-side apply completed", output={"Secret/a/b": "unchanged"})),
    "one writer, woken in two ways": each(by_field("triggeredBy", "Updated Secret a/b-1"), ["timer", "webhook"] * 10),
    "a shared template": each(by_reconcile("applied template base/web")),
    "a shared source": each(by_reconcile("updated Deployment using ConfigMap shared/base")),
    "a logger and its child": each(by_field("logger", "Updated Secret a/b-1"), ["sync", "sync.client"] * 10),
    "before and after one write": each(
        lambda s, owner: zap(s, "info", f"Updat{'ed' if owner == 'beta' else 'ing'} Secret a/b-1", logger=owner)
    ),
    "two threads": each(lambda s, o: f"2026-03-02 {clock(s)} INFO [pool-{len(o)}] scaled Deployment a/b-1"),
    "one controller that does not always say for whom": each(
        lambda s, o: zap(s, "info", "Updated Secret a/b-1", controller="sync", **({"owner": o} if o == "beta" else {}))
    ),
    "two containers": each(lambda s, o: zap(s, "info", f"Updated Deployment a/b-1 for container {o}")),
    "a status": each(by_reconcile("Updated status of Gateway infra/dns-1")),
    "a shared parent": each(by_reconcile("Updated HTTPRoute", gateway="infra/dns-1")),
    "a shared parent in the message": each(by_reconcile("Updated route for gateway infra/dns-1")),
    "the logger's own pod": each(by_reconcile("applied changes", pod="infra/dns-1")),
    "two controllers, each its own part": each(
        lambda s, owner: zap(s, "info", f"updated the {owner} rules", name="dns-1", controller=owner)
    ),
}


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_writes_are_no_finding(name):
    assert findings_of(HEALTHY[name]) == []


def test_rewrites_lead_and_are_tied_to_the_waits_on_their_object():
    waits = [
        zap(second, "info", f"Waiting for ConfigMap infra/{name} to be loaded by {by}")
        for second in range(0, 400, 10)
        for name, by in (("other-1", "them"), ("dns-1", "us"))
    ]
    rewrites, tied, other = findings_of(sorted([*each(WRITE), *waits], key=lambda line: line.split('"')[7]))
    assert rewrites.title == "ConfigMap infra/dns-1 is rewritten in turn by shop/alpha and shop/beta, 20 times in 95 s"
    assert (rewrites.related, tied.related, other.related) == ([tied.fingerprint], [rewrites.fingerprint], [])


@pytest.mark.parametrize(
    "wait",
    [
        by_reconcile("Deployment infra/dns-1 is not ready"),
        by_reconcile("waiting for the rollout", deployment="infra/dns-1"),
        by_reconcile("waiting for the rollout", deployment={"name": "dns-1", "namespace": "infra"}),
        by_field("application", "waiting for healthy state of apps/Deployment/dns-1"),
    ],
)
def test_a_successful_write_does_not_end_the_wait_for_its_object(wait):
    writes = each(by_reconcile("Successfully applied Deployment infra/dns-1"))
    lines = [line for pair in zip(writes, each(wait, ["alpha"] * 20), strict=True) for line in pair]
    rewrites, tied = findings_of(lines)
    assert rewrites.related == [tied.fingerprint]


def test_a_dns_record_has_no_namespace():
    (finding,) = findings_of(each(by_reconcile("Desired change: UPSERT api.example.com A")))
    assert finding.subjects == ["api.example.com"]


def test_namespaces_are_named_where_their_objects_change():
    def write(second, owner):
        return zap(second, "info", "Updated Secret infra/dns-1", name=f"cart-{second}", namespace=owner)

    (finding,) = findings_of(each(write))
    assert "by the namespaces alpha and beta" in finding.title
    assert "infra/dns-1" in finding.evidence[0].text

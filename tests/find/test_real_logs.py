"""The public logs give their labelled values. The snapshot shows what a change of masks regroups."""

import json
import os
from pathlib import Path

import pytest

from benchmarks.inputs import controller_copies
from tests.find.logs import report_of

SNAPSHOT = Path(__file__).with_name("groups.snapshot")


@pytest.fixture(scope="module")
def controller(shared):
    return report_of((shared / "samples/maas-controller.log").read_bytes())


def test_the_controller_log_gives_its_causes(controller):
    errors = [finding for finding in controller.findings if finding.kind == "error"]
    assert (controller.coverage.records, controller.coverage.errors, controller.coverage.complete) == (15875, 586, True)
    assert len(controller.findings) <= 12
    assert sorted((finding.records, finding.incidents, finding.folded) for finding in errors) == [
        (1, 1, True),
        (6, 3, False),
        (6, 6, True),
        (28, 14, False),
        (38, 19, False),
        (72, 36, False),
        (215, 172, True),
        (220, 110, False),
    ]
    assert controller.run.outcome == "unknown"


def test_its_longest_policy_wait_is_among_the_first_five(controller):
    assert (3, 171) in [(finding.incidents, finding.seconds) for finding in controller.findings[:5]]


def test_the_rewritten_policy_leads_and_is_tied_to_its_waits(controller):
    rewrites, wait = controller.findings[:2]
    assert (rewrites.kind, rewrites.subjects, rewrites.incidents) == (
        "stall",
        ["openshift-ingress/maas-gateway-auth"],
        3,
    )
    assert all(owner in rewrites.title for owner in ("models-as-a-service", "ai-tenant-e2e-mt-79764701"))
    assert (wait.seconds, wait.related) == (171, [rewrites.fingerprint])
    assert sum(bool(finding.writers) for finding in controller.findings) == 1


def test_the_commonest_error_keeps_its_remedy_and_names_the_object_hit_most(controller):
    (finding,) = (finding for finding in controller.findings if finding.records == 220)
    assert finding.title == (
        "ExternalModel <name> is attached to several gateways <list>; set spec.tenantRef to select the tenant"
    )
    assert finding.subjects[0].endswith("/e2e-shr-amb-28dbed-ambiguous")


def test_fresh_ids_and_another_layout_keep_every_fingerprint(shared, controller):
    (copy,) = controller_copies(shared / "samples/maas-controller.log", 1, one_a_line=True)
    summary = [[(f.fingerprint, f.records, f.incidents) for f in r.findings] for r in (report_of(copy), controller)]
    assert summary[0] == summary[1]


@pytest.mark.parametrize(
    ("name", "records", "groups"), [("odh-model-controller.log", 488, [1, 2]), ("kuadrant-operator.log", 491, [1, 19])]
)
def test_the_other_samples(shared, name, records, groups):
    report = report_of((shared / "samples" / name).read_bytes())
    assert report.coverage.records == records
    assert sorted(finding.records for finding in report.findings) == groups


def test_the_controllers_corpus(corpus):
    folder = corpus("controllers")
    rows = []
    for case in map(json.loads, (folder / "cases.jsonl").read_text().splitlines()):
        report = report_of((folder / case["log"]).read_bytes())
        errors = [finding for finding in report.findings if finding.kind == "error"]
        assert report.coverage.errors == sum(finding.records for finding in errors) == case["errors"], case["log"]
        assert len(errors) <= 15
        rows += sorted(f"{case['log']} {f.kind} {f.fingerprint} {f.records} {f.incidents}\n" for f in report.findings)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        SNAPSHOT.write_text("".join(rows))
    assert "".join(rows) == SNAPSHOT.read_text(), "if this regrouping is meant, see docs/service-logs.md"

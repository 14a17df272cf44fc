"""Each service's payload, checked by its vendor's library or schema where there is one."""

import json
import re
from dataclasses import replace
from functools import cache
from importlib.resources import files

import pytest
from google.apps import chat_v1
from hypothesis import example, given, settings
from hypothesis import strategies as st
from jsonschema import Draft6Validator, ValidationError
from slack_sdk.models.blocks import Block

from cisift.model.codec import from_json, to_json
from cisift.model.errors import UsageError
from cisift.model.report import Report
from cisift.model.result import MemberCoverage
from cisift.present import chat
from cisift.present.chat.shared_parts import notification
from cisift.present.summary import notice, summarize_report
from tests.present.markup_checks import ADDRESS, CONTROL, MENTION, markdown_structure, running_text, walk
from tests.present.reports import ACTIVE, filled_with, hostile_text, long_text, report, typical

SERVICES = [kind for kind in chat.KINDS if kind != "json"]
NOW = "2026-11-02T14:43:20Z"
seeded = settings(max_examples=25, derandomize=True, deadline=None, database=None)


def body_of(kind, made, report_url=None):
    return chat.render(kind, summarize_report(made, report_url=report_url), made, timestamp=NOW)


def units(text):
    return len(text.encode("utf-16-le")) // 2


def check_slack(body):
    payload = json.loads(body)
    assert len(payload["blocks"]) <= 50
    assert units(payload["blocks"][0]["text"]["text"]) <= 150
    for block in payload["blocks"]:
        assert Block.parse(block).to_dict()["type"] == block["type"]
    for node in walk(payload):
        if isinstance(node, dict) and isinstance(node.get("text"), str):
            assert 1 <= units(node["text"]) <= 3000


@cache
def card_validator():
    return Draft6Validator(json.loads((files("adaptive_cards") / "schemas/schema-1.4.json").read_bytes()))


def check_teams(body):
    payload = json.loads(body)
    (attachment,) = payload["attachments"]
    assert (payload["type"], attachment["contentType"]) == ("message", "application/vnd.microsoft.card.adaptive")
    assert len(json.dumps(payload)) <= 28_000
    assert attachment["content"].pop("msteams") == {"width": "Full"}  # Teams' own extension of the schema
    card_validator().validate(attachment["content"])


def check_discord(body):
    payload = json.loads(body)
    (embed,) = payload["embeds"]
    title, description, footer = embed["title"], embed.get("description", ""), embed.get("footer", {}).get("text", "")
    assert payload["allowed_mentions"] == {"parse": []}
    assert units(title) <= 256
    assert units(description) <= 4096
    assert units(footer) <= 2048
    assert units(title + description + footer) <= 6000


def check_googlechat(body):
    message = chat_v1.Message.from_json(body)
    assert not message.text
    assert len(body) <= 32_000
    assert 1 <= sum(len(section.widgets) for section in message.cards_v2[0].card.sections) <= 100


def check_mattermost(body):
    assert 1 <= units(json.loads(body)["text"]) <= 16_383


CHECKS = dict(zip(SERVICES, (check_slack, check_teams, check_discord, check_googlechat, check_mattermost), strict=True))


@pytest.mark.parametrize("kind", SERVICES)
def test_every_service_is_told_the_same(kind):
    body = body_of(kind, typical(), "https://reports.example.com/8841?a=1&b=2")
    CHECKS[kind](body)
    text = chat.plain_text(kind, body)
    assert text.startswith("❌ shop/e2e #8841 failed\n")
    said = (
        *("main · 3f2a91c · 2 of 214 tests failed", "NEW", "test_refund_is_booked: AssertionError", "v1-5be0c1a7"),
        *(">   assert reply.status == 200", "Logged while test_refund_is_booked ran", "3 runs in a row"),
        *("Cart <name> belongs to several stores", "1 not seen to recover", "owner: platform", "Known issue"),
        *("Folded: 214", "Read 2 of 2 files", "https://reports.example.com/8841?a=1&b=2", "ci.example.com/8841"),
    )
    assert [words for words in said if words not in text] == []


@pytest.mark.parametrize("kind", SERVICES)
def test_a_bare_report_and_a_notice_are_valid(kind):
    CHECKS[kind](body_of(kind, report(outcome="passed")))
    body = chat.render(kind, notice("30 messages this hour: the rest are held back"), None, timestamp=NOW)
    CHECKS[kind](body)
    assert "the rest are held back" in chat.plain_text(kind, body)


def test_the_card_schema_refuses_what_teams_would():
    payload = json.loads(body_of("teams", typical()))
    payload["attachments"][0]["content"]["body"][0]["inlines"][0]["bold"] = True
    with pytest.raises(ValidationError):
        check_teams(json.dumps(payload))


@pytest.mark.parametrize("kind", SERVICES)
@settings(seeded, max_examples=10)
@given(text=long_text, url_length=st.sampled_from([0, 280, 1470]))
@example(text="😀" * 5000, url_length=1470)
@example(text="&" * 5000, url_length=270)
@example(text="@<" * 5000, url_length=1470)
@example(text='"' * 5000, url_length=1470)
@example(text="", url_length=0)
def test_no_report_passes_a_limit(kind, text, url_length):
    url = "https://ci.example.com/" + "&" * url_length
    body = body_of(kind, filled_with(text, url=url), url)
    CHECKS[kind](body)
    shown = chat.plain_text(kind, body)
    assert shown.partition("\n")[0].endswith("failed")
    assert shown.count("v1-0000000") == 5


def assert_stays_text(kind, text):
    payload = json.loads(body_of(kind, filled_with(f"a{text}", findings=2)))
    for value in walk(payload):
        if isinstance(value, str) and not value.startswith("http://adaptivecards.io/"):
            assert not MENTION.search(value)
            assert not re.search(r"https?://|\{\{DATE" if kind == "teams" else "https?://", value)
            assert not CONTROL.search(value)
    {"slack": slack_is_inert, "teams": teams_is_inert, "googlechat": googlechat_is_inert}.get(kind, markdown_is_inert)(
        payload
    )


def slack_is_inert(payload):
    assert not re.search("[<>`*]", payload["text"])
    assert not ADDRESS.search(payload["text"])
    assert payload["mrkdwn"] is False
    assert not any(node.get("type") in ("mrkdwn", "link") for node in walk(payload) if isinstance(node, dict))


def teams_is_inert(payload):
    card = payload["attachments"][0]["content"]
    assert {node["type"] for node in walk(card) if isinstance(node, dict) and "text" in node} == {"TextRun"}
    assert not ADDRESS.search(json.dumps([card["body"], card["fallbackText"]]))


def googlechat_is_inert(payload):
    ours = re.compile(r'</?(?:b|br|font)>|<font color="#80868b">')
    texts = [value for value in walk(payload) if isinstance(value, str)]
    assert not any(ADDRESS.search(text) or "<" in ours.sub("", text) for text in texts)


def markdown_of(payload):
    return payload.get("text") or "{title}\n\n{description}".format(**payload["embeds"][0])


def markdown_is_inert(payload):
    harmless = json.loads(body_of("mattermost" if "text" in payload else "discord", filled_with("a", findings=2)))
    text = markdown_of(payload)
    assert markdown_structure(text) == markdown_structure(markdown_of(harmless))
    assert not ADDRESS.search(running_text(text))
    assert not re.search(r"~victim|:smile:", running_text(text))
    assert "|" not in payload.get("text", "")


@pytest.mark.parametrize("kind", SERVICES)
def test_no_known_trigger_mentions_links_or_formats(kind):
    for text in ACTIVE:
        assert_stays_text(kind, f" {text} ")


@pytest.mark.parametrize("kind", SERVICES)
@seeded
@given(text=hostile_text)
def test_no_mixture_of_triggers_does(kind, text):
    assert_stays_text(kind, text)


@pytest.mark.parametrize("kind", SERVICES)
@seeded
@given(tail=hostile_text)
def test_the_url_of_a_run_gives_at_most_its_own_link(kind, tail):
    payload = json.loads(body_of(kind, report(url="https://ci.example.com/" + tail)))
    assert not any(MENTION.search(value) for value in walk(payload) if isinstance(value, str))
    if kind == "slack":
        for node in walk(payload):
            if isinstance(node, dict) and node.get("type") == "mrkdwn":
                assert re.fullmatch(r"<https://ci\.example\.com/[^<>|\s]*\|CI run>", node["text"])
    elif kind in ("discord", "mattermost"):
        targets = [href for _, href, _ in markdown_structure(markdown_of(payload)) if href]
        assert len(targets) <= 1
        assert all(href.startswith("https://ci.example.com/") for href in targets)
        assert "evil" not in running_text(markdown_of(payload))


def test_a_small_report_is_the_data_of_the_json_event_unchanged():
    assert json.loads(body_of("json", typical())) == {
        "type": "run.analyzed",
        "timestamp": NOW,
        "data": json.loads(to_json(typical())),
    }


def test_a_large_json_event_loses_only_evidence_and_members():
    large = filled_with("x" * 200, findings=500)
    lost = MemberCoverage("lost.log", note="cut short", complete=False)
    large.coverage.members = [*(MemberCoverage(f"{number}.log", 1) for number in range(100_000)), lost]
    sent = from_json(Report, json.dumps(json.loads(body_of("json", large))["data"]))
    assert [each.fingerprint for each in sent.findings] == [each.fingerprint for each in large.findings]
    assert sent.findings[0].evidence
    assert not sent.findings[-1].evidence
    assert (len(sent.coverage.members), sent.coverage.members[0]) == (20, lost)
    assert sent.coverage.records == large.coverage.records
    assert large.findings[-1].evidence


def test_a_notice_is_a_json_event_of_its_own_type():
    event = json.loads(chat.render("json", notice("a test"), None, timestamp=NOW))
    assert (event["type"], event["data"]) == ("cisift.notice", {"text": "a test"})


@pytest.mark.parametrize("kind", chat.KINDS)
def test_what_was_posted_is_safe_to_print(kind):
    assert not CONTROL.search(chat.plain_text(kind, body_of(kind, filled_with("\x1b[2J\x9b\u202e"))))


def test_an_unknown_kind_is_refused_by_name():
    with pytest.raises(UsageError, match=r"'irc'.*slack"):
        body_of("irc", typical())


@pytest.mark.parametrize("kind", SERVICES)
def test_the_blame_comes_before_the_caveats_and_the_findings(kind):
    summary = replace(summarize_report(typical()), blame="Probably a flake: it has gone away before", notes=["Caveat"])
    text = chat.plain_text(kind, chat.render(kind, summary, None, timestamp=NOW))
    assert text.split("\n")[1:].index(summary.blame) <= 2
    assert text.index(summary.blame) < text.index("Caveat") < text.index("test_refund_is_booked")
    assert notification(summary).startswith("shop/e2e #8841 failed · Probably a flake · test_refund_is_booked")

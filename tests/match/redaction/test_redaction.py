import base64
import json
import random
import re

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from cisift.match.redaction import KINDS, MASK, redact
from cisift.match.redaction.kind import FILLERS

SECRETS = [(kind, example) for kind in KINDS for example in kind.secrets]
HARMLESS = [example for kind in KINDS for example in kind.harmless]


def filled(example):
    return re.sub(r"\{(\w+)\}", lambda name: FILLERS.get(name[1], name[0]), example)


def leaks(text):
    return [filler for filler in FILLERS.values() if filler[:8] in text or filler[-8:] in text]


def key_lines(count=6):
    body = base64.b64encode(random.Random(7).randbytes(48 * count - 20)).decode()
    return [body[start : start + 64] for start in range(0, len(body), 64)]


def test_any_one_line_of_a_key_is_masked():
    assert {redact(line) for line in key_lines(500)[:-1]} == {MASK}


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_each_kind_has_examples_of_both_sorts(kind):
    assert kind.harmless
    assert kind.secrets
    assert all(leaks(filled(example)) for example in kind.secrets)


@pytest.mark.parametrize(("kind", "example"), SECRETS, ids=[example for _, example in SECRETS])
def test_secret_is_masked(kind, example):
    text = filled(example)
    hidden = {position for start, end in kind.find(text) for position in range(start, end)}
    assert not leaks("".join(character for position, character in enumerate(text) if position not in hidden))
    for wrapped in (
        text,
        f"before\n{text}\nafter\n",
        f"before\n{text}\nafter".replace("\n", "\r\n"),
    ):
        masked = redact(wrapped)
        assert not leaks(masked)
        assert masked.count("\n") == wrapped.count("\n")
        assert masked.count("\r") == wrapped.count("\r")
        assert ("after" in masked) == ("after" in wrapped)
        assert redact(masked) == masked


@pytest.mark.parametrize("example", [example for _, example in SECRETS])
def test_secret_is_masked_inside_a_json_record_that_stays_valid(example):
    masked = redact(json.dumps({"msg": "output:\n" + filled(example) + "\n", "pod": "api-0"}))
    assert not leaks(masked)
    assert json.loads(masked)["pod"] == "api-0"


@pytest.mark.parametrize("text", HARMLESS)
def test_near_miss_stays_readable(text):
    assert redact(text) == text
    record = json.dumps({"msg": text, "pod": "api-0"})
    assert redact(record) == record


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dial postgres://shop:{word}@db:5432/shop failed", "dial postgres://shop:#@db:5432/shop failed"),
        ("GET /a?token={short}&page=2: 403", "GET /a?token=#&page=2: 403"),
        ("Server=db;Password={word};Encrypt=true", "Server=db;Password=#;Encrypt=true"),
        ('{"password":"{word}","user":"ann"}', '{"password":"#","user":"ann"}'),
        ("PGPASSWORD={word} psql -h db", "PGPASSWORD=# psql -h db"),
        ("connect(password={short}) failed", "connect(password=#) failed"),
        ("Authorization: Bearer {mixed} was refused", "Authorization: Bearer # was refused"),
    ],
)
def test_only_the_secret_goes(text, expected):
    assert redact(filled(text)) == expected.replace("#", MASK)


@pytest.mark.parametrize(
    ("command", "password"),
    [
        ("mysql -uroot -p{} shop", "1234"),
        ("sshpass -p {} ssh -p 2222 host", "0042"),
        ("redis-cli -p 6379 -a {} ping", "12345"),
        ("curl -u ci:{} localhost:8080", "1234"),
        ("docker login -u ci -p {} registry", "-Xk29dj3LqP0"),
        ("Command '['docker', 'login', '-p', '{}']' failed", "-Xk29dj3LqP0"),
        ("deploy --password {} --dry-run", "-Xk29dj3LqP0"),
    ],
)
def test_a_password_that_looks_like_a_port_or_an_option_is_masked(command, password):
    assert redact(command.format(password)) == command.format(MASK)


@pytest.mark.parametrize(
    "command",
    [
        "sshpass -e ssh -p 2222 host",
        "docker run -u 1000 -p 8080 shop",
        "psql --username ci -p 5432",
        "mysql -h db -p 3306",
        "mysql -p -P3306 -hdb1.example",
        "mysql -p -ushop_2024",
    ],
)
def test_a_port_or_an_option_stays_readable(command):
    assert redact(command) == command


@pytest.mark.parametrize("prefix", ["", "    ", "E       ", "#12 3.041 "])
def test_any_window_of_a_private_key_is_masked(prefix):
    body = key_lines()
    lines = [
        "loading",
        "-----BEGIN PRIVATE" + " KEY-----",
        *body,
        "-----END PRIVATE" + " KEY-----",
        "could not parse it",
    ]
    for first in range(len(lines)):
        for last in range(first + 1, len(lines) + 1):
            window = lines[first:last]
            if window == body[-1:]:
                continue  # a short run of base64 by itself is like any other
            masked = redact("\n".join(prefix + line for line in window))
            assert not [line for line in body if line[:12] in masked]
            assert [line for line in window if line not in body and line not in masked] == []


FRAGMENTS = sorted({part for _, example in SECRETS for part in re.split(r"(\W)", filled(example)) if part} | {MASK})


@seed(1)
@settings(max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.sampled_from([filled(e) for _, e in SECRETS]) | st.text(max_size=3)))
def test_any_text_keeps_its_lines_and_is_masked_once(parts):
    text = "".join(parts)
    masked = redact(text)
    assert masked.count("\n") == text.count("\n")
    assert redact(masked) == masked


def test_a_name_that_is_not_valid_unicode_passes():
    assert redact("caf\udce9.log") == "caf\udce9.log"

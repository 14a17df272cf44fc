"""The real `sam deploy` to MiniStack: the first release, then an update to this one. The tests run in order."""

import hashlib
import json
import re
import shlex
import shutil
import socket
import subprocess
import tarfile
import tomllib
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import yaml

from cisift.adapters.stack import Stack
from scripts.build_output import BUILD, ROOT
from scripts.serve_for_sam import SAMPLE
from tests.cli.operating.served import FAILED_LOG, webhook
from tests.sam.servers import eventually, free_port, in_background, run

RELEASED = ROOT / "build" / "released" / ".aws-sam" / "build"
KEPT = ("Bucket", "Table", "WebhookSecret", "ParseFunction", "AggregateFunction", "PostFunction")


class Account:
    """MiniStack, and a project folder from which SAM deploys to it."""

    def __init__(self, environment, port, folder, hook):
        self.port, self.folder, self.hook = port, folder, hook
        self.url = f"http://127.0.0.1:{port}"
        self.environment = environment | {"AWS_ENDPOINT_URL": self.url, "AWS_DEFAULT_REGION": "us-east-1"}
        self.client = Stack("cisift", endpoint_url=self.url).client
        (folder / ".aws-sam").mkdir(parents=True)
        shutil.copy(ROOT / "samconfig.toml", folder)

    def run(self, *words, expect=0, typed=""):
        ran = run([*map(str, words)], self.environment, self.folder, typed)
        assert ran.returncode == expect, ran.stdout + ran.stderr
        return ran.stdout

    def deploy(self, build, *words):
        (self.folder / ".aws-sam" / "build").unlink(missing_ok=True)
        (self.folder / ".aws-sam" / "build").symlink_to(build)
        self.run("sam", "deploy", *words)
        self.client("sqs").set_queue_attributes(QueueUrl=self.output("PostQueueUrl"), Attributes={"DelaySeconds": "1"})

    def would_ask(self):
        """Whether `make deploy` would be guided, and so ask for the webhook."""
        return "--guided" in self.run("make", "-nf", ROOT / "aws.mk", "-o", ".aws-sam/build/template.yaml", "deploy")

    def output(self, name):
        return Stack("cisift", endpoint_url=self.url).output(name)

    def resources(self):
        listed = self.client("cloudformation").describe_stack_resources(StackName="cisift")["StackResources"]
        return {each["LogicalResourceId"]: each["PhysicalResourceId"] for each in listed}

    def secret(self):
        return self.client("secretsmanager").get_secret_value(SecretId=self.output("WebhookSecretArn"))["SecretString"]

    def message(self, text):
        return eventually(lambda: [body for body in self.hook.received if text.encode() in body], text)[-1].decode()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def account(environment, home):
    port = free_port()
    # Without the first three it listens on every interface.
    settings = {"BIND_HOST": "127.0.0.1", "SFTP_ENABLED": "0", "IOT_MTLS_ENABLED": "0", "GATEWAY_PORT": str(port)}
    command = [ROOT / ".tools" / "ministack" / "bin" / "ministack"]
    with in_background(command, environment | settings, home / "ministack.log", home), webhook(200) as hook:
        eventually(lambda: listens(port), "MiniStack")
        yield Account(environment, port, home / "project", hook)


def released_for_ministack(folder):
    """MiniStack has no AWS::IAM::RolePolicy, and a blank endpoint would hide the one that it gives each function."""
    shutil.copytree(RELEASED, folder)
    template = yaml.safe_load((folder / "template.yaml").read_text())
    del template["Globals"]["Function"]["Environment"]["Variables"]["AWS_ENDPOINT_URL"]
    policy = template["Resources"]["ParseBucketAccess"]
    policy["Type"], policy["Properties"]["Roles"] = "AWS::IAM::Policy", [policy["Properties"].pop("RoleName")]
    (folder / "template.yaml").write_text(yaml.safe_dump(template))
    return folder


def test_the_copy_of_the_release_is_that_commit():
    paths = ["template.yaml", "functions", "layers"]
    listed = subprocess.run(["git", "ls-tree", "-r", "e816700", *paths], cwd=ROOT, capture_output=True, text=True)
    if listed.returncode:
        pytest.skip("this checkout has no history to compare the copy with")
    with tarfile.open(ROOT / "tests" / "sam" / "e816700.tar.xz") as archive:
        contents = {each.name: archive.extractfile(each).read() for each in archive if each.isfile()}
    copied = {name: hashlib.sha1(b"blob %d\0%s" % (len(data), data)).hexdigest() for name, data in contents.items()}
    assert copied == {name: blob for _, _, blob, name in map(str.split, listed.stdout.splitlines())}


def test_the_release_deploys_and_posts_an_upload(account, home):
    account.deploy(released_for_ministack(home / "released"))
    secret = account.output("WebhookSecretArn")
    account.client("secretsmanager").put_secret_value(SecretId=secret, SecretString=account.hook.url)
    account.run("cisift", "upload", SAMPLE)
    assert "test_rate_limit_recovers" in account.message("#8841")


def test_an_update_keeps_the_data_the_webhook_and_the_functions_names(account):
    before = account.resources()
    account.deploy(BUILD)
    after = account.resources()
    assert "ReadPolicy" in after.keys() - before.keys()
    assert [after[name] for name in KEPT] == [before[name] for name in KEPT]
    assert account.secret() == account.hook.url
    assert len(account.client("lambda").list_functions()["Functions"]) == 3


def test_the_next_upload_knows_the_history_of_the_first(account, home):
    (home / "green.log").write_text("$ make e2e\nFinished: SUCCESS\n")
    facts = ["--job", "shop/e2e", "--run-id", "8842", "--branch", "main", "--finished-at", "2099-01-01T00:00:00Z"]
    report = json.loads(account.run("cisift", "upload", home / "green.log", *facts, "--wait", "--format", "json"))
    assert any("test_rate_limit_recovers" in fixed["title"] for fixed in report["fixed"])
    assert "test_rate_limit_recovers" in account.message("#8842")
    assert "test_rate_limit_recovers" in account.run("cisift", "report", "shop/e2e", "8841")


def test_doctors_advice_mends_the_stack_and_leaves_the_webhook_alone(account):
    advice = re.search(r"fix: .*make deploy ARGS='(.*AlarmEmail=ADDRESS.*)'", account.run("cisift", "doctor"))[1]
    account.deploy(BUILD, *shlex.split(advice.replace("ADDRESS", "ci@example.com ViewerLinkDays=7")))
    saved = tomllib.loads((account.folder / "samconfig.toml").read_text())["default"]["deploy"]["parameters"]
    assert "ci@example.com" in str(saved["parameter_overrides"])
    assert account.secret() == account.hook.url
    assert "nobody is told" not in account.run("cisift", "doctor", "--send-test")
    assert account.message("Test message from the stack cisift")


def test_doctor_finds_a_refused_message_and_redrive_delivers_it(account, home):
    (home / "red.log").write_bytes(FAILED_LOG)
    account.hook.status = 410
    account.run("cisift", "upload", home / "red.log", "--job", "compiler", "--run-id", "31")
    sqs, queue = account.client("sqs"), account.output("PostFailureQueueUrl")
    eventually(lambda: sqs.receive_message(QueueUrl=queue, VisibilityTimeout=0).get("Messages"), "the refusal")
    assert "HTTP 410" in account.run("cisift", "doctor", expect=1)

    account.hook.status = 200
    account.hook.received.clear()
    assert "1 replayed" in account.run("cisift", "redrive")
    assert "tokn" in account.message("#31")
    assert "failure queues are empty" in account.run("cisift", "doctor")


def test_the_messages_link_opens_through_the_function_url(account):
    link = urlsplit(re.search(r"https?://[^\s\"|]+signature=\w+", account.message("#31"))[0].replace("&amp;", "&"))

    def get(query):
        connection = HTTPConnection("127.0.0.1", account.port, timeout=120)
        connection.request("GET", f"{link.path}?{query}", headers={"Host": link.netloc})
        with connection.getresponse() as response:
            return response.status, b"tokn" in response.read()

    assert get(link.query) == (200, True)
    assert get(link.query.replace("expires=", "expires=9")) == (403, False)


def test_a_new_stack_needs_only_the_webhook_and_the_default_answers(account):
    shutil.copy(ROOT / "samconfig.toml", account.folder)
    assert account.would_ask()
    url = "https://chat.invalid/hook"  # never called
    answers = ["fresh", "", "", url]  # the stack's name, the region, WebhookKind and WebhookUrl
    account.run("sam", "deploy", "--guided", typed="\n".join(answers) + "\n" * 40)
    fresh = Stack("fresh", endpoint_url=account.url)
    secret = account.client("secretsmanager").get_secret_value(SecretId=fresh.output("WebhookSecretArn"))
    assert (fresh.description.status, secret["SecretString"]) == ("CREATE_COMPLETE", url)
    assert url not in (account.folder / "samconfig.toml").read_text()
    assert not account.would_ask()

import pytest

from cisift.cli import main
from cisift.cli.operating.stored_config import PREVIOUS_KEY
from cisift.pipeline.storage import CONFIG_KEY
from tests.cli.operating.served import FAILED_LOG

RULE = """[[rules]]
id = "typo"
match = 'unknown type name'
title = "A misspelt type, déjà vu"
examples = ["error: unknown type name 'x'"]
"""
BROKEN = RULE.replace("examples = [\"error: unknown type name 'x'\"]", 'examples = ["all is well"]')


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "cisift.toml").write_bytes(text.encode(encoding))
        return str(tmp_path / "cisift.toml")

    return write


def test_check_accepts_a_good_file_and_names_the_bad_rule(file, capsys):
    assert main(["config", "check", file(RULE)]) == 0
    assert "rules: 1" in capsys.readouterr().out
    assert main(["config", "check", file(BROKEN)]) == 2
    assert "rule 'typo'" in capsys.readouterr().err
    assert main(["config", "check", file(RULE) + ".gone"]) == 2
    assert "No such file" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_pushed_rule_applies_to_the_next_upload(served, file, encoding):
    assert served.run("config", "push", file(RULE, encoding)).code == 0
    assert served.run("config", "show").out == RULE
    served.stack.upload("uploads/compiler/1/build.log", FAILED_LOG)
    served.stack.pump()
    assert served.stack.report("uploads/compiler/1/build.log").findings[0].title == "A misspelt type, déjà vu"


def test_a_broken_file_is_not_stored_and_a_replaced_one_is_kept(served, file):
    assert "defaults apply" in served.run("config", "show").err
    served.run("config", "push", file(RULE))
    assert served.run("config", "push", file(BROKEN)).code == 2
    assert served.run("config", "show").out == RULE

    served.run("config", "push", file('notify = "always"'))
    assert "holds this already" in served.run("config", "push", file('notify = "always"')).out
    kept = served.stack.client("s3").get_object(Bucket=served.outputs["BucketName"], Key=PREVIOUS_KEY)
    assert kept["Body"].read().decode() == RULE


def test_show_prints_a_broken_file_and_says_what_is_wrong(serve):
    ran = serve(config=BROKEN.encode()).run("config", "show")
    assert (ran.code, ran.out) == (2, BROKEN)
    assert f"{CONFIG_KEY}: rule 'typo'" in ran.err

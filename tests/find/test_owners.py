import pytest

from cisift.files import read_run
from cisift.model.result import Location
from tests.judge.report.builders import CONFIG, alone, failed, failed_test

PLAIN = """# Who answers for what
*                @shop/everyone
*.js             @shop/web  # and nobody else
/src/pay/        @shop/payments ana@example.com
docs/*           @shop/writers
**/logs          @shop/platform
cart             @shop/cart
/src/pay/vendor/
my\\ files/       @shop/files
"""
SECTIONS = "[Backend] @shop/backend\n*.c\n\n^[Money][2]\n/src/pay/ @shop/payments\n"


def owner_of(tmp_path, file, rules=PLAIN, place="CODEOWNERS", encoding="utf-8"):
    (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / place).write_bytes(rules.encode(encoding))
    upload = read_run([str(tmp_path)], CONFIG, must_be_readable=False)
    return alone(upload, failed(failed_test("test_a", location=Location(file, 5)))).findings[0].owner


@pytest.mark.parametrize(
    ("file", "owner"),
    [
        ("setup.py", "@shop/everyone"),
        ("web/app/main.js", "@shop/web"),
        ("src/pay/card/charge.js", "@shop/payments ana@example.com"),
        ("old/src/pay/charge.py", "@shop/everyone"),
        ("docs/conf.py", "@shop/writers"),
        ("docs/api/conf.py", "@shop/everyone"),
        ("a/b/logs/c/rotate.py", "@shop/platform"),
        ("src/cart/total.py", "@shop/cart"),
        ("src/pay/vendor/card.py", None),
    ],
)
def test_the_last_matching_rule_names_the_owners(tmp_path, file, owner):
    assert owner_of(tmp_path, file) == owner


def test_each_of_gitlabs_sections_names_an_owner(tmp_path):
    assert owner_of(tmp_path, "src/pay/card.py", SECTIONS.replace("*.c", "*.py")) == "@shop/backend @shop/payments"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_owner(tmp_path, encoding):
    assert owner_of(tmp_path, "a.py", "*.py @shop/api\r\n", ".github/CODEOWNERS", encoding) == "@shop/api"


def test_a_dependencys_file_does_not_count(tmp_path):
    assert owner_of(tmp_path, "a.py", place="node_modules/left-pad/CODEOWNERS") is None


def test_a_file_past_the_limit_is_not_used_in_part(tmp_path):
    assert owner_of(tmp_path, "a.py", "* @shop/everyone\n" * 10_001) is None

"""`cisift rules`: lists the rules, or checks each against its examples."""

import argparse
from collections.abc import Sequence

from cisift.config import load_config
from cisift.find.builds import line_rules
from cisift.match.rules import failed_examples, service_rules
from cisift.match.rules.ruleset import Exemplified
from cisift.present.render.terminal import inert


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("list", "test"))
    parser.add_argument("file", nargs="?", metavar="FILE", help="the same as --config")
    parser.add_argument("--config", metavar="FILE", help="a TOML file with rules of your own")


def run(arguments: argparse.Namespace) -> int:
    # Loading refuses a rule of the user's that fails its examples, by name.
    groups: dict[str, Sequence[Exemplified]] = {
        "yours": load_config(arguments.config or arguments.file).rules,
        "service": service_rules(),
        "build": line_rules(),
    }
    if arguments.action == "list":
        for origin, rules in groups.items():
            for rule in rules:
                print(inert(f"{origin:8} {rule.id:34} {rule.examples[0]}")[:120])
        return 0
    every_rule = [rule for rules in groups.values() for rule in rules]
    problems = [f"rule '{rule.id}' {problem}" for rule in every_rule for problem in failed_examples(rule)]
    for problem in problems:
        print(inert(problem))
    examples = sum(len(rule.examples) + len(rule.counterexamples) for rule in every_rule)
    print(f"{len(every_rule)} rules ({len(groups['yours'])} yours), {examples} examples, {len(problems)} wrong")
    return 2 if problems else 0

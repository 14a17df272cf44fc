"""Rules are data: a pattern, a title, and examples that prove the pattern."""

from cisift.match.rules.ruleset import RuleSet, apply_rule, failed_examples, load_rules, service_rules

__all__ = ["RuleSet", "apply_rule", "failed_examples", "load_rules", "service_rules"]

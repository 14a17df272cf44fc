"""Retrains the ranker: python -m training.train travis.tar.xz [--check]"""

import argparse
import json
import tarfile
import tempfile
from pathlib import Path
from unittest.mock import patch

from cisift.find.builds import catalog
from cisift.find.builds.ranker import WEIGHTS_FILE
from training.corpus import Case, Scores, average, load
from training.fitting import cross_validate, examples, fit, held_out_weights

_KINDS_OF_TOOLS = ("test", "verdict", "diagnostic", "lint", "tool", "dependency", "crash", "network")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder that holds cases.jsonl, or a tar archive of one")
    parser.add_argument("--check", action="store_true", help="only cross-validate, and list the logs missed at 10")
    parser.add_argument(
        "--without-tool-rules", action="store_true", help="only cross-validate, as if no tool had a rule"
    )
    options = parser.parse_args()
    if not options.corpus.exists():
        parser.error(f"no such corpus: {options.corpus}")

    cases = _load(options.corpus)
    scores = _without_tool_rules(cases, options.corpus) if options.without_tool_rules else cross_validate(cases)
    if options.check or options.without_tool_rules:
        for case, score in zip(cases, scores, strict=True):
            if not score.hit_at_10:
                print(f"missed {case.log}, labelled from line {min(case.causes[-1], default=0)}")
    else:
        WEIGHTS_FILE.write_text(json.dumps(fit(examples(cases)), indent=2) + "\n")
        print(f"wrote {WEIGHTS_FILE}")
    print("cross-validated by project: hit@10 {:.3f}, hit@30 {:.3f}, cover@30 {:.3f}".format(*average(scores)))


def _without_tool_rules(cases: list[Case], corpus: Path) -> list[Scores]:
    """A guide to unknown tools: the usual held-out weights, on logs that only the general rules have read."""
    weights = held_out_weights(cases)
    general = tuple(rule for rule in catalog.line_rules() if rule.kind not in _KINDS_OF_TOOLS)
    catalog.forget_rules()
    with patch.object(catalog, "line_rules", return_value=general):
        return [case.score(weights[case.project]) for case in _load(corpus, runners=False)]


def _load(corpus: Path, *, runners: bool = True) -> list[Case]:
    if corpus.is_dir():
        return load(corpus, runners=runners)
    with tempfile.TemporaryDirectory() as folder, tarfile.open(corpus) as archive:
        archive.extractall(folder, filter="data")
        return load(Path(folder), runners=runners)


if __name__ == "__main__":
    main()

"""Where `sam build` leaves its output, and how Lambda would run it."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / ".aws-sam" / "build"
LAYER = BUILD / "CoreLayer"
LAMBDA_PYTHON = ROOT / ".tools" / "lambda" / "bin" / "python3.13"

# Each function's folder under functions/, and its logical id in the template, in the order that an upload passes them.
FUNCTIONS = {
    "parse_archive": "ParseFunction",
    "aggregate_findings": "AggregateFunction",
    "post_summary": "PostFunction",
}

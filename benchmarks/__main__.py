"""Prints each figure beside its target, and exits with 1 if one is missed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.handler import measure_handler
from benchmarks.process import Cost, best, measure

INPUTS = Path("build/bench")
SHARED = Path(os.environ.get("CISIFT_SHARED", "../shared"))
NAMES = {
    "lines": "JSON records, one a line",
    "together": "JSON records run together",
    "builds": "build logs",
    "files": "a tar.gz of small files",
    "errors": "every record a different error",
}
RELEASE = "e816700"
ROUNDS = 7
DRAIN3_SECONDS = 20
PEAK_MEGABYTES = 200

missed: list[str] = []


def path_of(name: str, scale: int = 1) -> Path:
    return next(INPUTS.glob(f"{name}-{scale}.*"))


def analyze(path: Path) -> list[object]:
    return [Path(sys.executable).with_name("cisift"), "analyze", "--format", "json", "--outcome", "failed", path]


def peer(*arguments: object) -> list[object]:
    return [sys.executable, "-m", "benchmarks.peers", *arguments]


def show(what: str, size: int, cost: Cost) -> float:
    rate = size / 1e6 / cost.seconds
    print(
        f"{what:58}{size / 1e6:8.1f} MB{cost.seconds:8.2f} s{rate:8.1f} MB/s{cost.megabytes:6.0f} MB peak", flush=True
    )
    return rate


def judge(what: str, value: float, *, at_least: float = 0, at_most: float = float("inf")) -> None:
    holds = at_least <= value <= at_most
    target = f"at least {at_least}" if at_least else f"at most {at_most}"
    print(f"  {'ok    ' if holds else 'MISSED'} {what}: {value:.2f} ({target})", flush=True)
    if not holds:
        missed.append(what)


def beside_orjson_and_jq() -> None:
    lines, together = path_of("lines"), path_of("together")
    size = lines.stat().st_size
    costs = best([peer("orjson", lines), analyze(lines), analyze(together)], ROUNDS)
    limit = show("orjson.loads loop", size, costs[0])
    if shutil.which("jq"):
        errors = 'fromjson? | select(.severity_text == "ERROR") | .error'
        show("jq, selecting the errors", size, measure(["jq", "--raw-input", errors, lines]))
    else:
        print("jq is not installed")
    judge("share of the orjson loop", show(NAMES["lines"], size, costs[1]) / limit, at_least=0.35)
    judge("share of the orjson loop", show(NAMES["together"], size, costs[2]) / limit, at_least=0.25)


def beside_drain3() -> None:
    builds = path_of("builds")
    rates = []
    for what, lines_per_miner in (("Drain3", sys.maxsize), ("Drain3, starting afresh every 2,000 lines", 2000)):
        cost = measure(peer("drain3", builds, DRAIN3_SECONDS, lines_per_miner))
        rates.append(show(what, int(cost.output.split()[-1]), cost))
    ours = show(NAMES["builds"], builds.stat().st_size, best([analyze(builds)], ROUNDS)[0])
    judge("times Drain3", ours / rates[0], at_least=10)
    print(f"         times Drain3 starting afresh: {ours / rates[1]:.2f}")


def beside_the_release() -> None:
    layer = INPUTS / RELEASE / "layers/core"
    if not layer.exists():
        (INPUTS / RELEASE).mkdir(exist_ok=True)
        tree = subprocess.run(["git", "archive", RELEASE, "layers/core"], capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x", "-C", INPUTS / RELEASE], input=tree, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", layer], check=True)
    for what, path, target in (
        ("140 failed Actions logs in one archive", path_of("actions"), 1.5),
        ("20,000 small files", path_of("files", 4), 2),
        ("different errors full of `token: `", path_of("tokens"), 10),
    ):
        then, now = best([["env", f"PYTHONPATH={layer.resolve()}", *analyze(path)], analyze(path)], ROUNDS)
        show(f"{what}, {RELEASE}", path.stat().st_size, then)
        show(what, path.stat().st_size, now)
        judge(f"times as fast as {RELEASE}", then.seconds / now.seconds, at_least=target)


def growth() -> None:
    for name, what in NAMES.items():
        paths = [path_of(name), path_of(name, 10)]
        small, large = best([analyze(path) for path in paths], rounds=2)
        show(what, paths[0].stat().st_size, small)
        show(f"{what}, ten times as much", paths[1].stat().st_size, large)
        judge("times the time", large.seconds / small.seconds, at_most=11)
        judge("times the memory", large.megabytes / small.megabytes, at_most=1.5)
        judge("peak MB", large.megabytes, at_most=PEAK_MEGABYTES)


def huge_log() -> None:
    huge = INPUTS / "huge.log"
    for what, cost in (("a 2 GB log", measure(analyze(huge))), ("through the handler from S3", measure_handler(huge))):
        show(what, huge.stat().st_size, cost)
        judge("peak MB", cost.megabytes, at_most=PEAK_MEGABYTES)


def all_three_functions() -> None:
    cost = measure([sys.executable, "-m", "benchmarks.steps"])
    print(
        f"{cost.output.decode()}the three in one process, with the fakes and their data: {cost.megabytes:.0f} MB peak"
    )


def heavy_run() -> None:
    cost = measure([sys.executable, "-m", "benchmarks.heavy_run", INPUTS])
    print(f"merging and reporting 300 heavy archives: {cost.seconds:.1f} s")
    judge("peak MB", cost.megabytes, at_most=400)


def cold_start() -> None:
    from benchmarks import cold_start  # large, so it comes after all that measures memory

    ours, reference, trimmed = cold_start.measure()
    print(f"cold start of parse_archive: {ours * 1000:.0f} ms; boto3 and an S3 client: {reference * 1000:.0f} ms")
    judge("times boto3", ours / reference, at_most=1.5)
    print(f"         times the layer's own trimmed boto3 ({trimmed * 1000:.0f} ms): {ours / trimmed:.2f}")


def main() -> None:
    if not (SHARED / "corpora").is_dir():
        sys.exit(f"the sample logs and corpora are not at {SHARED}; set CISIFT_SHARED")
    INPUTS.mkdir(parents=True, exist_ok=True)
    subprocess.run([sys.executable, "-m", "benchmarks.inputs", INPUTS, SHARED], check=True)
    comparisons = (beside_orjson_and_jq, beside_drain3, beside_the_release)
    for part in (*comparisons, growth, huge_log, all_three_functions, heavy_run, cold_start):
        if not sys.argv[1:] or part.__name__ in sys.argv[1:]:
            part()
            print()
    sys.exit(f"{len(missed)} missed" if missed else 0)


if __name__ == "__main__":
    main()

"""Saves and restores all that a stack has stored. `python -m tests.pipeline.stored_formats NAME` saves a release's."""

import base64
import json
import sys
from pathlib import Path

from cisift.model.history import Mute
from tests.find.logs import zap
from tests.pipeline.world import World, junit

FOLDER = Path(__file__).with_name("released")
BUILD_LOG = b"$ make\ncart.c:31:9: error: 'total' undeclared\nmake: *** [cart.o] Error 1\n"
POD_LOG = zap(0, "error", "the price list has expired").encode()


def fill(world):
    world.run("shop/1/pod.log", POD_LOG, outcome="passed")
    for name, content in {"junit.xml": junit("test_pay"), "build.log": BUILD_LOG, "pod.log": POD_LOG}.items():
        world.run(f"shop/2/{name}", content, outcome="failed")
    world.history.mute("shop", Mute("v1-0000000000000000", "known", "2099-01-01T00:00:00Z"))


def save(world, path):
    objects = {key: found["data"].decode() for (_, key), found in world.s3.objects.items() if key.endswith(".json")}
    stored = {"now": world.now, "objects": objects, "items": world.dynamodb.items()}
    path.write_text(json.dumps(stored, indent=1, default=lambda data: base64.b64encode(data).decode()) + "\n")


def restore(world, path):
    stored = json.loads(path.read_text())
    world.now = stored["now"]
    for key, text in stored["objects"].items():
        world.s3.put_object(world.bucket, key, text.encode())
    for item in stored["items"]:
        decoded = {name: {"B": base64.b64decode(value["B"])} for name, value in item.items() if "B" in value}
        world.dynamodb.put_item("table", item | decoded)
    return stored


if __name__ == "__main__":
    with World() as filled:
        fill(filled)
        save(filled, FOLDER / f"{sys.argv[1]}.json")

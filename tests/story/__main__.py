"""`make demo`: plays the team's two weeks, prints its chat with the second week's digest, and writes that overview."""

from pathlib import Path

from cisift.pipeline import storage
from tests.pipeline.world import AGGREGATE, World, hook
from tests.story import weeks

PAGE = Path("build/overview.html")

with World(hook("default")) as world:
    weeks.play(world)
    world.invoke(AGGREGATE, {"time": weeks.END.isoformat()})
    world.settle()
    print(weeks.transcript(world.received))
    stored = world.s3.objects[world.bucket, storage.overview_key(f"{weeks.END:%G-W%V}", (), "html")]
    PAGE.parent.mkdir(exist_ok=True)
    PAGE.write_bytes(stored["data"])
    print(f"The overview is in {PAGE}")

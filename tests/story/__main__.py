"""`make demo`: plays the team's two weeks and prints its chat."""

from tests.pipeline.world import World, hook
from tests.story import weeks

with World(hook("default")) as world:
    print(weeks.transcript(weeks.play(world)))

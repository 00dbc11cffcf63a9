"""The kinds of job, and the lane that each runs in."""

from typing import Literal

# A worker runs one part at a time in each lane, so training never holds up the light one.
Lane = Literal["heavy", "light"]
LANES: tuple[Lane, ...] = ("heavy", "light")

# The work of each is the `KIND` of the module of that name in `wolfcast_worker.jobs.kinds`.
KINDS: dict[str, Lane] = {
    "optimize": "heavy",
    "compare": "heavy",
    "sync": "light",
    "cycle": "light",
}

"""`python -m wolfcast_worker LANE`: one process of a worker, as its supervisor starts it."""

import os
import signal
import sys
from typing import cast

from wolfcast.jobs.kinds import Lane

# The API comes first, then the day's syncs and forecasts, then training.
_NICENESS = {"light": 5, "heavy": 10}


def main(lane: Lane) -> None:
    # Ctrl-C reaches the whole process group; the supervisor then stops this process in order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Before the imports, which take a second of CPU and start threads of their own.
    os.nice(max(0, _NICENESS[lane] - os.nice(0)))

    from wolfcast.logs import configure_logging
    from wolfcast.settings import Settings
    from wolfcast_worker.jobs.lane import work

    settings = Settings()
    configure_logging(settings.log_level)
    work(settings, lane)


if __name__ == "__main__":
    main(cast(Lane, sys.argv[1]))

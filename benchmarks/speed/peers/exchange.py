"""A peer's script takes its settings and arrays from the benchmark, and prints its findings."""

import json
import sys
from collections.abc import Callable
from typing import Any

import numpy as np


def answer(work: Callable[..., dict[str, Any]]) -> None:
    with np.load(sys.argv[2]) as arrays:
        print(json.dumps(work(**json.loads(sys.argv[1]), **arrays)))

"""The seasons that scores are split by, named by their months to suit either hemisphere."""

import numpy as np
from numpy.typing import NDArray

SEASONS = ("dec-feb", "mar-may", "jun-aug", "sep-nov")


def seasons_of(dates: NDArray[np.datetime64]) -> NDArray[np.str_]:
    month = dates.astype("datetime64[M]").astype(np.int64)
    return np.take(SEASONS, (month + 1) % 12 // 3)

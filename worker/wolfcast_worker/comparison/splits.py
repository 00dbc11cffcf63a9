"""The ways of holding rows out, as index arrays."""

from typing import NamedTuple

import numpy as np

from wolfcast.inference.panel import Indices
from wolfcast.jobs.compare_request import FORWARD, SAMPLES

# The share of days that `later-days` tests on, and of any fold's rows that its search is scored on.
HELD_SHARE = 0.2


class Fold(NamedTuple):
    """A search fits on `train` and is scored on `validation`; its choice is refitted on both."""

    train: Indices
    validation: Indices
    test: Indices

    @property
    def known(self) -> Indices:
        return np.union1d(self.train, self.validation)


def make_fold(split: str, fold: int, folds: int, station: Indices, day: Indices, seed: int) -> Fold:
    """One fold of a split, from each row's station and day. Every algorithm gets the same one.

    Validation rows are held out the way test rows are, so that a search tunes for the question
    on which it is tested.
    """
    groups = {"stations": station, "random-days": day, "later-days": day, "rolling-origin": day}
    # Each row's place in the order in which whole groups are held out.
    _, place = np.unique(groups.get(split, np.arange(day.size)), return_inverse=True)
    count = int(place.max()) + 1
    if split not in FORWARD:
        draw = fold if split == "random-samples" else 0
        place = np.random.default_rng([seed, draw]).permutation(count)[place]

    if split == "later-days":
        test = place >= count * (1 - HELD_SHARE)
        known = ~test
    elif split == "rolling-origin":
        # The second half of the record in blocks, each tested with all that came before it.
        block = 2 * folds * place // count - folds
        test, known = block == fold, block < fold
    elif split == "random-samples":
        test, known = place < SAMPLES, place >= SAMPLES
    elif split == "in-sample":
        test = known = place >= 0
    else:
        test = place % folds == fold
        known = ~test

    if not known.any():
        return Fold(*map(np.flatnonzero, (known, known, test)))
    # A lone training station cannot spare itself, so its last days serve.
    order = place if np.ptp(place[known]) else day
    kept = np.unique(order[known])
    validation = known & (order >= kept[int(kept.size * (1 - HELD_SHARE))])
    return Fold(*map(np.flatnonzero, (known & ~validation, validation, test)))

"""Ready a version's heads for places with no monitor, where every answer is less sure."""

from dataclasses import replace
from itertools import chain

import numpy as np

from wolfcast.inference.answers import Share
from wolfcast.inference.head import Head
from wolfcast.inference.model import Model
from wolfcast.inference.panel import Panel
from wolfcast.inference.spread import SIZE
from wolfcast_worker.evaluation.sittings import Sitting, left_out
from wolfcast_worker.fitting.crew import Crew
from wolfcast_worker.training.blocks import FOLDS, Blocks
from wolfcast_worker.training.calibration import calibrate
from wolfcast_worker.training.examples import questions_of

# These are never asked about such a place, or were calibrated for one in the first place.
_EXEMPT = ("estimate", "fill", "alone", "fill-alone", "place")
_QUESTIONS = 4


def for_unmonitored_places(
    served: dict[str, Head], scored: Model, panel: Panel, blocks: Blocks, crew: Crew
) -> dict[str, Head]:
    """Add the spreads found by taking each fold of stations out of the panel in turn."""
    heads = dict(served)
    if "alone" in heads and "place" not in heads:
        # One station cannot show how places differ. Its own value stands for its surroundings,
        # with the doubt of an estimate made without it.
        signs = {SIZE: sign} if (sign := heads["alone"].spread.signs.get(SIZE)) else {}
        heads["place"] = Head((), None, replace(heads["alone"].spread, signs=signs))
    if blocks.fold.max() < 0:
        return heads
    names = [name for name in scored.heads if name not in _EXEMPT]

    def answer(fold: int) -> list[tuple[Sitting, Share]]:
        sitting = left_out(scored, panel, blocks.test_start, blocks.fold == fold)
        found = []
        for name in names:
            questions = questions_of(name, scored.hourly)
            # The folds share out a head's questions between them.
            for question in questions[fold % len(questions) :: FOLDS][:_QUESTIONS]:
                shares = scored.shares(sitting.scene, sitting.cells, question)
                found += [(sitting, share) for share in shares if share.head == name]
        sitting.scene.derived.clear()
        return found

    answered = list(chain.from_iterable(crew.map(answer, range(FOLDS))))
    for name in names:
        pairs = [(sitting, share) for sitting, share in answered if share.head == name]
        if pairs:
            shared = [k for k in pairs[0][1].columns if all(k in s.columns for _, s in pairs)]
            spread = calibrate(
                {k: np.concatenate([share.columns[k] for _, share in pairs]) for k in shared},
                np.concatenate([share.value for _, share in pairs]),
                np.concatenate([sitting.observed[share.cells] for sitting, share in pairs]),
                np.concatenate([sitting.cells.day[share.cells] for sitting, share in pairs]),
            )
            heads[name] = replace(heads[name], unmonitored_spread=spread)
    return heads

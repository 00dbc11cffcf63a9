"""The error of one network, or of a pack whose positions are networks' weights."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wolfcast.inference.panel import Doubles, Floats, Indices
from wolfcast_worker.networks.dense import LINEAR, feed
from wolfcast_worker.networks.lanes import (
    LANES,
    Lanes,
    kernel,
    load,
    magnitude,
    routine,
    store,
    total,
)
from wolfcast_worker.networks.layout import Layers

# A block is [inputs + 4, row]. These follow its inputs.
OFFSET, SCALE, OBSERVED, WEIGHT = range(4)


@routine
def _output(
    memory: Floats, layers: Layers, kind: int, copy: int, blocks: Floats, start: int
) -> Lanes:
    inputs, top = layers[0], len(layers) - 1
    for at in range(0, inputs.units * LANES, LANES):
        store(memory, inputs.values + at, load(blocks, start + at))
    for index in range(1, top + 1):
        feed(memory, copy, layers[index - 1], layers[index], kind if index < top else LINEAR, 0)
    return load(memory, layers[top].values)


@kernel
def mean_output(memory: Floats, layers: Layers, kind: int, blocks: Floats) -> float:
    mean = 0.0
    for start in range(0, blocks.size, blocks.shape[1] * LANES):
        weight = load(blocks, start + (layers[0].units + WEIGHT) * LANES)
        mean += total(_output(memory, layers, kind, 0, blocks, start) * weight)
    return mean


@kernel
def score(
    memory: Floats,
    layers: Layers,
    kind: int,
    copy: int,
    blocks: Floats,
    squared: bool,
    limits: Doubles,
    sums: Doubles,
) -> float:
    """The weighted sum of squared errors, with its running value after each block in `sums`.

    The answer is offset + scale × output, `squared` with its sign if the target is a root. It is
    infinite as soon as the running sum passes the block's limit, or is NaN.
    """
    errors = 0.0
    for block in range(len(blocks)):
        start = block * blocks.shape[1] * LANES
        output = _output(memory, layers, kind, copy, blocks, start)
        start += layers[0].units * LANES
        answer = output * load(blocks, start + SCALE * LANES)
        answer = answer + load(blocks, start + OFFSET * LANES)
        if squared:
            answer = answer * magnitude(answer)
        error = answer - load(blocks, start + OBSERVED * LANES)
        errors += total(error * error * load(blocks, start + WEIGHT * LANES))
        sums[block] = errors
        if not errors <= limits[block]:
            return np.inf
    return errors


@kernel
def decode_bits(
    memory: Floats, addresses: Indices, scales: Floats, bits: NDArray[Any], codes: NDArray[np.uint8]
) -> None:
    """Writes the weights that bits [plane, weight] stand for: a sign, then a binary magnitude.

    The PM10 paper does not say how bits become weights. BGWO loses ones far more easily than it
    gains them, so here all zeros mean a weight of zero and all ones −scale.
    """
    planes, count = bits.shape
    for gene in range(count):
        codes[gene] = 0
    for plane in range(1, planes):
        for gene in range(count):
            codes[gene] = 2 * codes[gene] + bits[plane, gene]
    unit = np.float32(1 / ((1 << (planes - 1)) - 1))
    for gene in range(count):
        signed = np.float32(codes[gene] * (1 - 2 * np.int32(bits[0, gene])))
        memory[np.uint64(addresses[gene])] = signed * unit * scales[gene]

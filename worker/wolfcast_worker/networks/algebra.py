"""The few operations on a network's memory that every kernel is made of."""

import llvmlite.binding as llvm

from wolfcast.inference.panel import Floats
from wolfcast_worker.networks.lanes import (
    LANES,
    element,
    fma,
    interleave,
    load,
    routine,
    spread,
    store,
    total,
)
from wolfcast_worker.networks.layout import GRADIENT, TILE, VELOCITY, Layer

SQUARE = LANES * LANES
# The rows that one pass of the product sums. Four fit in registers only with AVX-512; elsewhere the
# compiler drops the two that are not stored. The bits are the same either way.
_PASS = TILE if llvm.get_host_cpu_features().get("avx512f") else TILE // 2


@routine
def product(
    memory: Floats,
    out: int,
    out_step: int,
    matrix: int,
    row_step: int,
    column_step: int,
    vectors: int,
    rows: int,
    columns: int,
    add: bool,
) -> None:
    """out[r] = Σ matrix[r, c] × vectors[c], or that added to out[r]. Rows go by whole tiles."""
    for _ in range(0, rows, _PASS):
        a = b = c = d = spread(0.0)
        if add:
            a, b = load(memory, out), load(memory, out + out_step)
            c, d = load(memory, out + 2 * out_step), load(memory, out + 3 * out_step)
        for column in range(columns):
            vector = load(memory, vectors + column * LANES)
            at = matrix + column * column_step
            a = fma(element(memory, at), vector, a)
            b = fma(element(memory, at + row_step), vector, b)
            c = fma(element(memory, at + 2 * row_step), vector, c)
            d = fma(element(memory, at + 3 * row_step), vector, d)
        store(memory, out, a)
        store(memory, out + out_step, b)
        if _PASS == TILE:
            store(memory, out + 2 * out_step, c)
            store(memory, out + 3 * out_step, d)
        out += _PASS * out_step
        matrix += _PASS * row_step


@routine
def transpose(memory: Floats, out: int, source: int, padded: int) -> None:
    """Transposes each 32 × 32 square: five perfect shuffles swap a row's bits with a column's."""
    scratch = len(memory) - 2 * SQUARE
    for square in range(0, padded * LANES, SQUARE):
        read = source + square
        for shuffle in range(5):
            write = out + square if shuffle == 4 else scratch + shuffle % 2 * SQUARE
            for at in range(0, SQUARE // 2, LANES):
                low, high = interleave(
                    load(memory, read + at), load(memory, read + SQUARE // 2 + at)
                )
                store(memory, write + 2 * at, low)
                store(memory, write + 2 * at + LANES, high)
            read = write


@routine
def sum_rows(memory: Floats, out: int, vectors: int, units: int, add: bool) -> None:
    """Each unit's sum over the batch: the gradient of its bias."""
    for unit in range(units):
        before = element(memory, out + unit) if add else 0.0
        memory[out + unit] = before + total(load(memory, vectors + unit * LANES))


@routine
def correlate(memory: Floats, parameters: int, below: Layer, layer: Layer, add: bool) -> None:
    """A layer's gradient: its deltas against the turned values below, summed over the batch."""
    gradient = GRADIENT * parameters
    for first in range(0, below.padded, LANES):
        out, turned = gradient + layer.weights + first, below.turned + first * LANES
        product(memory, out, below.padded, layer.deltas, LANES, 1, turned, layer.units, LANES, add)
    sum_rows(memory, gradient + layer.biases, layer.deltas, layer.units, add)


@routine
def descend(
    memory: Floats, parameters: int, start: int, end: int, rate: float, momentum: float, keep: float
) -> None:
    """velocity = momentum × velocity − rate × gradient; weight = keep × weight + velocity.

    This stands for the PM2.5 paper's Eq 8, which as printed applies the momentum to the weights.
    """
    for at in range(start, end, LANES):
        push = load(memory, GRADIENT * parameters + at) * -rate
        velocity = fma(momentum, load(memory, VELOCITY * parameters + at), push)
        store(memory, VELOCITY * parameters + at, velocity)
        store(memory, at, fma(keep, load(memory, at), velocity))

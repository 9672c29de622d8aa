"""Draws of a mean. They depend on the values alone, not on their order, and are the same every time."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Bounds = tuple[float, float]

DRAWS = 20_000
_GROUPS = 100
_RESAMPLED = 1000  # past so many values, drawing their groups is cheaper than drawing them
_BLOCKS = 100  # of draws, each small enough to stay in the processor's cache


def floats(values: ArrayLike) -> Floats:
    """Rounded, so that an error in the last bit cannot break a tie."""
    return np.asarray(np.asarray(values, dtype=np.float64).round(12))


def grouped(values: Floats) -> tuple[Floats, NDArray[np.int64]]:
    """Distinct values and their counts. Past 100, near neighbours share their mean, to bound the work."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= _GROUPS:
        return distinct, counts
    bins = np.rint((distinct - distinct[0]) / (distinct[-1] - distinct[0]) * (_GROUPS - 1)).astype(np.int64)
    sizes = np.bincount(bins, counts)
    return np.bincount(bins, counts * distinct)[sizes > 0] / sizes[sizes > 0], sizes[sizes > 0].astype(np.int64)


@lru_cache(maxsize=8)  # three strata and overall, with and without the sets that were cut off
def _resamples(size: int, stream: int) -> NDArray[np.uint8]:
    """How often each of so many values is drawn. All the intervals over one set of problems share these."""
    random = np.random.default_rng(stream)
    counts = np.empty((DRAWS, size), np.uint8)
    for block in np.split(counts, _BLOCKS):
        picks = random.integers(size, size=block.shape)
        picks += size * np.arange(len(block))[:, None]
        block[:] = np.bincount(picks.ravel(), minlength=block.size).reshape(block.shape)
    return counts


def bootstrap_means(values: Floats, stream: int = 0) -> Floats:
    if len(values) <= _RESAMPLED:
        ordered, blocks = np.sort(values), np.split(_resamples(len(values), stream), _BLOCKS)
        return np.concatenate([block @ ordered for block in blocks]) / len(values)
    distinct, counts = grouped(values)
    draws = np.random.default_rng(stream).multinomial(len(values), counts / len(values), DRAWS)
    return np.asarray(draws @ distinct / len(values))


def bounded_means(values: Floats, bounds: Bounds, stream: int = 0) -> tuple[Floats, Floats]:
    """Means under uniform random weights, with one more value at the lower, and at the upper, bound.

    Their quantiles bound the true mean (Gaffke's bound). The extra value stands for what a sample of
    this size may have missed. For values of 0 and 1 it is the Clopper-Pearson interval.
    """
    distinct, counts = grouped(values)
    random = np.random.default_rng(stream)
    weights, extra = random.standard_gamma(counts, (DRAWS, len(counts))), random.standard_exponential(DRAWS)
    body, total = weights @ distinct, weights.sum(1) + extra
    return (body + extra * bounds[0]) / total, (body + extra * bounds[1]) / total

"""The test of a mean that asks nothing of the values' shape, and the interval that agrees with it.

It is a t-test with two guards against rare, large values, which are where a plain one rejects too often. Skewness
moves the critical value, outwards only. And p is never less than the chance of having missed the few values at the far
bound that would cancel the total seen, by Jeffreys' rule for an event that was never seen. No test with this power is
safe from every such population: only the bound is.
With few problems, or few that differ, it is Gaffke's bound instead.
"""

import math
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from freshsolve.stats.intervals import FEW_DIFFERENT, FEW_PROBLEMS, Interval, differing, too_few
from freshsolve.stats.resampling import Bounds, Floats, floats
from freshsolve.stats.significance import Test, problems_needed

_HALVINGS = 30  # of the bounds, in finding an end of Gaffke's interval


class MeanTest(NamedTuple):
    p: float  # two-sided
    direction: int
    name: Literal["t", "bounded mean"]
    interval: Interval  # leaves out a null exactly when its p is under 1 - level


class GuardedT(NamedTuple):
    """Of one sample, or of many at once."""

    mean: Floats
    error: Floats
    skewness: Floats  # of the mean
    problems: Floats
    bounds: Bounds

    @classmethod
    def of(cls, problems: ArrayLike, mean: ArrayLike, squares: ArrayLike, cubes: ArrayLike, bounds: Bounds) -> Self:
        """`squares` and `cubes` are sums of the values' distances from their mean."""
        count, spread = np.maximum(problems, 2.0), np.sqrt(np.maximum(squares, 1e-18))
        error = spread / np.sqrt(count * (count - 1))
        return cls(np.asarray(mean), error, np.divide(cubes, spread**3), count, bounds)

    def _against(self, side: ArrayLike) -> Floats:
        """The skewness, where the long tail points back towards a null that the mean is on this side of."""
        return np.asarray(np.maximum(0, -np.multiply(self.skewness, side)))

    def reach(self, level: float, side: int) -> Floats:
        """How far the mean must be on this side of a null. Skewness enters by the first Cornish-Fisher term."""
        plain = special.stdtrit(self.problems - 1, (1 + level) / 2)
        critical = plain + self._against(side) * (2 * plain**2 + 1) / 6
        missed = _could_be_missed(1 - level)
        by_missed = np.abs(self.mean - self.bounds[side < 0]) * missed / (self.problems + missed)
        return np.asarray(np.maximum(critical * self.error, by_missed))

    def p(self, null: float) -> Floats:
        """The inverse of `reach`."""
        distance, skewness = np.abs(self.mean - null), self._against(np.sign(self.mean - null))
        lead = np.maximum(0, distance / self.error - skewness / 6)
        plain = 2 * lead / (1 + np.sqrt(1 + 4 * skewness * lead / 3))
        room = np.where(self.mean > null, null - self.bounds[0], self.bounds[1] - null)
        would_cancel = self.problems * distance / np.maximum(room, 1e-18)  # so many values at the far bound
        all_missed = special.erfc(np.sqrt(would_cancel))
        return np.asarray(np.minimum(1, 2 * np.maximum(special.stdtr(self.problems - 1, -plain), all_missed)))


def _could_be_missed(alpha: float) -> float:
    """The most events that a study may expect, if it sees none: the upper end of Jeffreys' interval."""
    return float(special.erfcinv(alpha / 2) ** 2)


def _checked(values: ArrayLike, bounds: Bounds) -> Floats:
    checked = floats(values)
    slack = 1e-9 * (bounds[1] - bounds[0])
    if not checked.size or not np.all((checked >= bounds[0] - slack) & (checked <= bounds[1] + slack)):
        raise ValueError(f"a test of the mean needs at least one value, and all of them within {bounds}")
    return checked


def _guarded_t(values: Floats, bounds: Bounds) -> GuardedT | None:
    if too_few(len(values), differing(values)):
        return None
    distances = values - values.mean()
    return GuardedT.of(len(values), values.mean(), np.sum(distances**2), np.sum(distances**3), bounds)


def _bound_p(values: Floats, bounds: Bounds, null: float, side: int) -> float:
    """One-sided: the chance that a randomly weighted mean, with one more value at the far bound, falls short.

    It is exact (Varsi's recursion), since early looks need smaller p-values than a sample of weights can give.
    """
    leads = side * (np.append(values, bounds[side < 0]) - null)
    ahead, behind = leads[leads > 0].tolist(), (-leads[leads < 0]).tolist()
    # The weights are exponential, so the two sums race: each step uses up the next value on one side.
    short = [0.0] * len(ahead)
    for deficit in behind:
        chance = 1.0
        for index, lead in enumerate(ahead):
            chance = short[index] = (deficit * chance + lead * short[index]) / (deficit + lead)
    return short[-1] if ahead else 1.0


def _bound_end(values: Floats, bounds: Bounds, level: float, side: int) -> float:
    """The nearest null that the mean is significantly on this side of."""
    rejected, kept = bounds[side < 0], float(values.mean())
    for _ in range(_HALVINGS):
        middle = (rejected + kept) / 2
        if 2 * _bound_p(values, bounds, middle, side) < 1 - level:
            rejected = middle
        else:
            kept = middle
    return float(rejected)


def mean_p(values: ArrayLike, bounds: Bounds, null: float = 0) -> Test:
    """`mean_test` without the work of its interval."""
    checked = _checked(values, bounds)
    side = int(np.sign(floats(checked.mean() - null)))
    if not side:
        return Test(1.0, 0)
    t = _guarded_t(checked, bounds)
    return Test(float(t.p(null)) if t else min(1.0, 2 * _bound_p(checked, bounds, null, side)), side)


def mean_test(values: ArrayLike, bounds: Bounds, null: float = 0, level: float = 0.95) -> MeanTest:
    """For one value a problem. `bounds` are the least and most that a value could be, not that were seen."""
    checked = _checked(values, bounds)
    found = mean_p(checked, bounds, null)
    if t := _guarded_t(checked, bounds):
        low, high = (float(np.clip(t.mean - side * t.reach(level, side), *bounds)) for side in (1, -1))
        return MeanTest(*found, "t", Interval(low, high, conservative=False))
    low, high = (_bound_end(checked, bounds, level, side) for side in (1, -1))
    return MeanTest(*found, "bounded mean", Interval(low, high, conservative=True))


def problems_to_settle(
    values: ArrayLike, bounds: Bounds, alpha: float, null: float = 0, power: float = 0.8
) -> int | None:
    """About how many such values in all would give `mean_test` this power, if the effect is as seen so far.

    It is always more than there are. None if no effect was seen, which no number would settle.
    """
    checked = _checked(values, bounds)
    effect, spread = abs(float(floats(checked.mean() - null))), float(checked.std())
    if not effect:
        return None
    # The total must outweigh what was missed, with a margin for chance: n * effect = total + margin * sqrt(n).
    room = abs(bounds[int(checked.mean() < null)] - null)
    total, margin = _could_be_missed(alpha) * room, special.ndtri(power) * spread
    root = (margin + math.sqrt(margin**2 + 4 * effect * total)) / (2 * effect)
    # Until enough values differ only the bound applies, which allows for more missed values.
    by_bound = -math.log(alpha / 2) * room / effect
    enough_differ = FEW_DIFFERENT * len(checked) / different if (different := differing(checked)) else by_bound
    needed = problems_needed(effect, spread, alpha, power)
    return math.ceil(max(needed, root**2, enough_differ, FEW_PROBLEMS, len(checked) + 1))

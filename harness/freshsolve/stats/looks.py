"""Analysing a study on the way, and stopping once its claims are decided or hopeless.

Each claim's p-values become one that allows for the looks: the least alpha at which it has crossed the boundary so far.
That can only fall, so Holm on these never takes back a decision. The boundary goes by the share of the study's problems
that are in. How many of them fill a claim's stratum is random, but grows in step with that share.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from freshsolve.stats.boundary import Boundary
from freshsolve.stats.intervals import FEW_PROBLEMS, Interval
from freshsolve.stats.means import mean_p, mean_test
from freshsolve.stats.resampling import Bounds, Floats, floats
from freshsolve.stats.significance import Test, holm, permutation_test, sign_test

FIRST_LOOK = 30  # problems. Before that a stratum seldom has enough for more than the bound, and alpha is wasted
LEAST_STEP = 5  # problems between looks. Closer ones tell little that is new, and each holds up the run
HOPELESS = 0.05  # the chance of a decision at the last look, under which a claim no longer holds up the stop

Flags = NDArray[np.bool_]


class Followed(NamedTuple):
    """A claim about one mean."""

    values: Sequence[ArrayLike]  # for each look so far, one value for each problem up to it that the claim covers
    test: Literal["mean", "permutation", "sign"] = "mean"
    directed: bool = True  # whether it has an expected sign
    bounds: Bounds = (-1, 1)
    null: float = 0
    tries: int = 1


class Standing(NamedTuple):
    """Of one claim, at the latest look."""

    p: float  # allows for the looks and the tries
    p_holm: float  # and for the family: hold it against alpha
    direction: int  # at the look that decided it, or else the latest
    decided_at: int | None  # the look, from 1
    hopeless: bool  # undecided, and unlikely to be decided either way. Unlike a decision, this can change
    directed: bool


class Course(NamedTuple):
    """Each has claims and then looks as its last axes."""

    p: Floats
    p_holm: Floats
    decided: Flags
    hopeless: Flags


def should_stop(standings: Iterable[Standing]) -> bool:
    """Given the claims of every family. With no expected sign among them, a study runs to its end."""
    directed = [standing for standing in standings if standing.directed]
    return bool(directed) and all(standing.decided_at or standing.hopeless for standing in directed)


def _test(claim: Followed, values: Floats) -> Test:
    if not values.size:
        return Test(1.0, 0)
    if claim.test == "mean":
        return mean_p(values, claim.bounds, claim.null)
    if claim.null:
        raise ValueError(f"the {claim.test} test has no threshold")
    found = {"sign": sign_test, "permutation": permutation_test}[claim.test](values)
    # Signs that point away from the mean decide nothing, and so must not stop a study.
    return found if found.direction * floats(values.mean()) > 0 else Test(1.0, found.direction)


def trend(problems: ArrayLike, lead: ArrayLike, variance: ArrayLike) -> Floats:
    """A plain z, or NaN if it is too early to say. A guarded test's would make a claim look hopeless too soon."""
    z = np.abs(lead) * np.sqrt(np.divide(problems, np.maximum(variance, 1e-18)))
    return np.where(np.less(problems, FEW_PROBLEMS), np.nan, z)


def _trend_of(values: Floats, null: float) -> float:
    return float(trend(len(values), values.mean() - null, values.var())) if values.size else np.nan


class Looks:
    """The looks of a study of at most `problems`. `sizes` has the problems in at each; a small study gets fewer."""

    def __init__(self, problems: int, looks: int) -> None:
        looks = max(1, min(looks, (problems - FIRST_LOOK) // LEAST_STEP + 1))
        first = max(FIRST_LOOK, problems / looks) if looks > 1 else problems
        self.sizes: tuple[int, ...] = tuple(sorted({round(size) for size in np.linspace(first, problems, looks)}))
        self._boundary = Boundary(self.sizes)

    def standings(self, claims: Mapping[str, Followed], alpha: float) -> dict[str, Standing]:
        """For all the claims of one family, the open ones too, at the latest look that they have values for."""
        values = [self._values(claim) for claim in claims.values()]
        if len({len(looks) for looks in values}) != 1:
            raise ValueError("a family's claims must all have values for the same looks")
        tests, trends = [], []
        for claim, looks in zip(claims.values(), values, strict=True):
            tests.append([_test(claim, seen) for seen in looks])
            trends.append([_trend_of(seen, claim.null) for seen in looks])
        p = np.array([[test.p for test in looks] for looks in tests])
        course = self.course(p, np.array(trends), alpha, [claim.tries for claim in claims.values()])
        found = {}
        for row, (name, claim) in enumerate(claims.items()):
            decided_at = int(course.decided[row].argmax()) + 1 if course.decided[row, -1] else None
            found[name] = Standing(
                p=float(course.p[row, -1]),
                p_holm=float(course.p_holm[row, -1]),
                direction=tests[row][decided_at - 1 if decided_at else -1].direction,
                decided_at=decided_at,
                hopeless=bool(course.hopeless[row, -1]),
                directed=claim.directed,
            )
        return found

    def test(self, claim: Followed) -> Test:
        """The least alpha at which the claim has crossed the boundary so far, and on which side. Without its tries."""
        tests = [_test(claim, seen) for seen in self._values(claim)]
        spent = self._boundary.spent(np.array([test.p for test in tests]))
        return Test(min(1.0, float(spent.min())), tests[int(spent.argmin())].direction)

    def interval(self, claim: Followed, level: float = 0.95) -> Interval | None:
        """It covers wherever the study stops, and why. None if the claim has no values.

        It is what all the looks' intervals share, each at one look's level, and always holds the latest mean.
        """
        of_one_look = 1 - self._boundary.level(1 - level)
        each = [mean_test(seen, claim.bounds, level=of_one_look).interval for seen in self._values(claim) if seen.size]
        if not each:
            return None
        mean = float(floats(claim.values[-1]).mean())
        low, high = max(interval.low for interval in each), min(interval.high for interval in each)
        return Interval(min(low, mean), max(high, mean), each[-1].conservative)

    def course(self, p: Floats, trends: Floats, alpha: float, tries: ArrayLike = 1) -> Course:
        """The rule itself, on raw p-values and `trend`s. Axes before claims and looks are simulated studies."""
        tries = np.reshape(tries, (-1, 1))
        if tries.min() < 1:
            raise ValueError("a claim that is looked at has had at least one try")
        # Tries multiply the p-value that allows for the looks. Multiplying each look's would fall a little short.
        allowed = np.minimum(1, tries * np.minimum.accumulate(self._boundary.spent(p), axis=-1))
        adjusted = holm(allowed.swapaxes(-1, -2)).swapaxes(-1, -2)
        decided = adjusted <= alpha
        # The chance of crossing at the last look, under a flat prior and the kindest level that Holm can give.
        shares = self._boundary.shares[: p.shape[-1]]
        spread = np.sqrt(np.maximum(1 / shares - 1, 1e-18))
        chance = special.ndtr((trends / np.sqrt(shares) - self._boundary.height(alpha / tries)) / spread)
        return Course(allowed, adjusted, decided, ~decided & (chance < HOPELESS) & (shares < 1))

    def _values(self, claim: Followed) -> list[Floats]:
        values = [floats(seen) for seen in claim.values]
        if not 1 <= len(values) <= len(self.sizes) or any(seen.ndim != 1 for seen in values):
            raise ValueError(f"give a list of values for each look so far, of which there are 1 to {len(self.sizes)}")
        counts = [len(seen) for seen in values]
        if counts != sorted(counts) or np.any(np.greater(counts, self.sizes[: len(counts)])):
            raise ValueError(f"each look has the values of all problems up to it: {counts} do not fit {self.sizes}")
        return values

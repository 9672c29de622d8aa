"""Simulated problems, and each claim's value on them.

Each problem has a chance that a fresh solve is right. An arm's chance moves from there towards 0 or 1 by one
share for all problems, set so that the mean effect is the assumed one. `variation` then loosens the tie
to the problem's difficulty: it pulls the chance that far towards the arm's mean, and scatters it with that
correlation between two of the arm's outputs. The mean effect stays, but more problems go the other way.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from freshsolve.design.unused import needs_of
from freshsolve.planning.difficulty import Difficulty, weights_by_count
from freshsolve.planning.from_pool import drawn_controls
from freshsolve.spec import STRATA, Claim, Spec
from freshsolve.stats import power
from freshsolve.stats.resampling import Floats

_CALIBRATION = 40_000  # problems
_VOTING_LEVELS = {"vote": (0.0, 0.25, 0.95), "oracle": (0.0, 1.0, 1.0)}  # accuracy by stratum, with no pilot


class PlannedProblem(NamedTuple):
    """One problem of the study. `correct` is None until its pool exists."""

    benchmark: str
    size: int
    correct: int | None


class Assumptions(NamedTuple):
    difficulty: Difficulty
    effects: Mapping[str, float]  # by claim
    levels: Mapping[tuple[str, str], float]  # a pilot's accuracy, by stratum and arm


def unsimulated(claim: Claim) -> str | None:
    """Why a claim is beyond this model, if it is."""
    if claim.metric != "accuracy":
        return f"only accuracy is simulated, not {claim.metric}"
    if len(claim.arms) != 2 or claim.between:
        return "only a contrast of two arms is simulated"
    return None


class Population:
    """The study's problems over and over, each time with new chances and, where none exists, a new pool."""

    def __init__(
        self, planned: Sequence[PlannedProblem], difficulty: Difficulty, count: int, seed: int, shuffle: bool = False
    ) -> None:
        """`shuffle` gives each round of the problems a new order, which matters to a study that may stop early."""
        self.random = np.random.default_rng(seed)
        rounds = np.tile(np.arange(len(planned)), (-(-count // len(planned)), 1))
        self._which = (self.random.permuted(rounds, axis=1) if shuffle else rounds).ravel()[:count]
        self._benchmarks = [problem.benchmark for problem in planned]
        self.size = np.array([problem.size for problem in planned])[self._which]
        self._sizes = sorted({problem.size for problem in planned})
        has_pool = np.array([problem.correct is not None for problem in planned])[self._which]
        seen_right = np.array([problem.correct or 0 for problem in planned])[self._which]
        seen_wrong = (self.size - seen_right) * has_pool
        prior_right, prior_wrong = difficulty.shape
        self.chance = self.random.beta(prior_right + seen_right, prior_wrong + seen_wrong)
        self.correct = np.where(has_pool, seen_right, self.random.binomial(self.size, self.chance))

    def within(self, benchmark: str | None) -> NDArray[np.bool_]:
        return np.array([benchmark in (None, name) for name in self._benchmarks])[self._which]

    def weights(self, claim: Claim, k: int) -> Floats:
        """A row for each stratum: what it counts for in each problem's value. All zero if the claim leaves it out."""
        by_size = [weights_by_count(size, k) for size in self._sizes]
        by_pool = np.concatenate(by_size).T  # a column for each size of pool and number of correct samples
        if claim.stratum != "overall":
            by_pool = (by_pool > 0) * np.equal(STRATA, claim.stratum).astype(float)[:, None]
        first_columns = np.zeros(self._sizes[-1] + 1, np.int64)
        first_columns[self._sizes] = np.cumsum([0, *map(len, by_size[:-1])])
        weights = by_pool.take(first_columns[self.size] + self.correct, axis=1)
        if claim.benchmark:
            weights[:, ~self.within(claim.benchmark)] = 0
        if claim.pool:
            weights[:, (self.correct > 0) != (claim.pool == "solved")] = 0
        return np.asarray(weights)


def _shifted(chance: Floats, share: float) -> Floats:
    return chance + share * (chance if share < 0 else 1 - chance)


def _share(mean: float, change: float) -> float:
    """The shift that changes a mean chance by so much, or as nearly as can be."""
    room = mean if change < 0 else 1 - mean
    return float(np.clip(change / max(room, 1e-9), -1, 1))


def _k_of(spec: Spec, claim: Claim) -> int:
    return claim.k or spec.sets.sizes[0]


class Shifts(NamedTuple):
    """For each stratum, how the second arm differs from a fresh solve, and the first from the second."""

    second: list[float]
    first: float


def calibrate(spec: Spec, planned: Sequence[PlannedProblem], assumed: Assumptions) -> dict[str, Shifts]:
    """Done once, on the spec's own design: a problem's effect does not change with the size of its pool."""
    rounds = max(1, _CALIBRATION // len(planned))
    population = Population(planned, assumed.difficulty, rounds * len(planned), seed=0)
    fresh_solves = {arm.name for arm in spec.arms if arm.is_control and not arm.controls_for}
    shifts = {}
    for _, claim_id, claim in spec.claims():
        if claim_id not in assumed.effects or unsimulated(claim):
            continue
        weights, arm = population.weights(claim, _k_of(spec, claim)), claim.arms[1]
        second, second_mean = [], 0.0
        for index, (stratum, weight) in enumerate(zip(STRATA, weights, strict=True)):
            fresh = float(weight @ population.chance / max(weight.sum(), 1e-9))
            level = assumed.levels.get((stratum, arm), _VOTING_LEVELS[arm][index] if arm in _VOTING_LEVELS else fresh)
            share = 0.0 if arm in fresh_solves else _share(fresh, level - fresh)
            second.append(share)
            second_mean += float(weight @ _shifted(population.chance, share) / max(weights.sum(), 1e-9))
        shifts[claim_id] = Shifts(second, _share(second_mean, assumed.effects[claim_id]))
    return shifts


class Simulation:
    """One long run of problems under a design. A study of n problems is any n of them in a row."""

    def __init__(self, spec: Spec, population: Population, shifts: Mapping[str, Shifts], variation: float) -> None:
        self._spec, self._population, self._variation = spec, population, variation
        self._shared: dict[str, Floats] = {}  # the accuracy of each control that the strata share
        self._running: dict[tuple[str, str | None], Floats] = {}
        self.length = len(population.size)
        self.claims = set(shifts)
        for family, claim_id, claim in spec.claims():
            if claim_id not in shifts:
                continue
            values = self._values(claim, shifts[claim_id])
            self._running[claim_id, None] = power.Sums.running(values)
            if (stage := spec.families[family].first_stage) and stage.claim == claim_id:
                alone = np.where(population.within(stage.benchmark), values, np.nan)
                self._running[claim_id, stage.benchmark] = power.Sums.running(alone)

    def _values(self, claim: Claim, shifts: Shifts) -> Floats:
        """For each problem, the first arm's accuracy minus the second's; NaN if the claim leaves it out."""
        weights = self._population.weights(claim, _k_of(self._spec, claim))
        values = np.where(weights.any(0), 0.0, np.nan)
        for index in np.flatnonzero(weights.any(1)).tolist():
            used = weights[index] > 0
            weight = weights[index][used]
            chance = _shifted(self._population.chance, shifts.second[index])
            second = self._second_arm(claim, chance, used)
            first = self._accuracy(self._scattered(_shifted(chance[used], shifts.first), weight))
            values[used] += weight * (first - second)
        return values

    def _accuracy(self, chance: Floats) -> Floats:
        sets = self._spec.sets.per_stratum
        return np.asarray(self._population.random.binomial(sets, chance) / sets)

    def _scattered(self, chance: Floats, weight: Floats) -> Floats:
        if not self._variation:
            return chance
        mean = chance @ weight / weight.sum()
        pulled = (chance + self._variation * (mean - chance)).clip(1e-9, 1 - 1e-9)
        strength = 1 / self._variation - 1
        return np.asarray(self._population.random.beta(pulled * strength, (1 - pulled) * strength))

    def _second_arm(self, claim: Claim, chance: Floats, used: NDArray[np.bool_]) -> Floats:
        """Its accuracy in one stratum, on the problems that are used."""
        spec, population = self._spec, self._population
        arm = spec.arm(claim.arms[1])
        if arm.from_pool(spec):
            size, right = population.size[used], population.correct[used]
            if claim.stratum == "overall":
                return np.asarray(right / size)
            needs = needs_of(_k_of(spec, claim), claim.stratum)
            assert needs  # since some problem fills the stratum
            return drawn_controls(population.random, needs, size, right, chance[used])
        if not (arm.is_control and spec.sets.share_fresh):
            return self._accuracy(chance)[used]
        if arm.name not in self._shared:
            self._shared[arm.name] = self._accuracy(chance)
        return self._shared[arm.name][used]

    def sums(self, claim_id: str, sizes: Sequence[int], stride: int, benchmark: str | None = None) -> power.Sums:
        """A row for each study, which start `stride` problems apart, and a column for each of the sizes."""
        running = self._running[claim_id, benchmark]
        starts = np.arange(0, self.length - max(sizes) + 1, stride)[:, None]
        return power.Sums(*(running[:, starts + np.array(sizes)] - running[:, starts]))

    def effect(self, claim_id: str) -> float:
        return float(power.Sums(*self._running[claim_id, None][:, -1]).mean)

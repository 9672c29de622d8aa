"""One claim's effect, interval and raw p-value."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from freshsolve import stats
from freshsolve.analysis.grid import ByProblem, Grid, Mask
from freshsolve.analysis.inference import MeanTestName
from freshsolve.analysis.results import Bias, Estimate
from freshsolve.artifacts.regrading import LeftOutSet
from freshsolve.spec import Claim, Spec, Study
from freshsolve.stats.resampling import Bounds, Floats, floats


def standard_error(low: float, high: float) -> float:
    """That which a 95% interval implies."""
    return (high - low) / (2 * 1.959964)


def chosen_sets(grid: Grid, claim: Claim) -> Mask:
    chosen = np.full(len(grid.k), True) if claim.stratum == "overall" else grid.stratum == claim.stratum
    if claim.k:
        chosen = chosen & (grid.k == claim.k)
    if claim.benchmark or claim.between:
        chosen = chosen & np.isin(grid.benchmark, claim.between or [claim.benchmark or ""])
    if claim.pool:
        chosen = chosen & ((grid.pool_correct > 0) == (claim.pool == "solved"))
    return np.asarray(chosen)


def _is_about(claim: Claim, lost: LeftOutSet) -> bool:
    in_benchmark = lost.benchmark in (claim.between or [claim.benchmark or lost.benchmark])
    return in_benchmark and claim.stratum in ("overall", lost.stratum) and claim.k in (None, lost.k)


class Compared(NamedTuple):
    contrasts: list[ByProblem]  # the first arm less each other one, or the first alone
    bounds: Bounds
    sets: int  # that the claim is about, whether or not they could be used


class Estimator:
    def __init__(self, spec: Study, grid: Grid, left_out: Sequence[LeftOutSet] = ()) -> None:
        """`left_out` are sets of the run that the tables no longer have. A claim counts those that were its own."""
        self.spec, self.grid, self._left_out = spec, grid, left_out
        self._known: dict[tuple[Claim, str], Estimate | None] = {}

    def estimate(self, claim: Claim, family_test: str) -> Estimate | None:
        """None if no problem has data. Raises MissingEvidence if the tables cannot tell."""
        claim = claim.model_copy(update={"scoring": claim.scoring or self.spec.scoring})
        if (claim, family_test) not in self._known:
            self._known[claim, family_test] = self._estimate(claim, self.spec.test_of(claim, family_test))
        return self._known[claim, family_test]

    def columns(self, claim: Claim) -> tuple[list[Floats], Mask, Mask]:
        """Each arm's values, the sets that the claim is about, and those of them that all its arms have."""
        grid, scoring, allowance = (
            self.grid.view(claim.stratum),
            claim.scoring or self.spec.scoring,
            claim.allowance or 0,
        )
        columns = [grid.metric(arm, claim.metric, scoring, allowance) for arm in claim.arms]
        chosen = chosen_sets(grid, claim)
        kept = chosen & ~np.isnan(np.stack(columns)).any(0)
        for arm in claim.arms if claim.exclude else ():
            kept &= ~grid.truncated(arm, scoring, allowance)
        return columns, chosen, kept

    def _bounds(self, claim: Claim, columns: list[Floats]) -> Bounds:
        most = 1.0
        if claim.metric.endswith("tokens"):  # a prompt has no set limit, so the longest seen stands in
            models = self.spec.used_models.values() if isinstance(self.spec, Spec) else ()
            most = max([most, float(np.nanmax(columns)), *(model.sampling.max_tokens for model in models)])
        return (-most if len(columns) > 1 else 0, most)

    def compared(self, claim: Claim) -> Compared | None:
        """None if no problem has data. Raises MissingEvidence if the tables cannot tell."""
        columns, chosen, kept = self.columns(claim)
        overall = claim.stratum == "overall"
        contrasts = [self.grid.by_problem(columns[0] - other, kept, overall) for other in columns[1:] or [np.zeros(1)]]
        return Compared(contrasts, self._bounds(claim, columns), int(chosen.sum())) if contrasts[0].sets else None

    def _estimate(self, claim: Claim, test: str) -> Estimate | None:
        if (compared := self.compared(claim)) is None:
            return None
        contrasts, bounds, sets = compared
        dropped = sets - contrasts[0].sets + sum(_is_about(claim, lost) for lost in self._left_out)
        if claim.between:
            return self._between(claim, contrasts[0], bounds, dropped)
        found = [self._mean(claim, contrast, bounds, test, dropped) for contrast in contrasts]
        if len(found) == 1:
            return found[0]
        # Against the best of several arms: above the threshold only if above it against each of them.
        worst = min(found, key=lambda estimate: estimate.effect)
        level = 1 - 0.05 / len(found)
        if test == "mean":
            high = min(stats.mean_test(contrast.values, bounds, level=level).interval.high for contrast in contrasts)
        else:
            high = min(stats.mean_interval(c.values, bounds, level, worst.conservative).high for c in contrasts)
        above = worst.effect > claim.threshold
        p = max(e.p if e.direction > 0 else 1.0 for e in found) if above else min(1.0, worst.p * len(found))
        return replace(worst, p=p, ci=(min(estimate.ci[0] for estimate in found), high))

    def _mean(self, claim: Claim, contrast: ByProblem, bounds: Bounds, test: str, dropped: int) -> Estimate:
        values = contrast.values
        if test == "equivalence":  # the test is of the bound, so the interval is too, or the two could disagree
            result, name = stats.equivalence_test(values, bounds, claim.margin or 0), test
            interval = stats.mean_interval(values, bounds, conservative=True)
        else:
            inferred = self.grid.inference.test(
                values, contrast.problems, bounds, cast(MeanTestName, test), claim.threshold
            )
            result, name, interval = inferred
        return _assemble(values.mean(), interval, result, name, contrast, dropped, bounds)

    def _between(self, claim: Claim, contrast: ByProblem, bounds: Bounds, dropped: int) -> Estimate | None:
        benchmarks = self.grid.tables.problems["benchmark"].to_numpy(dtype=object)[contrast.problems]
        a, b = (contrast.values[benchmarks == name] for name in claim.between or ())
        if not (len(a) and len(b)):
            return None
        interval = stats.difference_interval(a, b, bounds)
        result = stats.homogeneity_test(a, b)
        return _assemble(a.mean() - b.mean(), interval, result, "homogeneity", contrast, dropped, bounds)

    def without_unanswered(self, claim: Claim) -> float | None:
        """The effect if the arms had tied wherever one that generates finished with no answer."""
        if claim.metric != "accuracy" or len(claim.arms) != 2 or claim.between:
            return None
        (first, second), _, kept = self.columns(claim)
        scoring, allowance = claim.scoring or self.spec.scoring, claim.allowance or 0
        grid = self.grid.view(claim.stratum)
        silent = [grid.unanswered(arm, scoring, False, allowance) for arm in claim.arms]
        with_ties = first * (1 - silent[1]) - second * (1 - silent[0])
        return float(grid.by_problem(with_ties, kept, claim.stratum == "overall").values.mean())

    def bias(self, claim: Claim) -> Bias | None:
        """The effect if every unanswered output had been right in one arm and wrong in the other."""
        if claim.metric != "accuracy" or len(claim.arms) != 2 or claim.between:
            return None
        (first, second), _, kept = self.columns(claim)
        grid = self.grid.view(claim.stratum)
        lost = [grid.unanswered(arm, "first_answer", True, claim.allowance or 0) * kept for arm in claim.arms]
        low, scored, high = (
            self.grid.by_problem(values, kept, claim.stratum == "overall").values
            for values in (
                first - np.minimum(1, second + lost[1]),
                first - second,
                np.minimum(1, first + lost[0]) - second,
            )
        )
        if not len(scored):
            return None
        direction = int(np.sign(floats((scored - low).mean() - (high - scored).mean())))
        # A control from the pool has a share of such outputs on each set, so its count is in sets' worth.
        counts = {arm: math.ceil(shares.sum()) for arm, shares in zip(claim.arms, lost, strict=True)}
        return Bias(counts, direction, (float(floats(low.mean())), float(floats(high.mean()))))


def _assemble(
    effect: float,
    interval: stats.Interval,
    result: stats.Test,
    test: str,
    contrast: ByProblem,
    dropped: int,
    bounds: Bounds,
) -> Estimate:
    values = dict(zip(contrast.problems.tolist(), contrast.values.tolist(), strict=True))
    error = standard_error(interval.low, interval.high)
    ci = (interval.low, interval.high)
    return Estimate(
        float(floats(effect)), ci, interval.conservative, error, *result, test, contrast.sets, dropped, values, bounds
    )

"""What a number of samples from each problem's pool give, and cost."""

from collections import defaultdict
from typing import Any

import numpy as np

from freshsolve import stats
from freshsolve.analysis.grid import Grid, numbers
from freshsolve.analysis.rows import PoolPoint
from freshsolve.stats.resampling import Floats

MOST_VOTES = 64


def _vote_curve(labels: dict[Any, list[bool]], size: int, most: int) -> Floats:
    """`labels` says whether each sample is right, by its answer. Under None are those that cannot vote."""
    classes = tuple(sorted((len(own), sum(own)) for answer, own in labels.items() if answer is not None))
    abstaining = size - sum(count for count, _ in classes)
    curve = stats.vote_curve(classes, abstaining, most)
    if any(whole := labels.get(None, [])):
        return curve + stats.no_vote_curve(size, abstaining, len(whole), sum(whole), most)
    return curve


class PoolCurves:
    def __init__(self, grid: Grid) -> None:
        pool, problems = grid.tables.pool, grid.tables.problems
        sizes = problems["pool_size"].tolist()
        # Where right samples have nothing to vote for, as with programs, a vote's accuracy would be meaningless.
        right_ones = pool.loc[pool["correct"], "vote_class"]
        self.can_vote = bool(pool["vote_class"].notna().any() and 2 * right_ones.isna().sum() <= len(right_ones))
        self.most = min(*sizes, MOST_VOTES)
        labels: list[dict[Any, list[bool]]] = [defaultdict(list) for _ in sizes]
        classes = pool["vote_class"].to_numpy(dtype=object, na_value=None)
        samples = zip(grid.pool_problem, classes, pool["first_answer"].notna(), pool["correct"].tolist(), strict=True)
        for problem, vote_class, is_judged, correct in samples:
            if is_judged:
                labels[problem][vote_class].append(correct)
        curves = [_vote_curve(by_class, size, self.most) for by_class, size in zip(labels, sizes, strict=True)]
        self.votes = np.array(curves).clip(0, 1)
        self.passes = np.array(
            [stats.pass_curve(n, c, self.most) for n, c in zip(sizes, problems["pool_correct"].tolist(), strict=True)]
        )
        written, read = (
            np.bincount(grid.pool_problem, numbers(pool[f"{side}_tokens"])) / sizes for side in ("output", "input")
        )
        self.sample_cost = np.stack([written, written + read])

    def points(self) -> list[PoolPoint]:
        passes, votes = self.passes.mean(0).tolist(), self.votes.mean(0).tolist()
        return [PoolPoint(k + 1, passes[k], votes[k] if self.can_vote else None) for k in range(self.most)]

    def vote_within(self, samples: float) -> Floats:
        """The best that voting does on so many samples on average, mixing two values of k if need be."""
        means, below = self.votes.mean(0), range(min(max(int(samples), 1), self.most))
        mixes = [(low, low, 0.0) for low in below]
        mixes += [
            (low, high, (samples - 1 - low) / (high - low)) for low in below for high in range(len(below), self.most)
        ]
        low, high, share = max(mixes, key=lambda mix: means[mix[0]] * (1 - mix[2]) + means[mix[1]] * mix[2])
        return np.asarray(self.votes[:, low] * (1 - share) + self.votes[:, high] * share)

    def gain(self, values: Floats, cost: int = 0, among: Any = slice(None)) -> Floats:
        """Each problem's accuracy above voting at the method's mean cost, in output (0) or all (1) tokens."""
        samples = values[1 + cost, among].mean() / self.sample_cost[cost, among].mean()
        return np.asarray(values[0] - self.vote_within(max(1, samples)))

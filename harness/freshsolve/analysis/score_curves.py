"""Best-of-N and the weighted vote over N, problem by problem."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import orjson

from freshsolve.analysis.grid import Grid
from freshsolve.analysis.rows import ScorePoint
from freshsolve.design.arms.scored import TIE, BestOf, WeightedVote
from freshsolve.design.seeds import draw
from freshsolve.spec import Spec
from freshsolve.stats.resampling import Floats
from freshsolve.stats.scores import best_of_curve, weighted_vote_draws

_ORDERS_IN_ALL = 40_000  # over the problems, which keeps the sampling error of a mean under 0.0025
_FEWEST_ORDERS = 20


class ScoreCurve(NamedTuple):
    arm: str
    values: Floats  # a row for each problem, and a column for each N
    error: Floats  # the standard error of the mean at each N that comes from sampling subsets

    def points(self) -> list[ScorePoint]:
        means = zip(self.values.mean(axis=0).tolist(), self.error.tolist(), strict=True)
        return [ScorePoint(self.arm, n, mean, error) for n, (mean, error) in enumerate(means, 1)]


def score_curves(spec: Spec, grid: Grid, most: int) -> Iterator[ScoreCurve]:
    pool, problems = grid.tables.pool, grid.tables.problems
    arms = [arm for arm in spec.arms if isinstance(arm, BestOf | WeightedVote)]
    if not arms:
        return
    scores = [orjson.loads(row) for row in pool["scores"].tolist()]
    correct, answered = pool["correct"].to_numpy(), pool[spec.scoring].notna().to_numpy()
    classes = pool["vote_class"].fillna(-1).to_numpy(dtype=np.int64)
    samples = np.split(np.arange(len(pool)), np.cumsum(problems["pool_size"].to_numpy(dtype=int))[:-1])
    count = max(_FEWEST_ORDERS, _ORDERS_IN_ALL // len(problems))
    for arm in arms:
        own = np.array([row[arm.score] for row in scores])
        if isinstance(arm, BestOf):
            ranked = np.where(answered, own, -np.inf)
            curves = np.array([best_of_curve(ranked[rows], correct[rows], most) for rows in samples])
            yield ScoreCurve(arm.name, curves, np.zeros(most))
            continue
        log_weights, means = np.array([arm.log_weight_of(score) for score in own.tolist()]), []
        for rows, ids in zip(samples, zip(problems["benchmark"], problems["problem_id"], strict=True), strict=True):
            orders = np.random.default_rng(draw("orders", *ids)).random((count, len(rows))).argsort(axis=1)
            wins = weighted_vote_draws(classes[rows], log_weights[rows], correct[rows], orders[:, :most], TIE)
            means.append(wins.mean(axis=0))
        curves = np.array(means)
        yield ScoreCurve(arm.name, curves, np.sqrt((curves * (1 - curves)).sum(axis=0) / count) / len(curves))

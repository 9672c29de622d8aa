"""Outcomes as arrays with one entry a set, and their means by problem."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from freshsolve.analysis.inference import Inference
from freshsolve.artifacts import Tables
from freshsolve.artifacts.tables import PROBLEM, SET, STRATUM
from freshsolve.design import stratum_weights
from freshsolve.spec import STRATA, Metric, Scoring
from freshsolve.stats.resampling import Floats, floats

Mask = NDArray[np.bool_]


class MissingEvidence(Exception):
    """The tables do not say. The message completes "..., since"."""


class ByProblem(NamedTuple):
    problems: NDArray[np.int64]  # rows of the problems table
    values: Floats
    sets: int


def numbers(column: pd.Series) -> Floats:
    """Unknown is NaN."""
    return np.asarray(column.to_numpy(dtype=np.float64, na_value=np.nan))


def _values(rows: pd.DataFrame, name: str) -> Floats:
    """Of an answer, whether there is one."""
    return numbers(rows[name].notna() if name.endswith("_answer") else rows[name])


def _ids(table: pd.DataFrame, keys: list[str]) -> Iterator[tuple[object, ...]]:
    return zip(*(table[key].tolist() for key in keys), strict=True)


def _rows(table: pd.DataFrame, within: pd.DataFrame, keys: list[str]) -> NDArray[np.int64]:
    """For each row of the table, the number of the row within the other that has its keys, or -1."""
    row_of = {ids: row for row, ids in enumerate(_ids(within, keys))}
    return np.array([row_of.get(ids, -1) for ids in _ids(table, keys)], dtype=np.int64)


class Grid:
    def __init__(self, tables: Tables, inference: Inference | None = None) -> None:
        self.tables, self.inference = tables, inference or Inference()
        sets = tables.sets
        self.problem = _rows(sets, tables.problems, PROBLEM)
        self.k, self.stratum = sets["k"].to_numpy(), sets["stratum"].to_numpy(dtype=object)
        self.benchmark = sets["benchmark"].to_numpy(dtype=object)
        self.sizes: list[int] = np.unique(self.k).tolist()
        self.pool_control: str | None = next(iter(tables.fresh["arm"].unique()), None)
        self.arms: list[str] = [*tables.outcomes["arm"].unique(), *tables.fresh["arm"].unique()]
        self._is_overall = False
        self._outcomes = {
            key: (frame, _rows(frame, sets, SET))
            for table in (tables.outcomes, tables.allowances)
            for key, frame in table.groupby(["arm", "allowance"])
        }
        self._columns: dict[tuple[str, str, int], Floats] = {}

    def view(self, stratum: str) -> Self:
        """The grid from which to take a stratum's figures, or overall ones. Only a control from the pool differs."""
        return self._overall if stratum == "overall" and self.pool_control else self

    @cached_property
    def _overall(self) -> Self:
        view = copy(self)
        view._is_overall, view._columns = True, {}
        return view

    def _of_fresh_solves(self, value_of: Callable[[pd.DataFrame], Floats]) -> Floats:
        """For each set, the mean over the fresh solves that the pool gives its stratum.

        Overall, no pool is left out, so it is the mean of the whole pool. Weighting the strata's would be biased.
        """
        solves, keys = (self.tables.pool, PROBLEM) if self._is_overall else (self.tables.fresh, STRATUM)
        groups = solves[keys].drop_duplicates()
        group = _rows(solves, groups, keys)
        means = np.bincount(group, value_of(solves)) / np.bincount(group)
        return np.asarray(means[_rows(self.tables.sets, groups, keys)])

    @cached_property
    def pool_problem(self) -> NDArray[np.int64]:
        return self.problems_of(self.tables.pool)

    def problems_of(self, rows: pd.DataFrame) -> NDArray[np.int64]:
        """For each row of another table, the number of its problem."""
        return _rows(rows, self.tables.problems, PROBLEM)

    @cached_property
    def pool_correct(self) -> Floats:
        """For each set, how many samples of its problem's pool are correct."""
        counts = numbers(self.tables.problems["pool_correct"])
        if np.isnan(counts).any():
            raise MissingEvidence("the outcomes have no pool_correct column")
        return counts[self.problem]

    @cached_property
    def weight(self) -> Floats:
        """For each set, the chance of its stratum under its problem's pool."""
        sizes = numbers(self.tables.problems["pool_size"])[self.problem]
        if np.isnan(sizes).any() or not self.k.all():
            raise MissingEvidence("the outcomes lack one of the columns pool_size, pool_correct and k")
        pools, which = np.unique(
            np.stack([sizes, self.pool_correct, self.k], 1).astype(int), axis=0, return_inverse=True
        )
        weights = np.array([list(stratum_weights(*pool).values()) for pool in pools.tolist()]).reshape(-1, len(STRATA))
        return np.asarray(weights[which, self._stratum_number])

    @cached_property
    def _stratum_number(self) -> NDArray[np.int64]:
        return np.asarray(np.minimum(self.tables.sets["n_correct"].to_numpy(), len(STRATA) - 1))

    def column(self, arm: str, name: str, allowance: int = 0) -> Floats:
        """NaN for a set that the arm did not run on, or where the value is unknown."""
        if (arm, name, allowance) not in self._columns:
            values = np.full(len(self.problem), np.nan)
            if found := self._outcomes.get((arm, allowance)):
                frame, rows = found
                values[rows] = _values(frame, name)
            elif arm == self.pool_control and not allowance and name in self.tables.fresh:
                values = self._of_fresh_solves(partial(_values, name=name))
            self._columns[arm, name, allowance] = values
        return self._columns[arm, name, allowance]

    def sets_of(self, rows: pd.DataFrame) -> NDArray[np.int64]:
        """For each row of another table, the number of its set."""
        return _rows(rows, self.tables.sets, SET)

    def by_set(self, rows: pd.DataFrame, name: str) -> Floats:
        """A column of another table that has at most one row a set."""
        values = np.full(len(self.problem), np.nan)
        values[self.sets_of(rows)] = numbers(rows[name])
        return values

    def known(self, arm: str, name: str, allowance: int = 0) -> Floats:
        """A column that must be known wherever the arm ran: leaving out what is not would bias it."""
        values = self.column(arm, name, allowance)
        if (np.isnan(values) & ~np.isnan(self.column(arm, "correct"))).any():
            if allowance:
                raise MissingEvidence(f"the outputs of {arm} cannot be cut at a token")
            raise MissingEvidence(f"the outcomes of {arm} do not record {name}")
        return values

    def metric(self, arm: str, metric: Metric, scoring: Scoring, allowance: int = 0) -> Floats:
        rule = scoring.removesuffix("_answer")
        if arm == self.pool_control and metric != "accuracy":
            raise MissingEvidence("fresh solves from the pool give only an accuracy")
        if metric == "flip":
            return np.abs(self.known(arm, "first_correct", allowance) - self.known(arm, "final_correct", allowance))
        if metric == "accuracy":
            return self.known(arm, f"{rule}_correct", allowance)
        if metric == "match_injected":
            return self.known(arm, f"{rule}_match_injected", allowance)
        if metric in ("input_tokens", "output_tokens", "disagreement"):
            return self.known(arm, metric.removesuffix("ment"), allowance)
        capped = self.known(arm, "capped", allowance)  # imported outcomes have neither this nor answers
        if metric == "match_shown":
            return self.column(arm, f"{rule}_match_shown", allowance)
        terminated = (capped == 0) & (self.column(arm, scoring, allowance) == 1)
        return np.where(terminated, self.known(arm, f"{rule}_correct", allowance), np.nan)

    def unanswered(self, arm: str, scoring: Scoring, capped: bool, allowance: int = 0) -> Floats:
        """The share of an arm's outputs on each set that have no answer, and hit the cap or ended by themselves."""
        if arm == self.pool_control:
            self.known(arm, "capped" if capped else "correct", allowance)
            return self._of_fresh_solves(
                lambda rows: (1 - _values(rows, scoring)) * (_values(rows, "capped") == capped)
            )
        if capped:
            return self.truncated(arm, scoring, allowance).astype(np.float64)
        answered, cut, calls = (self.column(arm, name, allowance) for name in (scoring, "capped", "calls"))
        return np.asarray((answered == 0) & (cut == 0) & (calls > 0), dtype=np.float64)

    def truncated(self, arm: str, scoring: Scoring, allowance: int = 0) -> Mask:
        """Capped before the answer that the rule reads. A capped output never reached its final answer."""
        if arm == self.pool_control:
            raise MissingEvidence("fresh solves from the pool are not paired with sets, so no pair can be left out")
        return np.asarray(self.known(arm, "trunc_noans" if scoring == "first_answer" else "capped", allowance) == 1)

    def by_problem(self, values: Floats, chosen: Mask, overall: bool = False) -> ByProblem:
        """Means over each problem's chosen sets that have a value.

        `overall` weights the strata by their chances, and leaves out a problem that lacks one of them.
        """
        chosen = chosen & ~np.isnan(values)
        problem, size = self.problem[chosen], len(self.tables.problems)
        counts = np.bincount(problem, minlength=size)
        means: ArrayLike
        if overall:
            cell = problem * len(STRATA) + self._stratum_number[chosen]
            weights = self.weight[chosen] / np.bincount(cell)[cell]
            whole = np.bincount(problem, weights, size) > 1 - 1e-9
            means = np.bincount(problem, weights * values[chosen], size)[whole]
        else:
            whole = counts > 0
            means = np.bincount(problem, values[chosen], size)[whole] / counts[whole]
        return ByProblem(np.flatnonzero(whole), floats(means), int(counts[whole].sum()))

"""Scripted populations of problems whose true effects are known exactly, and studies simulated on them.

A population is a table of equally likely kinds of problem. To script a model on one, give each problem a kind:
a fresh solve is right with `fresh[kind]`, and an aggregate of a set with j correct with `aggregate[kind, j]`.
"""

from functools import lru_cache
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.stats import beta, binom

from freshsolve.design import stratum_of
from freshsolve.design.unused import FEWEST_FRESH, pool_control
from freshsolve.planning.difficulty import Difficulty, weights_by_count
from freshsolve.spec import STRATA

K, POOL, KINDS = 4, 24, 4000
PAPER = Difficulty(0.24, 0.52)
PAPER_EFFECTS = (-0.123, 0.242, 0.290)
SHOWN = np.array([[stratum_of(right) == stratum for stratum in STRATA] for right in range(K + 1)])
FILLS = weights_by_count(POOL, K) > 0  # by correct samples and stratum


def _mix():
    """By correct samples in the pool, correct candidates in a set, and stratum: the share of that stratum's sets."""
    ways = np.array([[comb(c, j) * comb(POOL - c, K - j) for j in range(K + 1)] for c in range(POOL + 1)])
    ways = ways[:, :, None] * SHOWN
    return ways / np.maximum(ways.sum(1, keepdims=True), 1)


MIX = _mix()


class Population(NamedTuple):
    fresh: np.ndarray  # by kind
    aggregate: np.ndarray  # by kind, and correct candidates shown

    def effects(self):
        """The truth in c0, c1, c2+ and overall."""
        counts = _count_chances(self.fresh)
        gain = self.aggregate - self.fresh[:, None]
        by_stratum = np.einsum("cj,cjs->s", counts.T @ gain, MIX) / (counts.sum(0) @ FILLS)
        overall = (binom.pmf(range(K + 1), K, self.fresh[:, None]) * gain).sum(1).mean()
        return np.append(by_stratum, overall)


def _count_chances(fresh):
    return binom.pmf(range(POOL + 1), POOL, fresh[:, None])


def _covered(fresh):
    """By stratum and kind: its share of the problems that fill the stratum."""
    filling = (_count_chances(fresh) @ FILLS).T
    return filling / filling.sum(1, keepdims=True)


def chances(difficulty):
    return beta.ppf((np.arange(KINDS) + 0.5) / KINDS, *difficulty.shape).clip(1e-9, 1 - 1e-9)


def shifted(fresh, effects=(0, 0, 0), variation=0.0):
    """The planner's model: one share for all problems, which `variation` loosens."""
    random, columns = np.random.default_rng(0), []
    for covered, effect in zip(_covered(fresh), effects, strict=True):
        own = _moved(fresh, covered, covered @ fresh + effect)
        if variation:
            own = (own + variation * (covered @ own - own)).clip(1e-9, 1 - 1e-9)
            own = random.beta(own * (1 / variation - 1), (1 - own) * (1 / variation - 1))
        columns.append(_moved(own, covered, covered @ fresh + effect))
    return Population(fresh, np.transpose(columns) @ SHOWN.T)


def _moved(chance, weights, mean):
    """Towards 0 or 1 by one share, to this weighted mean."""
    now = weights @ chance
    return chance * mean / now if mean < now else 1 - (1 - chance) * (1 - mean) / (1 - now)


def lopsided(fresh, share, to):
    """A share of the problems jump to 0 or 1, and the rest move a little the other way to make up for it."""
    jumps = np.random.default_rng(0).random(len(fresh)) < share
    columns = []
    for covered in _covered(fresh):
        rest = covered * ~jumps
        mean = (covered @ fresh - to * covered[jumps].sum()) / rest.sum()
        columns.append(np.where(jumps, to, _moved(fresh, rest / rest.sum(), mean)))
    return Population(fresh, np.transpose(columns) @ SHOWN.T)


def polarised(fresh):
    """The arm helps on easy problems and hurts on hard ones, as a vote does."""
    odds = (fresh / (1 - fresh)) ** 3
    columns = []
    for covered in _covered(fresh):
        scale = brentq(lambda s, covered=covered: covered @ (1 - 1 / (1 + odds * np.exp(s)) - fresh), -60, 60)
        columns.append(1 - 1 / (1 + odds * np.exp(scale)))
    return Population(fresh, np.transpose(columns) @ SHOWN.T)


def copying(fresh):
    """The arm copies a candidate at random: large effects in the strata, none overall, and tied to the pool."""
    return Population(fresh, np.tile(np.arange(K + 1) / K, (len(fresh), 1)))


def nulls(real_chances=None):
    """By name. In each the mean effect is zero in every stratum, except that `copying` has none overall."""
    paper, middling = chances(PAPER), chances(Difficulty(0.5, 0.3))
    hard, easy = chances(Difficulty(0.04, 0.2)), chances(Difficulty(0.95, 0.2))
    found = {
        "arms alike": shifted(paper),
        "very hard": shifted(hard),
        "very easy": shifted(easy),
        "effects vary": shifted(paper, variation=0.75),
        "very hard, effects vary": shifted(hard, variation=0.5),
        "helps easy, hurts hard": polarised(middling),
        "a tenth always fail": lopsided(middling, 0.1, to=0),
        "a tenth always succeed": lopsided(paper, 0.1, to=1),
        "copies a candidate": copying(paper),
        "very easy, effects vary": shifted(easy, variation=0.5),
        "one in twenty always succeeds": lopsided(paper, 1 / 20, to=1),
        "one in seven always succeeds": lopsided(paper, 1 / 7, to=1),
    }
    if real_chances is not None:
        real = np.resize(np.clip(real_chances, 1e-9, 1 - 1e-9), KINDS)
        found |= {"Qwen, arms alike": shifted(real), "Qwen, effects vary": shifted(real, variation=0.75)}
        found["Qwen, a tenth always succeed"] = lopsided(real, 0.1, to=1)
    return found


@lru_cache
def _controls(orders, fewest):
    """By correct samples, seeded order and stratum: unused samples, correct ones among them, and top-ups.

    Every pool is sorted by correctness, which is the worst that a file can do.
    """
    table = np.zeros((POOL + 1, orders, len(STRATA), 3), int)
    for count, order, index in np.ndindex(table.shape[:3]):
        correct = [True] * count + [False] * (POOL - count)
        if control := pool_control(correct, K, STRATA[index], (count, order), fewest):
            right = sum(position < count for position in control.unused)
            table[count, order, index] = len(control.unused), right, control.top_ups
    return table


class Drawn(NamedTuple):
    """Each has a row for each study and a column for each problem."""

    values: np.ndarray  # and a last axis of c0, c1, c2+ and overall; NaN where the pool does not fill the stratum
    aggregates: np.ndarray  # calls
    fresh_solves: np.ndarray  # calls


def draw(population, random, shape, sets=4, from_pool=True, fewest=FEWEST_FRESH, orders=1000):
    """Aggregate minus fresh solve. Without `from_pool`, each set has its own fresh solve, as in the paper."""
    kind = random.integers(len(population.fresh), size=shape)
    fresh = population.fresh[kind][..., None]
    count = random.binomial(POOL, fresh[..., 0])
    chance = np.einsum("...j,...js->...s", population.aggregate[kind], MIX[count]).clip(0, 1)
    aggregate, weights = random.binomial(sets, chance) / sets, weights_by_count(POOL, K)[count]
    if from_pool:
        unused, right, top_ups = np.moveaxis(
            _controls(orders, fewest)[count, random.integers(orders, size=shape)], -1, 0
        )
        new = random.random((*shape, 1, fewest)) < fresh[..., None]
        right = right + (new & (np.arange(fewest) < top_ups[..., None])).sum(-1)
        control, calls = right / np.maximum(unused + top_ups, 1), top_ups.max(-1)
        overall = (weights * aggregate).sum(-1) - count / POOL
    else:
        control, calls = random.binomial(sets, fresh, chance.shape) / sets, sets * FILLS[count].sum(-1)
        overall = (weights * (aggregate - control)).sum(-1)
    values = np.where(FILLS[count], aggregate - control, np.nan)
    return Drawn(np.concatenate([values, overall[..., None]], -1), sets * FILLS[count].sum(-1), calls)

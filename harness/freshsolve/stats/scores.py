"""The accuracy of k scored samples from one problem's pool, for k = 1 ... most."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from freshsolve.stats.resampling import Floats


def best_of_curve(scores: Floats, correct: NDArray[np.bool_], most: int) -> Floats:
    """Exact. A sample with no answer has a score of minus infinity, and samples that tie are as likely to win."""
    k = np.arange(1, most + 1)
    _, rank, tied = np.unique(scores, return_inverse=True, return_counts=True)
    at_most = np.cumsum(tied)[:, None]
    tops = special.binom(at_most, k) - special.binom(at_most - tied[:, None], k)  # subsets whose best has this score
    return np.asarray((np.bincount(rank, correct) / tied) @ tops / special.binom(len(scores), k))


def weighted_vote_draws(
    classes: NDArray[np.int64], log_weights: Floats, correct: NDArray[np.bool_], orders: NDArray[np.int64], tie: float
) -> Floats:
    """For each order of the pool and each k, whether its first k samples' heaviest answer is right.

    `classes` numbers the answers from 0, and is -1 for a sample that does not vote. Of the answers whose log weights
    are within `tie` of the most, the earliest wins.
    """
    rows, most = np.arange(len(orders)), orders.shape[1]
    totals = np.full((len(orders), classes.max() + 2), -np.inf)  # the last column takes those that do not vote
    first_place = np.full(totals.shape, most)
    is_right = np.zeros(totals.shape, dtype=bool)
    wins = np.zeros((len(orders), most))
    for place in range(most):
        sample = orders[:, place]
        own = classes[sample]
        is_new = (first_place[rows, own] == most) & (own >= 0)
        first_place[rows[is_new], own[is_new]] = place
        is_right[rows[is_new], own[is_new]] = correct[sample[is_new]]
        totals[rows, own] = np.where(own >= 0, np.logaddexp(totals[rows, own], log_weights[sample]), -np.inf)
        heaviest = totals >= totals.max(axis=1, keepdims=True) - tie
        wins[:, place] = is_right[rows, np.where(heaviest, first_place, most).argmin(axis=1)]
    return wins

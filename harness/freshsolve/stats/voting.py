"""Exact accuracy of k samples drawn from one problem's pool, for k = 1 ... most."""

from functools import lru_cache

import numpy as np
from scipy import special

from freshsolve.stats.resampling import Floats


def pass_curve(size: int, correct: int, most: int) -> Floats:
    """The chance that any of the k is correct."""
    k = np.arange(1, most + 1)
    return np.asarray(1 - special.binom(size - correct, k) / special.binom(size, k))


@lru_cache(maxsize=4096)
def vote_curve(classes: tuple[tuple[int, int], ...], abstaining: int, most: int) -> Floats:
    """The chance that their plurality is correct, given each class of equal answers: its size, and how many are right.

    The order shown is random, so each of the tied classes is as likely to be the earliest, and each of the winning
    class's samples to stand for it. Labels may differ within a class.
    """
    k = np.arange(most + 1)
    wins = np.zeros(most + 1)
    sizes = [size for size, _ in classes]
    for index, (size, right) in enumerate(classes):
        rivals = sizes[:index] + sizes[index + 1 :]
        for votes in range(1, min(size, most) + 1) if right else ():
            # ways[t, j]: choices of j other samples in which t classes tie with this one and none beats it
            ways = np.zeros((most // votes + 1, most + 1))
            ways[0] = special.binom(abstaining + sum(rival for rival in rivals if rival < votes), k)
            for rival in (rival for rival in rivals if rival >= votes):
                before, ways = ways, ways.copy()
                for taken, choices in enumerate(special.binom(rival, k[1:votes]), 1):
                    ways[:, taken:] += choices * before[:, :-taken]
                ways[1:, votes:] += special.binom(rival, votes) * before[:-1, :-votes]
            shares = (ways / np.arange(1, len(ways) + 1)[:, None]).sum(0)
            wins[votes:] += right / size * special.binom(size, votes) * shares[: most + 1 - votes]
    return np.asarray(wins[1:] / special.binom(sum(sizes) + abstaining, k[1:]))


def no_vote_curve(size: int, abstaining: int, judged: int, right: int, most: int) -> Floats:
    """The chance that none of the k can vote, and that the earliest of them to be judged as a whole is right.

    Of the `abstaining` samples, so many were `judged`, and so many of those are `right`.
    """
    k = np.arange(1, most + 1)
    some_judged = special.binom(abstaining, k) - special.binom(abstaining - judged, k)
    return np.asarray(right / max(judged, 1) * some_judged / special.binom(size, k))

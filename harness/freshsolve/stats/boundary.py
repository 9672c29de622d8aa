"""How a study's alpha is spent over its looks: Pocock's boundary.

A claim is decided if |z| reaches one height at any look. The height is set so that the chance of ever doing so under
the null is alpha. Boundaries that save more alpha for the end need fewer problems at most, but stop later.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from freshsolve.stats.resampling import Floats

_HEIGHTS = np.linspace(0, 8, 65)
_NODES = 64


def _crossing(shares: tuple[float, ...]) -> Floats:
    """For each height, the chance that a Brownian motion is beyond the boundary at some look."""
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    # Where the paths that have not crossed are, folded onto the positive side, and with what chance.
    places, chances = np.zeros((len(_HEIGHTS), 1)), np.ones((len(_HEIGHTS), 1))
    crossed = np.zeros(len(_HEIGHTS))
    for share, step in zip(shares, np.sqrt(np.diff(shares, prepend=0)), strict=True):
        edge = _HEIGHTS[:, None] * np.sqrt(share)
        crossed += (chances * (special.ndtr((places - edge) / step) + special.ndtr((-places - edge) / step))).sum(1)
        onward = edge * (nodes + 1) / 2
        kernel = sum(np.exp(-(((onward[:, :, None] - sign * places[:, None]) / step) ** 2) / 2) for sign in (1, -1))
        density = np.einsum("hij,hj->hi", kernel, chances) / (step * np.sqrt(2 * np.pi))
        places, chances = onward, density * weights * edge / 2
    return crossed


def z_of(p: ArrayLike) -> Floats:
    """Of a two-sided p-value."""
    return np.asarray(-special.ndtri(np.divide(p, 2)))


class Boundary:
    def __init__(self, sizes: tuple[int, ...]) -> None:
        self.shares = np.divide(sizes, sizes[-1])
        # As a multiple of one look's chance, it changes slowly with the height, and so interpolates well.
        self._inflation = _inflation(tuple(self.shares.tolist()))

    def spent(self, p: Floats) -> Floats:
        """For the p-values of single looks: the least alpha at which each crosses."""
        return np.asarray(np.minimum(1, p * np.interp(z_of(p), _HEIGHTS, self._inflation)))

    def height(self, alpha: ArrayLike) -> Floats:
        crossing = np.minimum(1, 2 * special.ndtr(-_HEIGHTS) * self._inflation)
        return z_of(np.divide(alpha, np.interp(z_of(alpha), z_of(crossing), self._inflation)))

    def level(self, alpha: float) -> float:
        """The p-value that just crosses."""
        return float(2 * special.ndtr(-self.height(alpha)))


@lru_cache(maxsize=256)
def _inflation(shares: tuple[float, ...]) -> Floats:
    return np.asarray(_crossing(shares) / (2 * special.ndtr(-_HEIGHTS)))

"""Randomness from identity, never from order, and the same in every version of Python."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache

from freshsolve.data.records import Problem
from freshsolve.spec import Spec

Identity = tuple[str | int, ...]


def identity_of(spec: Spec, problem: Problem, *role: str | int) -> Identity:
    return (spec.seed, problem.benchmark, problem.id, *role)


def draw(*identity: str | int) -> int:
    """A uniform 256-bit number."""
    return int.from_bytes(hashlib.sha256(ascii(identity).encode()).digest())


@lru_cache(maxsize=1)  # a pool asks for each of its samples in turn
def _first_seed(identity: Identity) -> int:
    return draw(*identity) % 2**31


def seed(identity: Identity, sample: int) -> int:
    """31 bits, which every server takes. An odd stride means that one role's samples cannot collide."""
    return (_first_seed(identity) + sample * 0x9E3779B1) % 2**31


def shuffled(items: Iterable[int], *identity: str | int) -> list[int]:
    salt = draw(*identity).to_bytes(32)
    return sorted(items, key=lambda item: hashlib.sha256(salt + item.to_bytes(4)).digest())

"""Tokens that the paper's primary claims take under each design, simulated. Usage: cheap_tokens.py [PART ...]

`ratios` runs the product's tests and looks study by study. `choices` varies one setting at a time, through the
planner's fast forms of the same tests. `ideas` sizes further ones, which the product lacks, by their variance alone.
Each design has the fewest problems that give both claims with an expected sign 80% power where the effect varies.
"""

import sys
from bisect import bisect_left
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent))

from freshsolve import stats
from freshsolve.design.unused import FEWEST_FRESH, needs_of
from freshsolve.spec import STRATA
from freshsolve.stats import power
from freshsolve.stats.looks import trend
from tests.stats import studies
from tests.stats.populations import PAPER, PAPER_EFFECTS, POOL, Drawn, K, Population, chances, draw, shifted

SAMPLE, AGGREGATE, FRESH, PROMPT = 7000, 1737, 8310, 150  # tokens; the last is the problem's own words
STUDIES, MOST = 20_000, 130
DIRECTED = [0, 2]
TRUTHS = {
    "uniform": shifted(chances(PAPER), PAPER_EFFECTS),
    "varies": shifted(chances(PAPER), PAPER_EFFECTS, 0.75),
    "none": shifted(chances(PAPER)),
}


class Design(NamedTuple):
    sets: int = 4
    looks: int = 20
    test: str = "mean"
    fewest: int = FEWEST_FRESH

    def draw(self, population: Population, seed: int) -> Drawn:
        random = np.random.default_rng(seed)
        return draw(population, random, (STUDIES, MOST), self.sets, self.test == "mean", self.fewest)


PAPERS, DEFAULT = Design(looks=1, test="sign"), Design(looks=1, test="permutation")


def tokens_a_problem(drawn: Drawn, pool: int = POOL) -> np.ndarray:
    """Output, and output with input."""
    aggregates, fresh = drawn.aggregates.mean(), drawn.fresh_solves.mean()
    written = pool * SAMPLE + aggregates * AGGREGATE + fresh * FRESH
    return np.array([written, written + (pool + aggregates + fresh) * PROMPT + aggregates * K * SAMPLE])


class Fast:
    def __init__(self, design: Design, drawn: Drawn) -> None:
        self._design = design
        self._running = [power.Sums.running(drawn.values[..., column].ravel()) for column in range(len(STRATA))]

    def _p(self, sums: power.Sums) -> np.ndarray:
        if self._design.test == "mean":
            return power.mean(sums, (-1, 1), 0)
        return power.sign(sums) if self._design.test == "sign" else power.permutation(sums, 1 / self._design.sets)

    def run(self, problems: int) -> tuple[float, float]:
        """The lesser power of the two claims, and the mean problems at the stop."""
        looks, starts = stats.Looks(problems, self._design.looks), np.arange(STUDIES)[:, None] * MOST
        sizes = np.array(looks.sizes)
        sums = [power.Sums(*(running[:, starts + sizes] - running[:, starts])) for running in self._running]
        trends = np.stack([trend(claim.problems, claim.mean, claim.variance) for claim in sums], axis=1)
        course = looks.course(np.stack([self._p(claim) for claim in sums], axis=1), trends, studies.ALPHA)
        settled = (course.decided | course.hopeless)[:, DIRECTED].all(1)
        settled[:, -1] = True
        stop = settled.argmax(1)
        return course.decided[np.arange(STUDIES), :, stop].mean(0)[DIRECTED].min(), sizes[stop].mean()


def sized(design: Design) -> int:
    fast = Fast(design, design.draw(TRUTHS["varies"], seed=0))
    return bisect_left(range(MOST), 0.8, lo=60, key=lambda problems: fast.run(problems)[0])


def ratios() -> None:
    """On other draws than sized the designs."""
    cheap = Design()
    papers, default, most = sized(PAPERS), sized(DEFAULT), sized(cheap)
    print(f"The paper's design needs {papers} problems, the default {default}, and {cheap} at most {most}.")
    looks = stats.Looks(most, cheap.looks)
    for name, population in TRUTHS.items():
        drawn, unshared = cheap.draw(population, seed=1), PAPERS.draw(population, seed=1)
        stops = [studies.run_to_stop(values, looks) for values in drawn.values[:2000]]
        problems = np.mean([stop.problems for stop in stops])
        decided = [np.mean([bool(stop.standings[claim].decided_at) for stop in stops]) for claim in STRATA]
        ours, theirs = problems * tokens_a_problem(drawn), papers * tokens_a_problem(unshared)
        print(f"{name}: {problems:.1f} problems; decided {np.round(decided, 3)}")
        print(
            f"  output, and with input: {ours.round(-4)} against {theirs.round(-4)}, {(theirs / ours).round(2)} times"
        )
        imported = tokens_a_problem(unshared, pool=0) / tokens_a_problem(drawn, pool=0)
        with_looks = imported * default / problems
        print(f"  imported pool: {imported.round(2)} times a problem, {with_looks.round(2)} with looks", flush=True)


def choices() -> None:
    settings = {
        "looks.FIRST_LOOK": (10, 40),
        "looks.HOPELESS": (0, 0.2),
    }
    designs = [Design(sets=sets) for sets in (2, 3, 4, 6, 8)] + [Design(looks=looks) for looks in (1, 3, 5, 10)]
    designs += [Design(fewest=fewest) for fewest in (1, 4)]
    cases = [(str(design), design, nullcontext()) for design in designs]
    for name, values in settings.items():
        cases += [(f"{name} = {value}", Design(), patch(f"freshsolve.stats.{name}", value)) for value in values]
    print("Most problems; then millions of output tokens (with input) where the effect is", list(TRUTHS))
    for label, design, setting in cases:
        with setting:
            most, cells = sized(design), []
            for population in TRUTHS.values():
                drawn = design.draw(population, seed=0)
                written, both = Fast(design, drawn).run(most)[1] * tokens_a_problem(drawn) / 1e6
                cells.append(f"{written:.1f} ({both:.1f})")
        print(f"| {label} | {most} | {' | '.join(cells)} |", flush=True)


def _relative_cost(
    population: Population, trial: int = POOL, kept: float = 1, after_filled: int = POOL, known_control: bool = False
) -> float:
    """Output tokens a problem, times the variance over the squared effect of the weaker claim.

    A pool with nothing right after `trial` samples goes on with chance `kept`, and then has weight 1 / `kept` in c1 and
    c2+. A pool also ends `after_filled` samples after it has filled every stratum.
    """
    random, count = np.random.default_rng(0), 400_000
    kind = random.integers(len(population.fresh), size=count)
    fresh, rows, seen = population.fresh[kind], np.arange(count), np.arange(POOL + 1)
    right = np.pad((random.random((count, POOL)) < fresh[:, None]).cumsum(1), ((0, 0), (1, 0)))
    filled_at = []
    for needs in (needs_of(K, stratum) for stratum in STRATA):
        unmet = (right < needs.right) | (seen - right < needs.wrong) | (seen < needs.samples)
        filled_at.append(unmet.sum(1))
    hopeless = right[:, trial] == 0
    size = np.where(hopeless & (random.random(count) >= kept), trial, POOL)
    size = np.minimum(size, np.max(filled_at, axis=0) + after_filled)
    tokens, top_ups, needed = size * SAMPLE, np.zeros(count, int), []
    for column, point in enumerate(filled_at):
        fills, point = point <= size, np.minimum(point, size)
        new = np.maximum(0, FEWEST_FRESH - (size - point))
        control = (right[rows, size] - right[rows, point] + random.binomial(new, fresh)) / (size - point + new)
        values = random.binomial(4, population.aggregate[kind, column]) / 4 - (fresh if known_control else control)
        weights = fills * np.where(hopeless & (column > 0), 1 / kept, 1)
        effect = weights @ values / weights.sum()
        needed.append(np.mean((weights * (values - effect)) ** 2) / (weights.mean() * effect) ** 2)
        tokens, top_ups = tokens + fills * 4 * AGGREGATE, np.maximum(top_ups, new * fills)
    return float((tokens + top_ups * FRESH).mean() * np.max(np.take(needed, DIRECTED)))


def ideas() -> None:
    tried = {
        "a control with no error, the limit of averaging over orders": {"known_control": True},
        "end a pool 4 samples after it fills every stratum": {"after_filled": 4},
        **{
            f"go on with {kept:.0%} of pools with none right in {trial}": {"trial": trial, "kept": kept}
            for trial in (8, 12)
            for kept in (0.5, 0.25)
        },
        "both: 4 samples after, and 50% after 8": {"after_filled": 4, "trial": 8, "kept": 0.5},
    }
    truths = [TRUTHS["uniform"], TRUTHS["varies"]]
    plain = np.array([_relative_cost(population) for population in truths])
    print("Times fewer output tokens than the control from the pool, where the effect is uniform and where it varies")
    for label, settings in tried.items():
        print(f"  {label}: {(plain / [_relative_cost(truth, **settings) for truth in truths]).round(2)}", flush=True)


if __name__ == "__main__":
    parts = {"ratios": ratios, "choices": choices, "ideas": ideas}
    for part in sys.argv[1:] or parts:
        parts[part]()

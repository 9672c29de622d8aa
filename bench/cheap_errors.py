"""Error rates and coverage of the cheap design. Usage: cheap_errors.py ROLLOUTS [STUDIES] [PART ...]

All parts but `halves` are simulated. Controls come from `pool_control` on pools that are sorted by correctness, and
verdicts from `mean_test` and `Looks`.
ROLLOUTS has `problem_id`, `sample_index` and `source_correct` for each sample.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import rows
from scipy.stats import ttest_1samp

sys.path.insert(0, str(Path(__file__).parent.parent))

from freshsolve import stats
from freshsolve.design.unused import FEWEST_FRESH, pool_control
from freshsolve.spec import STRATA
from tests.stats import populations, studies
from tests.stats.populations import PAPER, PAPER_EFFECTS, K, chances, draw, shifted

PROBLEMS, LOOKS = 100, 20
SIZES = (30, 60, 120)


def real_pools(rollouts: Path) -> np.ndarray:
    """A row for each problem, in the order sampled."""
    pools = defaultdict(list)
    for row in sorted(rows(rollouts), key=lambda row: int(row["sample_index"])):
        pools[row["problem_id"]].append(str(row["source_correct"]) == "True")
    return np.array(list(pools.values()))


def fixed(pools: np.ndarray, count: int) -> None:
    """One look. The interval agrees with the test, so its coverage is 100% less the rate at 5%."""
    print(f"Rejected at 5%, the worst of three strata / overall; then the family at {studies.ALPHA:.1%}. For {SIZES}:")
    for seed, (name, population) in enumerate(populations.nulls(pools.mean(1)).items()):
        values, truths = draw(population, np.random.default_rng(seed), (count, SIZES[-1])).values, population.effects()
        cells = []
        for size in SIZES:
            p = np.array([list(map(studies.mean_p, study[:size].T, truths)) for study in values])
            rates, family = (p <= 0.05).mean(0), (stats.holm(p[:, :3]) <= studies.ALPHA).any(1).mean()
            cells.append(f"{rates[:3].max():.1%} / {rates[3]:.1%}; {family:.1%}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print("Power for an overall gain of 3 points:")
    gain = shifted(chances(PAPER), (0.03, 0.03, 0.03))
    for from_pool in (False, True):
        values = draw(gain, np.random.default_rng(0), (count, SIZES[-1]), from_pool=from_pool).values[..., 3]
        for size in SIZES[1:]:
            power = np.mean([studies.mean_p(study[:size], 0) <= 0.05 for study in values])
            plain = np.mean(ttest_1samp(values[:, :size], 0, axis=1).pvalue <= 0.05)
            print(f"  {size} problems, {from_pool=}: {power:.1%}, and {plain:.1%} by a plain t-test")


def with_looks(pools: np.ndarray, count: int) -> None:
    looks, paper = stats.Looks(PROBLEMS, LOOKS), chances(PAPER)
    print(f"At {looks.sizes}: family-wise error at {studies.ALPHA:.1%}, and the least coverage at all looks at once")
    cases = [(name, population, "mean") for name, population in populations.nulls(pools.mean(1)).items()]
    cases += [(f"arms alike, own fresh solves, {test}", shifted(paper), test) for test in ("sign", "permutation")]
    for seed, (name, population, test) in enumerate(cases, 100):
        drawn = draw(population, np.random.default_rng(seed), (count, PROBLEMS), from_pool=test == "mean")
        truths = population.effects().round(9)
        family, *alone = np.mean([studies.ever_errs(values, looks, truths, test) for values in drawn.values], axis=0)
        coverage = f"{1 - max(alone):.1%}" if test == "mean" else ""
        print(f"| {name} | {family:.1%} | {coverage} |", flush=True)


def at_the_stop(pools: np.ndarray, count: int) -> None:
    looks = stats.Looks(PROBLEMS, LOOKS)
    print("With the paper's effects, by stratum: coverage at the stop, and the bias of the estimate there")
    for variation in (0, 0.75):
        population = shifted(chances(PAPER), PAPER_EFFECTS, variation)
        covered, estimates = [], []
        for values in draw(population, np.random.default_rng(200), (count, PROBLEMS)).values:
            claims = studies.run_to_stop(values, looks).claims.values()
            covered.append([studies.covers(looks, *pair) for pair in zip(claims, PAPER_EFFECTS, strict=True)])
            estimates.append([claim.values[-1].mean() for claim in claims])
        bias = np.mean(estimates, axis=0) - PAPER_EFFECTS
        print(f"  {variation=}: {np.mean(covered, axis=0).round(3)}, {bias.round(3)}", flush=True)


def _against_other_half(pools: np.ndarray, stratum: str, split: int) -> np.ndarray:
    """For each problem that fills the stratum: the new control, the pool's mean, and true fresh solves."""
    found = []
    for number, samples in enumerate(pools):
        pool, fresh = np.split(samples, 2)
        if control := pool_control(pool.tolist(), K, stratum, (split, number)):
            solves = [*pool[list(control.unused)], *fresh[: control.top_ups]]
            found.append([np.mean(solves), pool.mean(), fresh[FEWEST_FRESH:].mean()])
    return np.array(found)


def halves(pools: np.ndarray, count: int) -> None:
    """Top-ups come from the other half, and the true fresh solves are what is left of it."""
    random = np.random.default_rng(0)
    print("Less true fresh solves: the control (and its standard error) in the order sampled; then over random")
    print("halves, the control and the pool's mean")
    for stratum in STRATA:
        control, _, fresh = _against_other_half(pools, stratum, 0).T
        gap, error = np.mean(control - fresh), np.std(control - fresh, ddof=1) / np.sqrt(len(fresh))
        splits = [_against_other_half(random.permuted(pools, axis=1), stratum, split) for split in range(count)]
        new, whole, true = np.concatenate(splits).mean(0)
        print(f"| {stratum} | {len(fresh)} | {gap:+.3f} ({error:.3f}) | {new - true:+.4f} | {whole - true:+.4f} |")


if __name__ == "__main__":
    parts = {"halves": halves, "fixed": fixed, "looks": with_looks, "stop": at_the_stop}
    for part in sys.argv[3:] or parts:
        parts[part](real_pools(Path(sys.argv[1])), int(sys.argv[2]) if len(sys.argv) > 2 else 2000)

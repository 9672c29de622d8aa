"""False findings and coverage of the cheap design, through `run` on a scripted model with no true effect.

Usage: cheap_pipeline_errors.py ROLLOUTS [STUDIES] [NULL ...]. Everything is synthetic but Qwen's difficulty. Each pool
is a file that is sorted by correctness. A study takes a second, so they are smaller than spec/efficient.yaml.
"""

import gc
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import scripted_study
from cheap_errors import real_pools

from tests.stats import populations, studies
from tests.stats.populations import Population

PROBLEMS, SETS, LOOKS = 60, 2, 4
NULLS = ["Qwen, a tenth always succeed", "very hard, effects vary", "very easy, effects vary"]
SLOTS = 1  # what starts ahead of a look changes no verdict, and would only take time


def errors(population: Population, seed: int) -> list[float]:
    """Whether the study has a false finding, whether it fails a check of its data, and whether each interval covers."""
    spec = {"extends": "efficient", "arms": ["aggregate", "no_candidate"], "looks": LOOKS}
    spec["sets"] = {"per_stratum": SETS}
    results, _ = scripted_study.run(population, spec, PROBLEMS, seed, imported=True, slots=SLOTS)
    false_finding = any(claim.estimate and claim.p_holm <= studies.ALPHA for claim in results.claims)
    invalid = any(claim.undermined_by for claim in results.claims)
    intervals = [claim.estimate and claim.estimate.ci for claim in results.claims]
    return [false_finding, invalid, *(ci[0] <= 0 <= ci[1] if ci else np.nan for ci in intervals)]


def main(rollouts: Path, count: int, names: list[str]) -> None:
    nulls = populations.nulls(real_pools(rollouts).mean(1))
    print("| Null | False findings | Invalid | Coverage in c0, c1 and c2+ |")
    with ProcessPoolExecutor(initializer=gc.set_threshold, initargs=(100_000,)) as workers:  # as the command does
        for name in names:
            each = list(workers.map(partial(errors, nulls[name]), range(count), chunksize=10))
            false_findings, invalid, *coverage = np.nanmean(each, axis=0)
            covered = ", ".join(f"{share:.1%}" for share in coverage)
            print(f"| {name} | {false_findings:.2%} | {invalid:.2%} | {covered} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 2000, sys.argv[3:] or NULLS)

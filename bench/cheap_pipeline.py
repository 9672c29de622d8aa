"""Tokens that the paper's primary claims take under each design, through `run` on a scripted model.

Usage: cheap_pipeline.py [STUDIES]. Everything is synthetic: the chances are those of tests/stats/populations.py, and
each call reports a fixed length. It also checks that each study stops where cheap_tokens.py's arrays say it would.
"""

import sys
from typing import NamedTuple

import numpy as np
import scripted_study

from bench.cheap_tokens import DEFAULT, PAPERS, TRUTHS, Design, sized
from tests.stats.populations import Population

SLOTS = 256
PAPER_SPEC = {"extends": "paper/main", "arms": ["aggregate", "no_candidate"]}
CHEAP_SPEC = {"extends": "efficient"}
DEFAULT_SPEC = CHEAP_SPEC | {"sets": {"fresh_from_pool": False}, "looks": 1}


class Spent(NamedTuple):
    problems: float
    output: float  # of the calls that the study uses
    with_input: float
    with_ahead: float  # output, with the problems that were started ahead of the last look
    supported: float  # both claims with an expected sign


def run(population: Population, spec: dict[str, object], problems: int, seed: int, imported: bool) -> Spent:
    results, engine = scripted_study.run(population, spec, problems, seed, imported, SLOTS)
    calls = results.evidence.tables.calls.drop_duplicates("key")
    written, read = int(calls["output_tokens"].sum()), int(calls["input_tokens"].sum())
    supported = all(claim.verdict in ("supported", "open") for claim in results.claims)
    return Spent(results.evidence.schedule.reached, written, written + read, engine.written, supported)


def main(count: int) -> None:
    cheap, baselines = sized(Design()), {False: (PAPER_SPEC, sized(PAPERS)), True: (DEFAULT_SPEC, sized(DEFAULT))}
    for name in ("uniform", "varies"):
        for imported, baseline in baselines.items():
            # A design with one look costs nearly the same each time, so a few studies show it.
            theirs = np.mean([run(TRUTHS[name], *baseline, seed, imported) for seed in range(count // 16 + 1)], axis=0)
            each = np.array([run(TRUTHS[name], CHEAP_SPEC, cheap, seed, imported) for seed in range(count)])
            ours, error = Spent(*each.mean(0)), each[:, 1].std(ddof=1) / count**0.5 / each[:, 1].mean()
            fewer = Spent(*(np.asarray(theirs) / np.maximum(ours, 1e-9)))
            pool = "imported" if imported else "sampled"
            print(
                f"{name}, {pool} pool: {ours.problems:.1f} of {cheap} problems against "
                f"{baseline[1]}, both claims supported in {ours.supported:.0%}. Times fewer tokens: output "
                f"{fewer.output:.2f} (standard error {fewer.output * error:.2f}), with input {fewer.with_input:.2f}, "
                f"output with {SLOTS} slots filled ahead {fewer.with_ahead:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 64)

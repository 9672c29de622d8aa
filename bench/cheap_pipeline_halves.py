"""The control from the pool against true fresh solves, through `run` on real rollouts.

Usage: cheap_pipeline_halves.py ROLLOUTS [SPLITS]. Half of each problem's samples are imported as the pool, and graded
here. A scripted model replays the other half: two of them as top-ups, and the rest as an arm of true fresh solves.
The first split is in the order sampled, and the others are random.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import scripted_study
from common import rows, write_rows

from freshsolve.analysis.results import Estimate
from freshsolve.calls import Generation, Request
from freshsolve.design.unused import FEWEST_FRESH
from freshsolve.spec import STRATA
from tests.support.project import Project
from tests.support.scripted import ScriptedEngine

Samples = list[dict[str, Any]]
TRUE_FRESH = "Held out: "


class Replayer(ScriptedEngine):
    """It goes round each problem's samples, so an arm with as many calls as samples gets each once."""

    def __init__(self, held_out: dict[str, Samples]) -> None:
        super().__init__(None, "scripted")
        self._held_out, self._asked = held_out, Counter[str]()

    async def generate(self, request: Request, on_tokens: object) -> Generation:
        prompt = request.messages[-1]["content"]
        samples = next(samples for problem, samples in self._held_out.items() if problem in prompt)
        samples = samples[FEWEST_FRESH:] if prompt.startswith(TRUE_FRESH) else samples[:FEWEST_FRESH]
        self._asked[prompt] += 1
        return Generation(samples[self._asked[prompt] % len(samples)]["text"], "stop")


def gaps(problems: list[Samples], seed: int) -> list[Estimate]:
    """For each stratum, the control less the true fresh solves."""
    half = len(problems[0]) // 2
    pool = [{name: row[name] for name in ("problem", "answer", "text")} for drawn in problems for row in drawn[:half]]
    engine = Replayer({drawn[0]["problem"].strip(): drawn[half:] for drawn in problems})
    claims = {name: {"contrast": "no_candidate - true_fresh", "stratum": name, "expect": "open"} for name in STRATA}
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        prompt = project.write("held_out.j2", TRUE_FRESH + "{{ problem }}")
        spec = {
            "title": "Two halves",
            "seed": seed,
            "pool": {"file": str(write_rows(project.folder / "pool.jsonl", pool)), "made_as_control": True},
            "sets": {"k": 4, "per_stratum": half - FEWEST_FRESH, "fresh_from_pool": True},
            "arms": ["no_candidate", {"name": "true_fresh", "view": "none", "prompt": str(prompt)}],
            "limits": {"repeats": 1},  # each stratum gets the same held-out samples
            "families": {"halves": {"claims": {name.replace("+", ""): claim for name, claim in claims.items()}}},
        }
        return [claim.estimate for claim in scripted_study.run_with(engine, project, spec).claims]


def main(rollouts: Path, splits: int) -> None:
    by_problem = defaultdict(list)
    for row in sorted(rows(rollouts), key=lambda row: int(row["sample_index"])):
        by_problem[row["problem_id"]].append(row)
    problems, random = list(by_problem.values()), np.random.default_rng(0)
    in_order = gaps(problems, seed=0)
    shuffled = []
    for seed in range(1, splits + 1):
        shuffled.append([gap.effect for gap in gaps([list(random.permutation(drawn)) for drawn in problems], seed)])
    print(f"| Stratum | Problems | In the order sampled (95% interval) | Over {splits} splits (standard error) |")
    for stratum, gap, effects in zip(STRATA, in_order, np.transpose(shuffled), strict=True):
        once = f"{gap.effect:+.3f} ({gap.ci[0]:+.3f} to {gap.ci[1]:+.3f})"
        error = effects.std(ddof=1) / np.sqrt(splits)
        print(f"| {stratum} | {len(gap.values)} | {once} | {effects.mean():+.3f} ({error:.3f}) |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 50)

"""One whole study, from its spec to its verdicts, on a scripted model with the chances of a population."""

import io
import sys
import tempfile
from contextlib import redirect_stderr
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent))

from bench.cheap_tokens import AGGREGATE, FRESH, PROMPT, SAMPLE
from freshsolve import stats
from freshsolve.analysis import Results
from freshsolve.calls import Generation, Request
from tests.stats import studies
from tests.stats.populations import POOL, K, Population
from tests.support import scripted
from tests.support.project import IN_PROCESS, Project, write_rows

ALLOWANCE = 16_384  # tokens, as in the paper


class Engine(scripted.ScriptedEngine):
    """Each call reports a fixed length. It answers at once, so all that starts ahead of a look is finished."""

    def __init__(self, population: Population, kinds: np.ndarray, slots: int) -> None:
        super().__init__(self._script, "scripted")
        self._population, self._kinds, self.concurrency = population, kinds, slots
        self.written = 0

    def _script(self, seen: scripted.Seen) -> str:
        kind, right = self._kinds[seen.number], seen.answers.count(seen.gold)
        chance = self._population.aggregate[kind, right] if seen.answers else self._population.fresh[kind]
        return seen.say(seen.guess(chance, wrong=50))

    async def generate(self, request: Request, on_tokens: object) -> Generation:
        made = await super().generate(request, on_tokens)
        aggregates = "### Attempt" in request.messages[-1]["content"]
        written = AGGREGATE if aggregates else SAMPLE if request.stop else FRESH
        self.written += written
        return replace(made, output_tokens=written, input_tokens=PROMPT + aggregates * K * SAMPLE, token_ends=None)


def run_with(engine: scripted.ScriptedEngine, project: Project, spec: dict[str, object]) -> Results:
    model = {"name": "scripted", "engine": IN_PROCESS, "sampling": {"max_tokens": ALLOWANCE}}
    path = project.write("study.yaml", spec | {"model": model})
    with patch("freshsolve.engines.create", lambda model, context: engine), redirect_stderr(io.StringIO()):
        return project.run(path)


def _sorted_pool(path: Path, chances: np.ndarray, random: np.random.Generator) -> Path:
    """A file with each problem's wrong samples first."""
    rows = []
    for number, chance in enumerate(chances):
        problem = {"problem": scripted.question(number), "answer": scripted.gold(number)}
        for draw, right in enumerate(sorted(random.random(POOL) < chance)):
            rows.append(problem | {"text": rf"Draw {draw}: \boxed{{{scripted.gold(number) if right else draw}}}"})
    return write_rows(path, rows)


def _check_against_arrays(results: Results, seed: int) -> None:
    """The other benchmarks put arrays through the same tests and looks. A study must come out as its arrays do."""
    schedule = results.evidence.schedule
    values = np.full((len(schedule.problems), len(results.claims)), np.nan)
    for column, claim in enumerate(results.claims):
        if claim.estimate:
            values[list(claim.estimate.values), column] = list(claim.estimate.values.values())
    stopped = studies.run_to_stop(values, stats.Looks(len(values), results.spec.looks))
    expected = [stopped.problems, *(standing.p_holm for standing in stopped.standings.values())]
    found = [schedule.reached, *(claim.p_holm if claim.estimate else 1 for claim in results.claims)]
    if not np.allclose(found, expected, rtol=1e-6, atol=0):
        raise RuntimeError(f"Study {seed} has the problems and p-values {found}, and its arrays have {expected}.")


def run(
    population: Population, spec: dict[str, object], problems: int, seed: int, imported: bool, slots: int
) -> tuple[Results, Engine]:
    random = np.random.default_rng(seed)
    kinds = random.integers(len(population.fresh), size=problems)
    engine = Engine(population, kinds, slots)
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        source: dict[str, object] = {"benchmarks": {"toy": project.problems(range(problems))}}
        if imported:
            file = str(_sorted_pool(project.folder / "pool.jsonl", population.fresh[kinds], random))
            source = {"benchmarks": None, "pool": {"file": file, "samples": None, "made_as_control": True}}
        results = run_with(engine, project, spec | source | {"seed": seed})
    if results.evidence.schedule.has_looks:
        _check_against_arrays(results, seed)
    return results, engine

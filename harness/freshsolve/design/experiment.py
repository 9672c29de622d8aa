"""One study's problems, and how each goes through its pool and its arms."""

from collections.abc import Awaitable, Iterator, Sequence
from copy import copy
from itertools import product, zip_longest
from typing import Self, cast

from freshsolve.data.records import ImportedPool, Problem
from freshsolve.design.arms import Arm, GeneratingArm, Task
from freshsolve.design.arms.base import all_of
from freshsolve.design.asking import Asker
from freshsolve.design.placebos import Placebos
from freshsolve.design.pools import Pools
from freshsolve.design.prompts import Prompts
from freshsolve.design.reading import Reader
from freshsolve.design.record import Record
from freshsolve.design.runs import FreshSolves, ProblemRun, SetRun
from freshsolve.design.schedule import Schedule
from freshsolve.design.soundness import refuse_unlike_pool, refuse_unsound
from freshsolve.spec import Spec


def _in_turn(problems: Sequence[Problem]) -> list[Problem]:
    """One of each benchmark at a time, so that a trial meets them all."""
    by_benchmark: dict[str, list[Problem]] = {}
    for problem in problems:
        by_benchmark.setdefault(problem.benchmark, []).append(problem)
    return [problem for turn in zip_longest(*by_benchmark.values()) for problem in turn if problem]


class Experiment:
    def __init__(
        self,
        spec: Spec,
        problems: Sequence[Problem],
        imported: ImportedPool | None = None,
        record: Record | None = None,
    ) -> None:
        """With a record, the sets and calls are those of that run, whatever today's grader would make of the pool."""
        self.spec, self.imported, self.all_problems = spec, imported, problems
        taken, looks = (_in_turn(problems)[: spec.limit], 1) if spec.limit else (problems, spec.looks)
        self.schedule = Schedule.of(taken, spec.seed, looks)
        self.arms = cast(tuple[Arm, ...], spec.arms)
        self.prompts, self.reader = Prompts(spec), Reader(spec)
        self.pools = Pools(spec, self.prompts, self.reader, imported, record or {})
        has_placebo = any(arm.shows == "placebo" for arm in self.arms)
        self._placebos = Placebos(spec, problems, self.pools) if has_placebo else None
        refuse_unsound(spec, problems, self.prompts, self.callers)
        if imported and spec.pool_control:
            refuse_unlike_pool(spec, imported, spec.model_of(spec.arm(spec.pool_control)))

    @property
    def problems(self) -> Sequence[Problem]:
        return self.schedule.problems[: self.schedule.reached]

    def up_to(self, reached: int | None) -> Self:
        """The same study, if it stops at the look that has so many problems."""
        stopped = copy(self)
        stopped.schedule = self.schedule._replace(reached=reached or len(self.schedule.problems))
        return stopped

    @property
    def callers(self) -> list[GeneratingArm | None]:
        """The arms that call a model, after None if the pool does."""
        arms = [arm for arm in self.arms if isinstance(arm, GeneratingArm)]
        return [None, *arms] if self.spec.pool.sampled else [*arms]

    def task(self, problem: Problem, chosen: SetRun, asker: Asker) -> Task:
        return Task(self.spec, problem, chosen, self.prompts, self.reader, asker)

    async def run_arms(self, run: ProblemRun, asker: Asker) -> None:
        """Fills in `arms` of each of the problem's sets."""
        if self._placebos and run.sets:
            await self._placebos.lend(run, asker)

        async def method_then_controls(method: Arm, task: Task) -> None:
            for arm in (method, *(other for other in self.arms if other.controls_for == method.name)):
                task.set.arms[arm.name] = await arm.run(task)

        tasks = [self.task(run.problem, chosen, asker) for chosen in run.sets]
        methods = [arm for arm in self.arms if not (arm.controls_for or arm.from_pool(self.spec))]

        def work() -> Iterator[Awaitable[None]]:
            for method, task in product(methods, tasks):  # arm by arm, so that requests with one prefix go out together
                yield method_then_controls(method, task)
            if run.fresh:
                yield self._top_up(run, run.fresh, asker)

        await asker.together(work())

    async def _top_up(self, run: ProblemRun, fresh: FreshSolves, asker: Asker) -> None:
        control = cast(GeneratingArm, self.spec.arm(fresh.arm))
        needed = max((stratum.top_ups for stratum in fresh.by_stratum.values()), default=0)
        empty_sets = [SetRun(0, "c0", number, (), []) for number in range(needed)]
        fresh.top_ups = await all_of(
            asker, (control.call(self.task(run.problem, empty, asker), 0, ()) for empty in empty_sets)
        )

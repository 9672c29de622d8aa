"""Answer the design from the store, and from an engine or a function where the store has nothing."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from freshsolve.calls import Generation, Request
from freshsolve.data.records import Problem
from freshsolve.design import Experiment, ProblemRun, Reply, Selection, Shown
from freshsolve.design.asking import GraderCall, Refusal, T, Verdict
from freshsolve.engines import Engine, EngineLost
from freshsolve.errors import IncompleteError
from freshsolve.generation.dispatch import Dispatcher
from freshsolve.generation.functions import Functions
from freshsolve.generation.health.log import observe
from freshsolve.generation.keys import Keyed, Keys
from freshsolve.generation.pacing import GoesOn, Pacer
from freshsolve.generation.refusals import LiveRefusals
from freshsolve.generation.spending import Spending
from freshsolve.generation.store import Store
from freshsolve.generation.walk import walk
from freshsolve.generation.watch import Watch
from freshsolve.spec import Spec
from freshsolve.tasks import together

# Pools run this many fillings of the engine ahead of the arms. When the last pool is sent, arms are then
# still waiting to fill the slots around its longest sample.
_LEAD = 4
_WITH_NO_ENGINE = 8  # stands for its requests in flight, so that a grader's processes have problems to work on


@dataclass
class Progress:
    """Counters for a display to read."""

    spending: Spending
    calls: int = 0
    tokens: int = 0
    after_pool: Callable[[ProblemRun], None] = lambda run: None

    def add_tokens(self, count: int) -> None:
        self.tokens += count


def _problems_ahead(spec: Spec, in_flight: int) -> int:
    """Those that fill the engine once. Where tokens have a price, an idle slot costs nothing, so none."""
    if any(model.price for model in spec.used_models.values()):
        return 0
    calls_at_once = spec.pool.samples if spec.pool.sampled else spec.sets.per_stratum * len(spec.sets.strata)
    return in_flight // (calls_at_once or 1)


class Runner:
    def __init__(
        self,
        experiment: Experiment,
        store: Store,
        keys: Keys,
        functions: Functions,
        engines: Mapping[str, tuple[Engine, int]],
        progress: Progress,
        goes_on: GoesOn,
    ) -> None:
        """`engines` are those that are started, by model, each with the store's number for its start."""
        self._experiment, self._store, self._keys = experiment, store, keys
        self._functions, self._progress = functions, progress
        self._watch = Watch(experiment.spec, store, keys.identities)
        self._refusals = LiveRefusals(store, experiment.spec.limits.left_out * len(experiment.problems))
        by_engine = {
            started: Dispatcher(*started, store, progress.spending, progress.add_tokens, self._watch.before_request)
            for started in engines.values()
        }
        self._dispatchers = {model: by_engine[started] for model, started in engines.items()}
        self._in_flight = sum(engine.concurrency for engine, _ in by_engine) or _WITH_NO_ENGINE
        self._pacer = Pacer(experiment.schedule, goes_on, _problems_ahead(experiment.spec, self._in_flight))
        samples = experiment.spec.pool.samples or 1
        self._lead = 0 if experiment.imported else 1 + _LEAD * self._in_flight // samples
        self._asked: dict[str, asyncio.Task[Reply | None]] = {}  # under way, or failed
        self._judging: dict[str, asyncio.Task[Verdict | None]] = {}
        self.waits_for_a_model = False  # whose turn is yet to come
        self._selecting = asyncio.Lock()

    async def run(self) -> str:
        """Returns why requests failed, or nothing if none did."""
        dispatchers = set(self._dispatchers.values())
        try:
            window = self._lead + 2 * self._in_flight
            walking = walk(self._experiment, self, self._after_arms, window, self._after_pool, self._pacer.turn)
            await self._pacer.run(walking)
        except EngineLost as error:
            raise IncompleteError(
                f"The engine was lost: {error}\nWhat had finished is stored. Run again to resume."
            ) from None
        finally:
            await asyncio.gather(*(dispatcher.finish() for dispatcher in dispatchers), return_exceptions=True)
            await self._functions.close()
        if too_long := [refusal for dispatcher in dispatchers for refusal in dispatcher.too_long]:
            raise max(too_long, key=lambda refusal: refusal.needed)
        failures = sum((dispatcher.failures for dispatcher in dispatchers), self._functions.failures)
        return "; ".join(f"{count} × {reason}" for reason, count in failures.most_common(3))

    def _after_pool(self, run: ProblemRun) -> None:
        self._progress.after_pool(run)
        self._watch.after_pool(run)

    async def _after_arms(self, problem: Problem, run: ProblemRun | None) -> None:
        if run:
            self._watch.after_arms(run)

    def refusal(self, problem: Problem) -> Refusal | None:
        return self._refusals.by_problem.get(problem)

    async def together(self, work: Iterable[Awaitable[T]]) -> list[T]:
        return await together(work)

    async def generate(self, problem: Problem, role: str, request: Request, made: str | None = None) -> Reply | None:
        keyed = self._keys.of(request)
        if keyed.key not in self._asked:
            if found := self._store.get(keyed.key):
                self._watch.log.add(observe(problem, role, request, keyed, found[0]))
                self._refusals.begun.add(problem)
                return Reply(keyed.key, found[0])
            if self._refusals.look_up(problem, role, keyed.key) or self.refusal(problem):
                return None
            if request.model not in self._dispatchers:
                self.waits_for_a_model = True
                return None
            self._asked[keyed.key] = asyncio.create_task(self._ask(problem, role, request, keyed))
        return await self._asked[keyed.key]

    async def _ask(self, problem: Problem, role: str, request: Request, keyed: Keyed) -> Reply | None:
        def begin() -> bool:
            self._refusals.begun.add(problem)
            return not self.refusal(problem)

        def admit(made: Generation) -> None:
            self._watch.admit(observe(problem, role, request, keyed, made))

        priority = self._pacer.urgency(problem, 0 if role == "pool" else self._lead)
        generation = await self._dispatchers[request.model].ask(keyed, request, priority, begin, admit)
        if generation is None:
            self._refusals.note_failure(problem, role, keyed.key)
            return None
        del self._asked[keyed.key]
        self._progress.calls += 1
        return Reply(keyed.key, generation)

    async def select(self, problem: Problem, role: str, function: str, shown: Sequence[Shown]) -> Selection | None:
        async with self._selecting:  # two sets may be the same, and must then get the same result
            key, selection = self._functions.stored_selection(function, problem.text, shown)
            if selection is None:
                selection = await self._functions.select(function, key, problem.text, shown)
                self._progress.calls += 1
        return selection

    async def judge(self, problem: Problem, call: GraderCall) -> Verdict | None:
        key, verdict = self._functions.stored_verdict(problem, call)
        if verdict is not None:
            return verdict
        if key not in self._judging:  # two outputs may be the same, and must then get the same verdict
            self._judging[key] = asyncio.create_task(self._functions.judge(key, problem, call))
        return await self._judging[key]

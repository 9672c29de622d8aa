"""Calls and tokens by arm: what the store has, and what is still to generate."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from freshsolve.calls import Request
from freshsolve.data.records import Problem
from freshsolve.design import Experiment, ProblemRun, Reply
from freshsolve.design.sizes import Sizes
from freshsolve.generation import Keys, Replay, Store, walk
from freshsolve.generation.health import ReplyLog
from freshsolve.planning.difficulty import Difficulty, weights_by_count
from freshsolve.planning.from_pool import top_up_calls
from freshsolve.spec import STRATA, ArmSettings, Spec
from freshsolve.stats.resampling import Floats

_BYTES_A_TOKEN = 3  # about right for mathematics


class RoleCost(NamedTuple):
    """Of the pool, one arm, or the timed calls. Tokens are means for one call."""

    role: str
    stored: int
    missing: float  # expected, where a pool has yet to decide the sets
    input_tokens: float
    output_tokens: float
    basis: str  # of the output tokens: "stored", "pilot", "spec" or "cap"
    context: int
    models: tuple[str, ...] = ()  # by their names in the spec; a mixed pool has equal parts of several


@dataclass
class Cost:
    roles: list[RoleCost] = field(default_factory=list)
    pools: dict[Problem, tuple[int, int]] = field(default_factory=dict)  # the whole ones: size and correct
    guessed: dict[Problem, float] = field(default_factory=dict)  # the arms' calls, where the pool is not whole
    complete: bool = False
    lacking_models: set[str] = field(default_factory=set)

    @property
    def calls(self) -> float:
        return sum(role.missing for role in self.roles)

    @property
    def output_tokens(self) -> float:
        return sum(role.missing * role.output_tokens for role in self.roles)

    @property
    def at_most(self) -> bool:
        """Whether the token cap stands in for lengths that are not known yet."""
        return any(role.basis == "cap" and role.missing for role in self.roles)


def arm_calls(spec: Spec, arm: ArmSettings, size: int) -> Floats:
    """The most calls on one problem, for each number of correct samples in its pool."""
    if arm.from_pool(spec):
        return top_up_calls(spec, size)
    wanted = [stratum in spec.sets.strata for stratum in STRATA]
    each = [(weights_by_count(size, k)[:, wanted] > 0) * arm.most_calls(spec, k) for k in spec.sets.sizes]
    shared = arm.is_control and spec.sets.share_fresh
    calls = np.max(each, axis=(0, 2)) if shared else np.sum(each, axis=(0, 2))
    return np.asarray(calls * spec.sets.per_stratum)


def calls_after_pool(spec: Spec, run: ProblemRun) -> float:
    arms = (arm for arm in spec.arms if arm.generates or arm.code)
    return sum(float(arm_calls(spec, arm, len(run.correct))[sum(run.correct)]) for arm in arms)


class _Tally(Replay):
    def __init__(self, store: Store, keys: Keys, log: ReplyLog | None) -> None:
        super().__init__(store, keys, log)
        self.stored: dict[str, dict[str, tuple[int | None, int | None]]] = defaultdict(dict)
        self.by_problem: Counter[tuple[Problem, str]] = Counter()

    async def generate(self, problem: Problem, role: str, request: Request, made: str | None = None) -> Reply | None:
        reply = await super().generate(problem, role, request, made)
        if reply and reply.key not in self.stored[role]:
            self.stored[role][reply.key] = (reply.generation.input_tokens, reply.generation.output_tokens)
            self.by_problem[problem, role] += 1
        return reply

    def mean(self, role: str, side: int) -> float | None:
        known = [count for counts in self.stored[role].values() if (count := counts[side]) is not None]
        return sum(known) / len(known) if known else None


def _shaping(spec: Spec, arm: ArmSettings | None) -> tuple[object, ...]:
    """Two studies that agree on all this make the same requests of a problem."""
    models = [spec.named_model(name) for name in spec.pool_models]
    pool = (spec.seed, repr(models), spec.prompt, spec.system, repr(spec.examples), spec.answers, spec.pool)
    if arm is None:
        return pool
    model = repr(spec.model_of(arm)) if arm.generates else None
    return (*pool, spec.scoring, spec.sets.per_stratum, spec.sets.share_fresh, arm.from_pool(spec), arm, model)


async def estimate(
    experiment: Experiment,
    store: Store,
    keys: Keys,
    counted: set[object] | None = None,
    pilot: "Cost | None" = None,
    log: ReplyLog | None = None,
) -> Cost:
    """`counted` gathers the work of the studies of one run, so that what they share is counted once.

    `log` gathers the facts of the stored replies.
    """
    spec, tally, cost = experiment.spec, _Tally(store, keys, log), Cost()
    arms = [arm for arm in spec.arms if arm.generates or arm.code]
    lacking: dict[Problem, list[ArmSettings]] = {}

    async def visit(problem: Problem, run: ProblemRun | None) -> None:
        if run:
            cost.pools[problem] = (len(run.correct), sum(run.correct))
        lacking[problem] = [arm for arm in arms if not run or run.lacks(arm.name)]

    await walk(experiment, tally, visit)
    difficulty = Difficulty.fit(spec, list((cost.pools or (pilot.pools if pilot else {})).values()))
    missing = _missing(experiment, tally, cost, lacking, difficulty, set() if counted is None else counted)
    if spec.timing and not spec.limit:
        planned = spec.timing.repeats * spec.timing.sets * len(spec.timing.arms) * len(spec.sets.strata)
        whole = len(cost.pools) + len(tally.refusals.by_problem) == len(experiment.problems)
        missing["timing"] = list(tally.missing.values()).count("timing") if whole else planned
    cost.roles = _roles(experiment, tally, missing, pilot)
    cost.complete = not tally.missing
    cost.lacking_models = tally.lacking_models
    return cost


def _missing(
    experiment: Experiment,
    tally: _Tally,
    cost: Cost,
    lacking: dict[Problem, list[ArmSettings]],
    difficulty: Difficulty,
    counted: set[object],
) -> dict[str, float]:
    spec, missing = experiment.spec, defaultdict[str, float](float)
    shaping = {arm: hash(_shaping(spec, arm)) for arm in (None, *spec.arms)}
    one_cell = [
        spec.sets.model_copy(update={"k": k, "strata": (s,)}) for k in spec.sets.sizes for s in spec.sets.strata
    ]
    shared = spec.sets.share_fresh or spec.sets.fresh_from_pool
    cells = [spec.model_copy(update={"sets": sets}) for sets in ([spec.sets] if shared else one_cell)]

    @lru_cache
    def calls(arm: ArmSettings, cell: int, size: int, right: int | None) -> float:
        by_count = arm_calls(cells[cell], arm, size)
        return float(by_count @ difficulty.correct_counts(size) if right is None else by_count[right])

    def is_new(*work: object) -> bool:
        new = work not in counted
        counted.add(work)
        return new

    for problem, arms in lacking.items():
        size, right = cost.pools.get(problem, (experiment.pools.size(problem), None))
        if right is None and is_new(problem, shaping[None]):
            missing["pool"] += size - tally.by_problem[problem, "pool"]
        for arm in arms:
            new = [
                n for n, cell in enumerate(cells) if is_new(problem, shaping[arm], cell.sets.sizes, cell.sets.strata)
            ]
            more = max(0, sum(calls(arm, n, size, right) for n in new) - tally.by_problem[problem, arm.name])
            missing[arm.name] += more
            if right is None:
                cost.guessed[problem] = cost.guessed.get(problem, 0) + more
    return missing


def _roles(experiment: Experiment, tally: _Tally, missing: dict[str, float], pilot: Cost | None) -> list[RoleCost]:
    spec = experiment.spec
    roles = {arm.name: RoleCost(arm.name, 0, missing[arm.name], 0, 0, "spec", 0) for arm in spec.arms if arm.code}
    if not spec.needs_model:
        return list(roles.values())
    piloted = {role.role: role.output_tokens for role in pilot.roles if role.basis == "stored"} if pilot else {}
    sizes = Sizes(experiment)
    sample = float(np.mean(sizes.imported_lengths)) if experiment.imported else 0
    for arm in experiment.callers:
        name = arm.name if arm else "pool"
        cap = (None if arm else spec.pool.max_tokens) or spec.model_of(arm).sampling.max_tokens
        models = (spec.model_name(arm),) if arm else spec.pool_models
        known = {
            "stored": tally.mean(name, 1),
            "pilot": piloted.get(name),
            "spec": spec.plan.tokens.get(name),
            "cap": cap,
        }
        basis, written = next((basis, min(cap, value)) for basis, value in known.items() if value is not None)
        sample = sample if arm else written
        read = tally.mean(name, 0) or sizes.longest_prompt(arm, sample, _BYTES_A_TOKEN)
        roles[name] = RoleCost(
            name, len(tally.stored[name]), missing[name], read, written, basis, sizes.context_of(arm), models
        )
    if spec.timing:
        timed = [roles[name] for name in spec.timing.arms]
        read, written = np.mean([(role.input_tokens, role.output_tokens) for role in timed], axis=0).tolist()
        widest = max(timed, key=lambda role: role.context)
        roles["timing"] = RoleCost(
            "timing",
            len(tally.stored["timing"]),
            missing["timing"],
            read,
            written,
            widest.basis,
            widest.context,
            widest.models,
        )
    return list(roles.values())

"""One study's part in a run: what it lacks, and generating that."""

from collections.abc import Sequence
from pathlib import Path

from freshsolve.design import Experiment
from freshsolve.engines import Engine
from freshsolve.engines.recognition import engine_kind
from freshsolve.errors import IncompleteError, InputError
from freshsolve.generation import Keys, Manifest, Replay, Runner, Store, folders, portable, walk
from freshsolve.generation.changes import template_digests
from freshsolve.generation.functions import Functions
from freshsolve.generation.health.log import ReplyLog
from freshsolve.generation.health.serving import as_requested
from freshsolve.generation.history import summary_of
from freshsolve.generation.identities import stored_identity
from freshsolve.generation.inputs import imported_digest
from freshsolve.generation.manifest import RunModel, asked_of
from freshsolve.generation.spending import Spending
from freshsolve.planning.cost import Cost, estimate
from freshsolve.study import display
from freshsolve.study.looking import Looker
from freshsolve.study.models import SharedEngine, StudyModel


class Job:
    def __init__(self, experiment: Experiment, models: dict[str, StudyModel], store: Store, out: Path) -> None:
        self._experiment, self.spec, self._models = experiment, experiment.spec, models
        self._store, self._out, self._folder = store, out, self.spec.folder(out)
        self._earlier = Manifest.read(self._folder)
        own_run = Manifest.read(out / self.spec.name) if self.spec.limit else self._earlier
        recorded = {
            name: RunModel(
                stored_identity(identity, own_run, store),
                asked_of(self.spec.used_models[name]),
                shared.checkpoint,
                engine_kind(self.spec.engine_as_written(name)),
            )
            for name, (shared, identity, _) in models.items()
        }
        self._manifest = Manifest(
            portable(self.spec), recorded, list(experiment.all_problems), imported_digest(experiment.imported)
        )
        self._manifest.templates = template_digests(experiment)
        self._keys = Keys(self._manifest.identities)
        self._functions = Functions(
            store, [benchmark.file for benchmark in self.spec.benchmarks.values() if benchmark.file]
        )
        self._looker = Looker(experiment, store, out, self._manifest)
        self.cost = Cost()
        self._has_the_folder = False

    @property
    def engines(self) -> list[SharedEngine]:
        return [model.shared for model in self._models.values()]

    @property
    def engines_wanted(self) -> list[SharedEngine]:
        """Those for which it has requests now. Others may follow from their replies."""
        return [model.shared for name, model in self._models.items() if name in self.cost.lacking_models]

    @property
    def misfit(self) -> InputError | None:
        """Once it is prepared. A study that is all stored needs no GPU."""
        misfits = (model.misfit for model in self._models.values() if model.misfit)
        return next(misfits, None) if self.cost.lacking_models else None

    async def forget_refusals(self) -> None:
        """So that this run asks for them again."""
        replay = Replay(self._store, self._keys)
        await walk(self._experiment, replay)
        self._store.forget_refusals(replay.refusals.keys)

    async def prepare(self, counted: set[object]) -> None:
        before, log = set(counted), ReplyLog(self.spec.scoring)
        self.cost = await estimate(self._experiment, self._store, self._keys, counted, log=log)
        findings = as_requested(list(log.outputs.values()), self.spec.limits, so_far=False)
        if unsound := [finding for finding in findings if finding.unsound]:
            for finding in unsound:
                display.setting_aside(finding.message)
                self._store.set_aside(finding.unsound, finding.check)
            self.cost = await estimate(self._experiment, self._store, self._keys, before)
        await self._looker.catch_up()
        if self._looker.stopped_at:
            await self._recount()
        for reference in () if self.cost.complete else self.spec.user_code:
            await self._functions.load(reference)

    def _take_the_folder(self) -> None:
        if (earlier := self._earlier) and not self.spec.limit:
            if earlier.record:  # a run of format 1 is in no history yet
                self._store.record_run(self.spec.name, summary_of(earlier))
            if earlier.identities != self._manifest.identities or (earlier.complete and not self.cost.complete):
                earlier.set_aside(self._folder)
        folders.take(self.spec, self._out)
        self._manifest.write(self._folder)

    async def _recount(self) -> None:
        await self._looker.catch_up()
        self._manifest.reached = self._looker.stopped_at
        self._experiment = self._experiment.up_to(self._looker.stopped_at)
        self.cost = await estimate(self._experiment, self._store, self._keys)

    async def run(self, available: Sequence[SharedEngine], recount: bool, alone: bool) -> bool:
        """Does all that these engines allow, and says whether that was all.

        With `recount`, other studies may have done some of its work meanwhile. `alone` is whether none runs beside it.
        """
        if recount and not self.cost.complete:
            await self._recount()
        started: dict[str, tuple[Engine, int]] = {}
        for shared in dict.fromkeys(available) if self.cost.lacking_models else ():
            names = [name for name, model in self._models.items() if model.shared is shared]
            started |= dict.fromkeys(names, await shared.start(self._store, self.spec, names))
        if not self._has_the_folder:
            self._take_the_folder()
            self._has_the_folder = True
        is_done = self.cost.complete or await self._generate(started, alone)
        if is_done and self._experiment.schedule.has_looks:
            self._manifest.reached = self._looker.stopped_at or len(self._experiment.problems)
        if self._manifest.reached:
            self._manifest.write(self._folder)
        return is_done

    async def _generate(self, started: dict[str, tuple[Engine, int]], alone: bool) -> bool:
        """False if the rest must wait for another model's turn."""
        spending, running = Spending(self.spec, self._store), [engine for engine, _ in started.values()]
        async with display.progress(self.spec, self.cost, spending, running, alone) as progress:
            runner = Runner(
                self._experiment, self._store, self._keys, self._functions, started, progress, self._looker.goes_on
            )
            reasons = await runner.run()
        if reasons or runner.waits_for_a_model or self._looker.stopped_at:
            await self._recount()
        if reasons and not self.cost.complete:  # they may all be of problems that were refused since
            missing = ", ".join(f"{role.missing:,.0f} of {role.role}" for role in self.cost.roles if role.missing)
            raise IncompleteError(
                f"{self._folder} is incomplete, so it has no verdicts. Requests failed: {reasons}. "
                f"Missing: {missing or 'verdicts'}. The rest is stored. Run again to ask for only those."
            )
        return self.cost.complete or not runner.waits_for_a_model

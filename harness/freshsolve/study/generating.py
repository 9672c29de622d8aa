"""Generate what several studies lack, starting each engine once and only if it has work."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from freshsolve import engines, files
from freshsolve.design import Experiment
from freshsolve.errors import FreshsolveError
from freshsolve.generation import Manifest, Store, prepare, run_to_end
from freshsolve.generation.declarations import declarations
from freshsolve.generation.folders import check_owner
from freshsolve.generation.identities import likely_identity
from freshsolve.generation.locks import check_locks
from freshsolve.spec import Spec, Study
from freshsolve.study import display
from freshsolve.study.job import Job
from freshsolve.study.models import identify
from freshsolve.study.turns import take_turns

Failures = dict[str, FreshsolveError]


def generate(studies: Sequence[Study], out: Path, retry_refused: bool = False) -> Failures:
    """Returns, by study, why it is still incomplete. Raises if the work cannot begin."""
    for study in studies:
        check_owner(study, out)
    specs = [study for study in studies if isinstance(study, Spec)]
    for spec in specs:
        for model in spec.used_models.values():
            # If nothing of this model is stored, its engine is needed. Say so before fetching anything.
            if not likely_identity(model, spec, out):
                engines.check_installed(model)
    with_work = [spec for spec in specs if spec.needs_run or any(b.hub for b in spec.benchmarks.values())]
    experiments = [prepare(spec, Manifest.read(out / spec.name)) for spec in with_work]
    return run_to_end(_generate(experiments, out, retry_refused)) if experiments else {}


async def _lock(folder: Path, stack: AsyncExitStack) -> None:
    """The store is safe without this. It keeps a second run from paying for the same requests."""
    with files.writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        check_locks(folder)
        for tries in count():
            with suppress(Timeout):
                stack.enter_context(FileLock(folder / ".lock").acquire(blocking=False))
                return
            if not tries:
                display.waiting(folder)
            await asyncio.sleep(0.5)


async def _prepare(jobs: Sequence[Job]) -> Failures:
    """Counts what each lacks. Returns those that this machine's GPUs cannot hold."""
    misfits: Failures = {}
    counted: set[object] = set()
    for job in jobs:
        with_its_work = set(counted)
        await job.prepare(with_its_work)
        if misfit := job.misfit:
            misfits[job.spec.name] = misfit
        else:
            counted = with_its_work
    return misfits


async def _generate(experiments: list[Experiment], out: Path, retry_refused: bool) -> Failures:
    async with AsyncExitStack() as stack:
        found = await identify(experiments, stack)
        failures = {e.spec.name: why for e, why in found.items() if isinstance(why, FreshsolveError)}
        accepted = {experiment: models for experiment, models in found.items() if isinstance(models, dict)}
        if not accepted:
            raise next(iter(failures.values()))
        display.refused(failures)
        for name in sorted(experiment.spec.name for experiment in accepted):
            await _lock(out / name, stack)
        store = stack.enter_context(Store(out, write=True))
        jobs = [Job(experiment, models, store, out) for experiment, models in accepted.items()]
        for job in jobs if retry_refused else ():
            await job.forget_refusals()
        misfits = await _prepare(jobs)
        jobs = [job for job in jobs if job.spec.name not in misfits]
        if not jobs:
            return failures | misfits
        display.refused(misfits)
        display.preview({job.spec.name: job.cost for job in jobs})
        for job in jobs:  # all before any generation, since studies share theirs
            store.declare(job.spec.name, declarations(job.spec), trial=bool(job.spec.limit))
        return failures | misfits | await take_turns(jobs)

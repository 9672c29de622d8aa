"""Plan a study from its spec, the store and perhaps a pilot's run."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from freshsolve.design import Experiment
from freshsolve.errors import InputError
from freshsolve.generation import Keys, Store, prepare, run_to_end
from freshsolve.generation.identities import likely_identity, manifests
from freshsolve.loading import load, load_all
from freshsolve.planning.cost import Cost, estimate
from freshsolve.planning.plan import Pilot, Plan, make_plan
from freshsolve.spec import Spec, Study
from freshsolve.study.models import gpu_memory_needed
from freshsolve.tasks import in_background


def _generated(study: Study) -> Spec:
    if not isinstance(study, Spec):
        raise InputError(
            f"{study.path} audits outcomes made elsewhere, so there is nothing to plan. Use `freshsolve audit`."
        )
    return study


def _cost(
    spec: Spec, out: Path, keys: Keys, pilot: Pilot | None = None, counted: set[object] | None = None
) -> tuple[Experiment, Cost]:
    experiment = prepare(spec, next(manifests(spec, out), None), fetch=False)
    with Store(out) as store:
        return experiment, run_to_end(estimate(experiment, store, keys, counted, pilot.cost if pilot else None))


def _pilot(spec: Spec, pilot: Study, out: Path) -> Pilot:
    from freshsolve.analysis.descriptive import accuracy
    from freshsolve.analysis.estimates import Estimator
    from freshsolve.analysis.grid import Grid, MissingEvidence
    from freshsolve.artifacts import gather

    evidence = gather(pilot, out)
    grid, effects = Grid(evidence.tables), {}
    for family, name, claim in spec.claims():
        with suppress(MissingEvidence):
            sized = claim.model_copy(update={"k": claim.k or (spec.sets.sizes[0] if grid.k.all() else None)})
            if found := Estimator(spec, grid).estimate(sized, spec.families[family].test):
                effects[name] = found.effect
    levels = {(row.stratum, row.arm): row.accuracy for row in accuracy(grid)}
    if not isinstance(pilot, Spec):
        return Pilot(Cost(), effects, levels)
    keys = Keys(evidence.manifest.identities if evidence.manifest else {})
    return Pilot(_cost(pilot, out, keys)[1], effects, levels)


def plan_studies(
    names: Sequence[str],
    out: Path,
    power: float | None = None,
    pilot_name: str | None = None,
    engine: str | None = None,
    vary_pool: bool = False,
) -> list[Plan]:
    """What the studies share is counted for the first of them, as a run of them all would pay for it."""
    if vary_pool and not power:
        raise InputError("--vary-pool is for the search. Add --power, such as --power 0.8.")
    studies = load_all(names, engine)
    specs = [study for study in studies if isinstance(study, Spec)] or [_generated(studies[0])]
    plans = []
    counted: set[object] = set()
    for spec in specs:
        pilot = _pilot(spec, load(pilot_name), out) if pilot_name else None
        identities = {
            name: identity
            for name, model in spec.used_models.items()
            if (identity := likely_identity(model, spec, out))
        }
        experiment, cost = _cost(spec, out, Keys(identities), pilot, counted)
        gpu_memory = in_background(partial(gpu_memory_needed, experiment))  # it may wait for the Hub
        plan = make_plan(experiment, cost, pilot, power, vary_pool)
        plans.append(plan._replace(gpu_memory=gpu_memory.result()))
    return plans


def plan_study(name: str, out: Path, **options: Any) -> Plan:
    return plan_studies([name], out, **options)[0]

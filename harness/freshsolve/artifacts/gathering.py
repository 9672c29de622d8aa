"""Gather a study's evidence from the store, with no engine and no network."""

from dataclasses import replace
from pathlib import Path

from freshsolve.artifacts.evidence import Evidence, RunEvidence
from freshsolve.artifacts.replaying import Replaying
from freshsolve.artifacts.scoring import imported_rows
from freshsolve.artifacts.tables import Tables
from freshsolve.artifacts.texts import Texts
from freshsolve.data.outcomes import load_outcomes
from freshsolve.data.records import Problem
from freshsolve.design import Experiment
from freshsolve.design.record import Record, record_of_outcomes
from freshsolve.design.schedule import Schedule
from freshsolve.errors import IncompleteError
from freshsolve.generation import Manifest, Store, run_to_end
from freshsolve.generation.changes import changed, problem_changes, spec_changes, template_changes
from freshsolve.generation.folders import check_owner
from freshsolve.generation.inputs import Inputs, imported_digest, read_inputs
from freshsolve.generation.keys import digest
from freshsolve.spec import OutcomesSpec, Spec, Study


def gather(study: Study, source: Path, anew: bool = False) -> Evidence:
    """Refuses a run that is incomplete or, unless `anew`, that the spec or its files have moved away from."""
    check_owner(study, source)
    manifest = Manifest.read(study.folder(source))
    match study:
        case OutcomesSpec():
            return _gather_outcomes(study, source, manifest, anew)
        case Spec():
            return _gather_run(study, source, manifest, anew)
    raise TypeError(f"{type(study).__name__} is no kind of study")


def _check_data(study: Study, source: Path, manifest: Manifest, problems: list[Problem], imported: str | None) -> None:
    if manifest.problems and (change := next(problem_changes(problems, manifest), None)):
        raise changed(study, source, change)
    if manifest.imported not in (None, imported):
        raise changed(study, source, "the imported data has changed")


def _gather_outcomes(spec: OutcomesSpec, source: Path, manifest: Manifest | None, anew: bool) -> Evidence:
    outcomes = load_outcomes(spec.outcomes.file)
    record, content = record_of_outcomes(outcomes), digest(sorted(map(ascii, map(tuple, outcomes))))
    problems = [Problem(*ids, "", "") for ids in record]
    if manifest and not anew:
        _check_data(spec, source, manifest, problems, content)
    with Store(source) as store:
        history = store.runs(spec.name)
    tables = Tables.from_rows(imported_rows(outcomes, spec.scoring))
    schedule = Schedule.of(problems, seed=0, looks=1)
    return Evidence(spec, tables, Texts(source), source, manifest, problems, record, content, history, schedule)


def _no_run(spec: Spec, source: Path) -> IncompleteError:
    message = (
        f"{spec.path} has no run in {source}. Make one with `freshsolve run {spec.path}` (under pytest, add "
        "--run or --run-gpu), or give the folder that has it with --out."
    )
    if Manifest.exists(Path("fixtures") / spec.name):
        message += " There is a recorded one: add --out fixtures."
    return IncompleteError(message)


def _inputs_of_the_run(spec: Spec, source: Path, manifest: Manifest | None) -> tuple[Inputs, str | None]:
    if manifest is None and spec.needs_run:
        raise _no_run(spec, source)
    if manifest and (change := next(spec_changes(spec, manifest), None)):
        raise changed(spec, source, change)
    inputs = read_inputs(spec, manifest)
    content = imported_digest(inputs.imported)
    if manifest:
        _check_data(spec, source, manifest, inputs.problems, content)
    return inputs, content


def _check_pool_sizes(experiment: Experiment, source: Path, record: Record) -> None:
    """Format 1 has no digest of an imported pool."""
    for problem in experiment.problems:
        recorded = record.get((problem.benchmark, problem.id))
        if recorded and len(recorded.correct) != experiment.pools.size(problem):
            raise changed(experiment.spec, source, f"problem '{problem.id}' has another number of samples")


def _gather_run(spec: Spec, source: Path, manifest: Manifest | None, anew: bool) -> RunEvidence:
    # A run of Hub problems has just written their manifest, and may have nothing else to do.
    inputs, content = _inputs_of_the_run(spec, source, None if anew and manifest and manifest.complete else manifest)
    # Where nothing was generated, drawing the sets again with today's grades costs nothing.
    earlier_record = (manifest.record if manifest and spec.needs_run else None) or {}
    reached = manifest.reached if manifest else None
    experiment = Experiment(spec, inputs.problems, inputs.imported, earlier_record)
    _check_pool_sizes(experiment, source, earlier_record)
    if manifest and (change := next(template_changes(experiment, manifest), None)):
        raise changed(spec, source, change)

    async def from_the_store() -> RunEvidence:
        with Store(source) as store:
            return await Replaying(experiment, store, source, manifest, earlier_record).up_to(reached)

    evidence = run_to_end(from_the_store())
    if experiment.schedule.has_looks and manifest and not (manifest.complete or reached):
        raise IncompleteError(
            f"{spec.folder(source)} has no verdicts: its run ended before it found the look to stop at. Every "
            f"generation is stored now, so `freshsolve run {spec.path}` finishes it with no call."
        )
    return replace(evidence, imported_digest=content, input_notes=inputs.notes)

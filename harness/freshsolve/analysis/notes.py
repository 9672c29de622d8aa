"""What a reader must know of where a study's data came from."""

from collections.abc import Iterator

from freshsolve.analysis.checks.labels import label_checks
from freshsolve.analysis.checks.refusals import refusal_checks
from freshsolve.analysis.declared import withdrawn_claims
from freshsolve.analysis.stopping import stopping_note
from freshsolve.artifacts import Evidence, RunEvidence
from freshsolve.data.records import ImportedPool
from freshsolve.paths import last_part, same_model
from freshsolve.spec import Limits, OutcomesSpec, Spec


def notes(evidence: Evidence) -> Iterator[str]:
    if isinstance(evidence, RunEvidence) and evidence.schedule.has_looks:
        yield stopping_note(evidence)
    if isinstance(evidence.spec, OutcomesSpec):
        yield f"The outcomes were made elsewhere ({evidence.spec.outcomes.file.name}). How, and how graded, is unknown."
    usual = Limits()
    if looser := [f"{name} {value:g}" for name, value in evidence.spec.limits if _is_looser(name, value, usual)]:
        yield f"The spec loosens these limits of the checks: {', '.join(looser)}."
    if not isinstance(evidence, RunEvidence):
        return
    if evidence.spec.limit:
        problems, pool = evidence.tables.problems, evidence.tables.pool
        yield (
            f"This is a trial on {len(problems):,} problems: it has checks and outputs, and no verdicts. "
            f"{pool['correct'].mean():.0%} of its pool is right. The full run reuses its generations."
        )
    yield from evidence.input_notes
    if control := evidence.spec.pool_control:
        yield _control_from_pool(evidence, control)
    yield from (check.message for check in label_checks(evidence) if check.status == "pass")
    yield from (check.message for check in refusal_checks(evidence) if check.status == "pass")
    if evidence.imported:
        yield from _imported_pool(evidence.spec, evidence.imported)
    if evidence.regrading.disagrees:
        yield _regrading(evidence)
    if len({(str(start.get("versions")), start.get("hardware")) for start in evidence.engines}) > 1:
        yield "The generations come from more than one engine version or kind of hardware."
    if withdrawn := withdrawn_claims(evidence):
        yield (
            f"Claims that were declared for this data and since removed or renamed: {', '.join(withdrawn)}. "
            "They still count in their family's correction."
        )


def _control_from_pool(evidence: RunEvidence, control: str) -> str:
    top_ups = int((evidence.tables.calls["arm"] == control).sum())
    stated = " The spec states that the imported pool was made as the control is." if evidence.imported else ""
    new = f", and {top_ups:,} new ones where too few were left" if top_ups else ""
    return (
        f"The fresh solves of {control} are pool samples that played no part in choosing a problem's stratum{new}. "
        f"Overall, they are the whole pool.{stated}"
    )


def _is_looser(name: str, value: float, usual: Limits) -> bool:
    return bool(value < usual.alpha if name == "alpha" else value > getattr(usual, name))


def _imported_pool(spec: Spec, pool: ImportedPool) -> Iterator[str]:
    if pool.constructed:
        yield "The problems and their candidates are constructed, not a model's own."
        return
    ours = next(iter(spec.used_models.values()), None)
    if pool.model is None:
        yield f"The pool was imported ({pool.source}), and the model that made it is unknown."
    elif ours and not same_model(pool.model, ours.name):
        theirs, of_the_arms = last_part(pool.model), last_part(ours.name)
        yield f"The imported pool was made by {theirs}, which differs from the arms' {of_the_arms}."
    else:
        yield f"The pool was imported ({pool.source}) and was made by {last_part(pool.model)}."
    if unknown := [name for name in ("temperature", "top_p", "top_k", "max_tokens") if name not in pool.sampling]:
        yield f"These settings of the imported pool are unknown: {', '.join(unknown)}."
    for name, value in pool.sampling.items():
        if ours and value != (of_the_arms := getattr(ours.sampling, name)):
            yield f"The imported pool's {name} of {value:g} differs from the arms' {of_the_arms}."


def _regrading(evidence: RunEvidence) -> str:
    found = evidence.regrading
    return (
        f"Today's grader disagrees with the run's on {found.samples_changed:,} of {found.samples:,} pool samples "
        f"and on {found.outcomes_changed:,} of {found.outcomes:,} of the arms' outcomes, and it reads another answer "
        f"in {found.answers_changed:,} samples. The figures are today's grades of the run's own sets and prompts. "
        f"{len(found.left_out):,} sets now belong to another stratum and are left out. "
        f"`freshsolve run {evidence.spec.path.name}` brings the study up to date."
    )

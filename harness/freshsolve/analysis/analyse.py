"""Everything that an audit finds, from a study's evidence."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from freshsolve.analysis import behaviour, costs, descriptive, wording
from freshsolve.analysis.checks.claims import claim_checks, published_checks
from freshsolve.analysis.checks.controls import control_checks, effort_checks
from freshsolve.analysis.checks.design import design_checks
from freshsolve.analysis.checks.footing import footing_checks
from freshsolve.analysis.checks.integrity import integrity_checks
from freshsolve.analysis.checks.labels import label_checks
from freshsolve.analysis.checks.outputs import output_checks
from freshsolve.analysis.checks.refusals import refusal_checks
from freshsolve.analysis.checks.robustness import robustness_checks
from freshsolve.analysis.checks.validity import TOKEN_COUNTS, validity_checks
from freshsolve.analysis.declared import corrections_of, late_claims
from freshsolve.analysis.deployment import deployment
from freshsolve.analysis.estimates import Estimator
from freshsolve.analysis.grid import Grid, MissingEvidence
from freshsolve.analysis.inference import WithLooks
from freshsolve.analysis.methods import results_table
from freshsolve.analysis.notes import notes
from freshsolve.analysis.pool_curves import PoolCurves
from freshsolve.analysis.results import WITHOUT_TRUNCATED, Check, ClaimResult, Results, Variant, Verdict
from freshsolve.analysis.rows import Description
from freshsolve.analysis.score_curves import score_curves
from freshsolve.analysis.verdicts import judge
from freshsolve.artifacts import Evidence, RunEvidence
from freshsolve.errors import InputError, suggest
from freshsolve.spec import OutcomesSpec


def _check_names(evidence: Evidence, grid: Grid) -> None:
    """Imported data names its arms and benchmarks only once it is read."""
    spec = evidence.spec
    # Not the tables' own: a study may stop before it reaches a small benchmark.
    benchmarks = list(dict.fromkeys(problem.benchmark for problem in evidence.problems))
    for family, claim_id, claim in spec.claims():
        place, stage = spec.place("families", family, "claims", claim_id), spec.families[family].first_stage
        for name in filter(None, (claim.benchmark, *(claim.between or ()), stage.benchmark if stage else None)):
            if name not in benchmarks:
                raise InputError(f"{place}: the data has no benchmark '{name}'. {suggest(name, benchmarks)}")
        if not isinstance(spec, OutcomesSpec):
            continue
        for name in claim.arms:
            if name not in grid.arms:
                raise InputError(f"{place}: the outcomes have no arm '{name}'. {suggest(name, grid.arms)}")
        if claim.k not in grid.sizes and (claim.k or len(grid.sizes) > 1):
            raise InputError(f"{place}: 'k' must be one of the set sizes in the outcomes' k column, {grid.sizes}.")


def _claims(evidence: Evidence, estimator: Estimator) -> Iterator[ClaimResult]:
    spec, late, now = evidence.spec, set(), evidence.summary()
    variants = [Variant(scoring="first_answer"), Variant(scoring="final_answer"), WITHOUT_TRUNCATED]
    if isinstance(evidence, RunEvidence):
        late = late_claims(evidence)
        variants += [Variant(allowance=allowance) for allowance in sorted(evidence.spec.allowances)]
    for name, family in spec.families.items():
        corrections = corrections_of(evidence, name, now)
        by_variant = {variant: judge(estimator, family, variant.changes, corrections) for variant in variants}
        for claim_id, judged in judge(estimator, family, {}, corrections).items():
            claim, bias, tries = family.claims[claim_id], None, corrections.tries[claim_id]
            with suppress(MissingEvidence):
                bias = estimator.bias(claim)
            yield ClaimResult(
                id=claim_id,
                family=name,
                claim=claim,
                estimate=judged.estimate,
                p_holm=judged.p_holm,
                verdict=judged.verdict,
                sentence=wording.sentence(claim, judged, family, tries),
                variants={variant: theirs[claim_id] for variant, theirs in by_variant.items()},
                bias=bias,
                late=claim_id in late,
                tries=tries,
            )


def _unless_undermined(result: ClaimResult, checks: Sequence[Check]) -> ClaimResult:
    """Its figures stay, for finding the fault. No view may call it supported."""
    failed = [check.id for check in checks if check.undermines(result.id, result.claim)]
    if result.claim.metric.endswith("tokens"):
        failed += [check.id for check in checks if check.id == TOKEN_COUNTS and check.status == "fail"]
    if not failed:
        return result
    verdict: Verdict = "open" if result.verdict == "open" else "invalid"
    variants = {variant: judged._replace(verdict=verdict) for variant, judged in result.variants.items()}
    sentence = wording.undermined(failed)
    return replace(result, verdict=verdict, sentence=sentence, variants=variants, undermined_by=tuple(failed))


def _checks_of_the_data(evidence: Evidence, grid: Grid) -> list[Check]:
    checks = [
        *validity_checks(evidence, grid),
        *output_checks(evidence),
        *integrity_checks(evidence),
        *design_checks(evidence),
    ]
    if isinstance(evidence, RunEvidence):
        checks += [*control_checks(evidence, grid), *label_checks(evidence), *refusal_checks(evidence)]
    return checks


def _trial(evidence: RunEvidence, grid: Grid) -> Results:
    """It gives no arm's accuracy, or it would be a try that nobody counts."""
    description = Description([], completion=list(descriptive.completion_counts(evidence)))
    return Results(evidence, [], [], _checks_of_the_data(evidence, grid), description, None, list(notes(evidence)))


def analyse(evidence: Evidence) -> Results:
    spec, run = evidence.spec, evidence if isinstance(evidence, RunEvidence) else None
    looks = WithLooks(run.schedule, run.spec.looks, run.tables) if run and run.schedule.has_looks else None
    grid = Grid(evidence.tables, looks)
    if run and spec.limit:
        return _trial(run, grid)
    _check_names(evidence, grid)
    estimator = Estimator(spec, grid, run.regrading.left_out if run else ())
    claims = list(_claims(evidence, estimator))
    checks = [
        *robustness_checks(spec, claims),
        *footing_checks(estimator, claims, has_outputs=run is not None),
        *(effort_checks(run, grid, claims) if run else ()),
        *_checks_of_the_data(evidence, grid),
    ]
    positions, position_checks = behaviour.positions(run.spec, grid) if run else ([], [])
    claims = [_unless_undermined(result, checks) for result in claims]
    checks = [*claim_checks(claims), *published_checks(spec, claims), *checks, *position_checks]
    failed = [check for check in checks if check.status == "fail"]
    description, advice, pools, curves = Description(list(descriptive.by_benchmark(grid))), None, None, []
    if run:
        pools = PoolCurves(grid)
        curves = list(score_curves(run.spec, grid, pools.most))
        unsound = [check.id for check in failed if check.roles or check.claim or check.id == TOKEN_COUNTS]
        advice = deployment(run, grid, pools, unsound)
        description = description._replace(
            completion=list(descriptive.completion_counts(run)),
            rates=list(descriptive.rates(run, grid)),
            timed_calls=list(descriptive.timed_calls(run)),
            pool_curve=pools.points(),
            score_curves=[point for curve in curves for point in curve.points()],
            rounds=list(behaviour.rounds(grid)),
            positions=positions,
            sources=list(behaviour.sources(run.spec, grid)),
            spent=list(costs.spent(run)),
        )
    table = results_table(spec, grid, pools, curves, {role for check in failed for role in check.roles})
    accuracy = list(descriptive.accuracy(grid))
    return Results(evidence, claims, accuracy, checks, description, advice, list(notes(evidence)), table)

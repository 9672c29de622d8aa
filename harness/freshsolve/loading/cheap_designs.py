"""What a control from the pool, and looks on the way, require of the rest of a spec."""

from collections.abc import Iterator

from freshsolve.loading.places import Conflicts
from freshsolve.spec import Claim, Spec


def control_from_pool(spec: Spec) -> Conflicts:
    if not spec.sets.fresh_from_pool:
        return
    if reason := _why_the_pool_is_no_control(spec):
        yield ("sets", "fresh_from_pool"), f"{reason}, or remove sets.fresh_from_pool."
        return
    for family, claim_id, claim in spec.claims():
        if spec.pool_control not in claim.arms:
            continue
        if spec.families[family].test == "sign":
            message = "with fresh solves from the pool the arms have unequal draws, for which the sign test is wrong."
            yield ("families", family, "test"), f"{message} Remove this line."
        for key, reason in _needs_its_own_solves(claim):
            yield ("families", family, "claims", claim_id, key), f"{reason}. Remove it, or sets.fresh_from_pool."


def _why_the_pool_is_no_control(spec: Spec) -> str | None:
    if spec.pool_control is None:
        return "the pool stands in for the arm no_candidate. Add that arm, with no other settings"
    pool, model = spec.pool, spec.model_of(spec.arm(spec.pool_control))
    if pool.generate:
        return "a constructed pool is no model's fresh solves. Sample the pool"
    if pool.labels:
        return "the pool is scored by its labels and the arms by the grader. Remove pool.labels"
    if pool.file and not pool.made_as_control:
        return (
            "a file does not record all of how it was made. If its model, prompt, sampling and max_tokens are this "
            "spec's, say so with pool.made_as_control: true"
        )
    if any(spec.named_model(name) != model for name in spec.pool_models):
        return "the pool has samples of another model than the control's. Use one model for both"
    if pool.max_tokens not in (None, model.sampling.max_tokens):
        return "the pool has another allowance than the control. Remove pool.max_tokens"
    return None


def _needs_its_own_solves(claim: Claim) -> Iterator[tuple[str, str]]:
    if claim.metric != "accuracy":
        yield "metric", "fresh solves from the pool give only an accuracy"
    if claim.pool:
        yield "pool", "this chooses problems by the very samples that are the control"
    if claim.exclude:
        yield "exclude", "this leaves out pairs of outputs, and fresh solves from the pool are not paired with sets"
    if claim.allowance:
        yield "allowance", "the pool's samples chose the strata at their full length, so they cannot be cut"
    if claim.between:
        yield "between", "its test needs arms with equal draws"


def looks(spec: Spec) -> Conflicts:
    if spec.looks == 1:
        return
    if not spec.needs_model:
        yield ("looks",), "this study generates nothing, so stopping early saves nothing. Remove it."
    if spec.timing:
        yield ("looks",), "the timed sets are drawn from all the problems, so the study cannot stop early. Remove it."
    if all(claim.expect == "open" for _, _, claim in spec.claims()):
        yield ("looks",), "a study stops once its claims with an expected sign are decided. Add one, or remove it."
    for name, family in spec.families.items():
        if family.test == "criterion":
            yield (
                ("families", name, "test"),
                "an estimate that is looked at often can reach any threshold. Remove looks.",
            )
        if family.first_stage:
            yield ("families", name, "first_stage"), "this is another way to stop early. Remove it, or looks."
    for name, claim_id, claim in spec.claims():
        if claim.between or claim.margin or len(claim.arms) > 2 or claim.metric == "input_tokens":
            kinds = "'between', 'equivalent', 'max(...)' and input_tokens have no test that allows for looks"
            yield ("families", name, "claims", claim_id), f"{kinds}. Remove the claim, or looks."

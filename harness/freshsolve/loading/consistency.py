"""What the sections of a spec require of each other."""

import math
from collections.abc import Iterator

from freshsolve.design.arms import ARMS
from freshsolve.design.pools import is_greedy
from freshsolve.errors import suggest
from freshsolve.loading.cheap_designs import control_from_pool, looks
from freshsolve.loading.places import Conflicts, Keys
from freshsolve.spec import STRATA, Claim, Spec, Study


def built_in_arms() -> list[str]:
    return [name for kind in ARMS for name in kind.names]


def conflicts(study: Study) -> list[tuple[Keys, str]]:
    """Each as the keys at fault and a message."""
    if not isinstance(study, Spec):
        return list(_families(study))
    found = [*_sources(study), *_arms(study)]
    # Claims ask the arms about each other, which they can answer only once they are sound.
    later = (_sampling, _grading, _measurements, _budget, _families, _claims)
    found = found or [conflict for check in later for conflict in check(study)]
    return found or [*control_from_pool(study), *looks(study)]


def _families(study: Study) -> Conflicts:
    seen = set()
    for family, claim_id, claim in study.claims():
        keys = ("families", family, "claims", claim_id)
        if claim_id in seen:
            yield keys, "another family has a claim of this name. Rename one."
        seen.add(claim_id)
        if study.families[family].test == "criterion" and (not claim.threshold or claim.margin):
            yield keys, "'test: criterion' is for claims with a 'threshold'. Add one, or choose a test."
        if len(claim.arms) == 1 and claim.expect in ("positive", "negative") and not (claim.threshold or claim.between):
            yield (*keys, "contrast"), "a claim about one arm needs a 'threshold'. For a contrast write 'a - b'."
    for name, declared in study.families.items():
        if (stage := declared.first_stage) and stage.claim not in declared.claims:
            yield ("families", name, "first_stage"), f"unknown claim. {suggest(stage.claim, declared.claims)}"


def _sources(spec: Spec) -> Conflicts:
    named = {("pool", "models"): spec.pool.models, ("arms",): tuple(arm.own_model(spec) for arm in spec.arms)}
    for keys, names in named.items():
        for name in filter(None, names):
            if name not in spec.models:
                yield keys, f"'models' has no '{name}'. {suggest(name, spec.models)}"
    callers = [*([None] if spec.pool.sampled else []), *(arm for arm in spec.arms if arm.generates)]
    if spec.model is None and not all(map(spec.model_name, callers)):
        yield ("model",), "this is required, since the pool or an arm generates. Add it."
    if spec.pool.sampled and not spec.benchmarks:
        yield ("benchmarks",), "this is required, since the pool is sampled. Add it."
    if spec.pool.generate and spec.benchmarks:
        yield ("benchmarks",), "a constructed pool brings its own problems. Write benchmarks: null."
    if spec.pool.samples and max(spec.sets.sizes) > spec.pool.samples:
        yield ("sets", "k"), f"a set cannot be larger than the pool of {spec.pool.samples}. Lower k or add samples."
    for message in spec.grader.conflicts(spec):
        yield ("grader",), message


def _arms(spec: Spec) -> Conflicts:
    taken, built_in = {"pool", "timing"} if spec.timing else {"pool"}, built_in_arms()
    for index, arm in enumerate(spec.arms):
        keys = ("arms", index)
        if arm.name in taken:
            yield keys, f"the name '{arm.name}' is taken. Rename this arm."
        taken.add(arm.name)
        if arm.name not in built_in and arm.model_fields_set == {"name"}:
            own = "Your own is {name: ..., prompt: ...}."
            yield keys, f"unknown arm '{arm.name}'. {suggest(arm.name, built_in)} {own}"
        if arm.score and arm.score not in spec.pool.scores:
            yield keys, f"the pool has no score '{arm.score}'. Add it to pool.scores."
        for message in arm.conflicts(spec):
            yield keys, message


def _sampling(spec: Spec) -> Conflicts:
    for name in spec.pool_models:
        if is_greedy(spec.named_model(name).sampling):
            yield (
                ("models", name, "sampling") if name else ("model", "sampling"),
                "with these settings every sample of a problem is the same text, so a fresh solve is no second try. "
                "Use a temperature above 0, a top_k other than 1, and a top_p that leaves a choice.",
            )


def _smallest_allowance(spec: Spec) -> float:
    return min((spec.model_of(arm).sampling.max_tokens for arm in spec.arms if arm.generates), default=math.inf)


def _grading(spec: Spec) -> Conflicts:
    for index, arm in enumerate(spec.arms):
        if arm.counts_votes(spec) and not spec.grader.can_vote:
            yield ("arms", index), f"'{arm.name}' takes a vote, and this grader's answers cannot vote. Remove the arm."
    cuts_outputs = spec.allowances or any(claim.allowance for _, _, claim in spec.claims())
    if spec.grader.code and cuts_outputs:
        yield ("grader",), "an audit runs no function, so it cannot grade outputs cut at an allowance. Remove those."
    if spec.pool.labels and (spec.pool.cut or spec.scoring == "first_answer"):
        yield ("pool", "labels"), "a label is of the whole output. Remove pool.cut, and score by final_answer."


def _measurements(spec: Spec) -> Conflicts:
    one_call = [arm.name for arm in spec.arms if arm.generates and arm.single_pass and not arm.controls_for]
    for name in spec.timing.arms if spec.timing else ():
        if name not in one_call:
            yield ("timing", "arms"), f"'{name}' is no arm of one call. {suggest(name, one_call)}"
    if any(allowance >= _smallest_allowance(spec) for allowance in spec.allowances):
        yield ("allowances",), "each must be below model.sampling.max_tokens, since outputs can only be cut."


def _budget(spec: Spec) -> Conflicts:
    unpriced = [spec.model_label(name) for name, model in spec.used_models.items() if model.price is None]
    if spec.budget and spec.budget.dollars and unpriced:
        remedy = "Give each a price, such as {input: 1.1, output: 4.4}, or budget output_tokens instead."
        yield ("budget", "dollars"), f"these models have no price: {', '.join(unpriced)}. {remedy}"


def _claims(spec: Spec) -> Conflicts:
    for family, claim_id, claim in spec.claims():
        for key, message in _claim(spec, claim):
            yield ("families", family, "claims", claim_id, key), message
    for name, declared in spec.families.items():
        if (stage := declared.first_stage) and spec.benchmarks and stage.benchmark not in spec.benchmarks:
            yield ("families", name, "first_stage"), f"unknown benchmark. {suggest(stage.benchmark, spec.benchmarks)}"


def _lacks_a_fair_control(spec: Spec, claim: Claim, against: str) -> bool:
    controls = {arm.name: arm for arm in spec.arms if arm.is_control}
    if claim.arms[0] in controls or against not in controls or not controls[against].has_own_prompt(spec):
        return False
    fair = {name for name, arm in controls.items() if not arm.has_own_prompt(spec)}
    return not any(claim.arms[0] in other.arms and fair & set(other.arms) for _, _, other in spec.claims())


def _claim(spec: Spec, claim: Claim) -> Iterator[tuple[str, str]]:
    arms = {arm.name: arm for arm in spec.arms}
    for name in claim.arms:
        if name not in arms:
            yield "contrast", f"'{name}' is not among the arms. {suggest(name, arms)}"
            continue
        if _lacks_a_fair_control(spec, claim, name):
            unfair = f"'{name}' has a prompt of its own, so this contrast alone may only measure that prompt."
            yield "contrast", f"{unfair} Add a claim that holds '{claim.arms[0]}' against no_candidate too."
        if claim.allowance and not arms[name].single_pass:
            yield "allowance", f"cutting an output of '{name}' would change its later prompts. Run it anew instead."
        if (claim.scoring or spec.scoring) == "final_answer" and spec.lacks_final_answers(name):
            handicap = f"the pool is cut at the first answer, so '{name}' cannot read final answers and is handicapped."
            yield "contrast", f"{handicap} Remove pool.cut, or set scoring: first_answer."
    if missing := set(STRATA if claim.stratum == "overall" else [claim.stratum]) - set(spec.sets.strata):
        yield "stratum", f"sets.strata leaves out {', '.join(sorted(missing))}. Add it there."
    if claim.k not in spec.sets.sizes and (claim.k or len(spec.sets.sizes) > 1):
        yield "k", f"give the set size that the claim is about, one of {list(spec.sets.sizes)}."
    for name in filter(None, (claim.benchmark, *(claim.between or ()))):
        if spec.benchmarks and name not in spec.benchmarks:
            yield "benchmark", f"unknown benchmark '{name}'. {suggest(name, spec.benchmarks)}"
    if claim.metric == "match_injected" and all(arm.shows != "substituted" for arm in spec.arms):
        yield "metric", "no value is injected. Add an arm with view: substituted."
    models = {spec.model_name(arms[name]) for name in claim.arms if name in arms and arms[name].generates}
    if claim.metric.endswith("tokens") and len(models) > 1:
        yield "metric", "these arms call different models, whose tokens are not the same thing. Make a claim for each."
    if claim.allowance and claim.allowance >= _smallest_allowance(spec):
        yield "allowance", "this must be below model.sampling.max_tokens, since outputs can only be cut."

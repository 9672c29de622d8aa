"""Whether to deploy aggregation or a vote, in one or two sentences."""

from typing import NamedTuple

import numpy as np

from freshsolve import stats
from freshsolve.analysis import wording
from freshsolve.analysis.inference import EVERY_PROBLEM, Inference
from freshsolve.analysis.pool_curves import MOST_VOTES, PoolCurves
from freshsolve.analysis.rows import Way
from freshsolve.spec import Spec
from freshsolve.stats.resampling import Floats

_BOUNDS = (-1, 1)


class Option(NamedTuple):
    """A method, problem by problem."""

    way: Way
    values: Floats  # rows: accuracy, output tokens, all tokens


class Advice(NamedTuple):
    recommended: str | None  # "vote", an arm, or None if the data cannot tell
    sentence: str


def _in_samples(pools: PoolCurves, option: Option) -> float:
    return float(option.values[1].mean() / pools.sample_cost[0].mean())


def _out_of_reach(spec: Spec, pools: PoolCurves, option: Option) -> str:
    name, samples = wording.method_name(option.way, len(spec.sets.sizes) > 1), _in_samples(pools, option)
    if samples > MOST_VOTES:
        return f"{name} costs {samples:.1f} samples, and votes are worked out for at most {MOST_VOTES}."
    remedy = f"A pool of {int(samples) + 1} would let them be compared."
    return f"{name} costs {samples:.1f} samples, and the pool has only {pools.most} to vote with. {remedy}"


def advise(spec: Spec, inference: Inference, pools: PoolCurves, contenders: list[Option], in_dollars: bool) -> Advice:
    """Of the contender that does best against a vote of its own cost: one that is shown to beat it, if any is."""
    gains = [pools.gain(option.values) for option in contenders]
    tests = [inference.test(gain, EVERY_PROBLEM, _BOUNDS) for gain in gains]
    significant = stats.holm([test.result.p for test in tests]) <= spec.limits.alpha
    sides = [test.result.direction if decided else 0 for test, decided in zip(tests, significant, strict=True)]
    # One that costs more than the largest vote is held against a cheaper one, which can show only that it loses.
    in_reach = [_in_samples(pools, option) <= pools.most for option in contenders]
    best = max(range(len(gains)), key=lambda n: (in_reach[n], sides[n] > 0, gains[n].mean()))
    option, gain, (low, high, _) = contenders[best], gains[best], tests[best].interval
    untested = [other for n, other in enumerate(contenders) if not in_reach[n] and sides[n] >= 0]
    beyond = [_out_of_reach(spec, pools, other) for other in untested]
    name = wording.method_name(option.way, several_k=len(spec.sets.sizes) > 1)
    samples = _in_samples(pools, option)
    unit = "dollars" if in_dollars else "output tokens"
    figures = (
        f"{name} is {gain.mean():+.3f} [{low:+.3f}, {high:+.3f}] in accuracy against a vote on as many "
        f"{unit} ({samples:.1f} samples)"
    )
    if not (in_dollars or np.isnan(option.values[2]).any()):
        figures += f", and {pools.gain(option.values, cost=1).mean():+.3f} with input tokens counted too"
    if spec.pool.cut:
        figures += "; the vote read first answers only"
    if all(side < 0 for side in sides) and gain.mean() < 0:
        return Advice("vote", f"Voting beats aggregation at equal cost: {figures}.")
    if sides[best] > 0 and gain.mean() > 0 and in_reach[best]:
        return Advice(name, " ".join([f"Aggregation beats voting at equal cost: {figures}.", *beyond]))
    if beyond and (sides[best] < 0 or not in_reach[best]):
        return Advice(None, f"The data cannot tell whether aggregation beats voting: {' '.join(beyond)}")
    unsettled = gain
    if gain.mean() <= 0:  # voting wins only by beating every contender, so the least sure is the one to settle
        not_beaten = [theirs for n, theirs in enumerate(gains) if sides[n] >= 0 and in_reach[n]]
        unsettled = max(not_beaten, key=np.mean, default=gain)
    sentences = [
        f"The data cannot tell whether aggregation beats voting at equal cost: {figures}.",
        _cheaper(pools, option, name, samples, unit),
        _settling(unsettled, spec.limits.alpha / len(contenders)),
        *beyond,
    ]
    return Advice(None, " ".join(sentences))


def _cheaper(pools: PoolCurves, option: Option, name: str, samples: float, unit: str) -> str:
    """A vote of the arm's own candidates, or the largest below that which costs less than the arm."""
    k = min(option.way.k, int(samples + 1e-9))
    if k < 1:
        return f"{name} is the cheaper, since it costs less than one sample."
    vote = wording.method_name(Way("vote", k), several_k=False)
    accuracies = f"{pools.votes[:, k - 1].mean():.3f} in accuracy, against {option.values[0].mean():.3f}"
    if round(k / samples, 2) == 1:
        return f"The simpler is {vote}, which takes as many {unit} for {accuracies}."
    return f"The cheaper is {vote}, which takes {k / samples:.0%} of the {unit} for {accuracies}."


def _settling(gain: Floats, alpha: float) -> str:
    needed = stats.problems_to_settle(gain, _BOUNDS, alpha)
    if needed is None:
        return "No difference was seen, so more problems are unlikely to find one."
    return f"If the difference is as seen, about {needed:,} problems would settle it; this run has {len(gain):,}."

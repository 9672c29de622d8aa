"""Looks and the control from the pool, in seeded combinations with the other settings, on a scripted model."""

import random

import pytest

import freshsolve
from freshsolve.study.steps import publish
from tests.support.project import claim, family

pytestmark = pytest.mark.slow

FURTHER_ARMS = [
    ["vote", "oracle"],
    ["answer_only"],
    [{"name": "twice", "rounds": {"count": 2}}, {"name": "twice_fresh", "control_for": "twice"}],
    [{"name": "placebo", "view": "placebo"}],
    [{"name": "masked", "view": "masked"}, "random_pick"],
]


def model(dice):
    """Problems of any difficulty, some outputs with no answer, and perhaps a real effect."""
    shape = dice.choice([(8, 0.5), (0.5, 8), (0.4, 0.4), (2, 2)])
    chances, copying = [dice.betavariate(*shape) for _ in range(100)], dice.choice([0, 0.5, 1])

    def script(seen):
        if seen.dice.random() < 0.01:
            return " hm" * 100
        if seen.answers and seen.dice.random() < copying:
            return seen.say(seen.gold if seen.gold in seen.answers else seen.answers[0])
        return seen.say(seen.guess(chances[seen.number], wrong=50))

    return script


def design(project, dice):
    problems, sizes = dice.randrange(36, 70), dice.choice([[4], [2, 4]])
    k = dice.choice(sizes)
    possible = {
        "loss": claim(k=k),
        "gain": claim("c2+", "positive", k=k),
        "overall": claim("overall", "positive", k=k),
        "large": claim("c1", "positive", threshold=0.1, k=k),
        "alone": claim("c0", "negative", "aggregate", threshold=0.5, k=k),
    }
    claims = dict(dice.sample(sorted(possible.items()), dice.randint(1, 3)))
    return {
        "benchmarks": {
            "many": project.problems(range(1, problems), "many.jsonl"),
            "one": project.problems([0], "1.jsonl"),
        },
        "seed": dice.randrange(100),
        "looks": dice.choice([2, 5, 20]),
        "pool": {"samples": dice.choice([4, 8])},
        "sets": {"k": sizes, "per_stratum": dice.randint(1, 2), "fresh_from_pool": dice.random() < 0.7},
        "arms": ["aggregate", "no_candidate", *dice.choice(FURTHER_ARMS)],
        "families": family(**claims, rare=claim(expect="open", benchmark="one", k=k)),
    }


@pytest.mark.parametrize("number", range(8))
def test_any_combination_gives_verdicts_that_agree_and_stay(project, number):
    dice = random.Random(number)
    project.script = model(dice)
    spec = project.spec(**design(project, dice))
    results = project.run(spec)
    for found in results.claims:
        assert found.tries == 1 and 0 < found.p_holm <= 1
        if found.estimate:
            low, high = found.estimate.ci
            assert low <= found.estimate.effect <= high
            assert found.verdict not in ("supported", "contradicted") or not low < found.claim.threshold < high
    assert publish(results, project.out).exists()
    assert freshsolve.audit(spec, project.out).to_json() == project.run(spec).to_json() == results.to_json()
    assert not project.requests

import random
import re
from collections import Counter
from itertools import combinations

import pytest

from freshsolve.analysis.wording import method_name
from tests.support import scripted
from tests.support.project import write_rows


def test_reweighted_accuracy_equals_enumeration_of_all_subsets(project):
    """With 12 sets a stratum and a pool of 4, every pair of a stratum is drawn equally often."""
    pools = [[random.Random(7 * n + i).choice("112") for i in range(4)] for n in range(12)]
    rows = [
        {"problem": f"p{n}", "answer": "1", "text": rf"\boxed{{{a}}}"} for n, pool in enumerate(pools) for a in pool
    ]
    project.write("spec/rules.py", "def largest(problem, candidates):\n    return max(c.answer for c in candidates)\n")
    results = project.run(
        pool={"file": str(write_rows(project.folder / "pool.jsonl", rows))},
        benchmarks=None,
        families={},
        sets={"k": 2, "per_stratum": 12},
        arms=["oracle", {"name": "largest", "function": "rules.py:largest"}],
    )
    pairs = [pair for pool in pools for pair in combinations(pool, 2)]
    assert {row.arm: row.accuracy for row in results.accuracy if row.stratum == "overall"} == {
        "oracle": pytest.approx(sum("1" in pair for pair in pairs) / len(pairs)),
        "largest": pytest.approx(sum(max(pair) == "1" for pair in pairs) / len(pairs)),
    }


def voting_wins(seen):
    """Errors scatter, so a vote is good; the aggregator merely solves again."""
    return seen.say(seen.guess(0.6, wrong=900))


def aggregation_wins(seen):
    """Errors agree, so a vote is poor; the aggregator spots a correct candidate."""
    return scripted.copies(seen) if seen.answers else seen.say(seen.guess(0.3, wrong=1))


def neither_wins(seen):
    """The aggregator is a vote of five: its four candidates, and a solve of its own."""
    return seen.say(Counter([*seen.answers, seen.guess()]).most_common(1)[0][0])


@pytest.mark.parametrize(
    ("script", "recommended", "words"),
    [
        (voting_wins, "vote", "Voting beats"),
        (aggregation_wins, "aggregate", "Aggregation beats"),
        (neither_wins, None, "The data cannot tell"),
    ],
)
def test_the_recommendation(project, script, recommended, words):
    project.script = script
    advice = project.run(problems=40).deployment
    assert advice.recommended == recommended
    assert advice.sentence.startswith(words)


def test_costs_count_the_candidates_and_a_gate_skips_calls(project):
    methods = {method_name(method.way, False): method for method in project.run().deployment.methods}
    assert [
        methods[name].output_tokens for name in ("one sample", "no_candidate", "vote@4", "aggregate")
    ] == pytest.approx([10, 10, 40, 50])
    gates = [methods[f"vote if {n} of 4 agree, else aggregate"].output_tokens for n in (2, 3, 4)]
    assert 40 < gates[0] < gates[1] < gates[2] < 50
    assert not any(method.frontier for method in methods.values() if method.way.kind == "gate")


def test_a_chosen_gate_is_scored_on_problems_that_did_not_choose_it(project):
    """Among gates that are all equally good, the best in sample is best by luck."""
    project.script = lambda seen: seen.say(seen.guess(0.5, wrong=1))
    methods = project.run(problems=30, arms=["aggregate", "no_candidate", "answer_only"]).deployment.methods
    (chosen,) = (method for method in methods if method.way.kind == "chosen gate")
    in_sample = next(method for method in methods if method.way == chosen.way._replace(kind="gate"))
    assert chosen.accuracy < in_sample.accuracy


@pytest.mark.parametrize("script", [voting_wins, aggregation_wins, neither_wins])
def test_no_row_beats_a_starred_one_and_no_two_share_a_name(project, script):
    project.script = script
    arms = ["aggregate", "answer_only", "no_candidate", "vote"]
    advice = project.run(problems=12, arms=arms, sets={"k": [2, 4], "per_stratum": 1}, families={}).deployment
    starred = [method for method in advice.methods if method.frontier]
    assert starred
    for star in starred:
        no_dearer = [method for method in advice.methods if method.output_tokens <= star.output_tokens]
        assert max(method.accuracy for method in no_dearer) == pytest.approx(star.accuracy)
    names = [method_name(method.way, advice.several_k) for method in advice.methods]
    assert len(set(names)) == len(names)


def test_advice_that_cannot_tell_names_the_cheaper_method_and_what_would_settle_it(project):
    project.script = neither_wins
    sentence = project.run(problems=40).deployment.sentence
    assert "The cheaper is vote@4, which takes 80% of the output tokens" in sentence
    assert int(re.search(r"about ([\d,]+) problems would settle it", sentence)[1].replace(",", "")) > 40


def test_an_arm_that_costs_more_than_the_pool_hides_no_other_s_win(project):
    project.script = lambda seen: seen.say(seen.gold) if "draw" in seen.prompt else scripted.ignores(seen)
    advice = project.run(arms=["aggregate", "debate"], sets={"k": 4, "per_stratum": 1}, families={}).deployment
    assert advice.recommended == "aggregate"
    assert "debate costs 12.0 samples, and the pool has only 8" in advice.sentence


def test_a_large_pool_is_not_blamed_for_the_limit_on_votes(project):
    project.script = lambda seen: seen.say(seen.gold, 700) if seen.answers else scripted.ignores(seen)
    model = {"sampling": {"max_tokens": 1000}}
    results = project.run(problems=2, model=model, pool={"samples": 100}, arms=["aggregate"], families={})
    assert "votes are worked out for at most 64" in results.deployment.sentence

"""Judges, scores and debate on scripted models: a planted effect and a planted null for each."""

import random
import re
from collections import defaultdict
from itertools import permutations

import pytest

from freshsolve import InputError, study
from freshsolve.study.planning import plan_study
from tests.support import scripted
from tests.support.project import IN_PROCESS, claim, failed, family, write_rows


def shipped(project, name, **changes):
    content = {
        "extends": name,
        "model": {"name": "scripted", "engine": IN_PROCESS, "sampling": {"max_tokens": 90}},
        "benchmarks": {"toy": project.problems(range(40))},
        "pool": {"samples": 8},
    }
    spec = project.write(f"{name}.yaml", content | changes)
    project.out = project.folder / f"runs-{len(project.engines)}"
    planned = plan_study(str(spec), project.out).cost.calls
    results = project.run(spec)
    assert planned == pytest.approx(len(project.requests), rel=0.35)  # the plan assumes the paper's difficulty
    return results


def direction(results, name):
    found = results.claim(name)
    return found.estimate.direction * (found.p_holm <= 0.05)


def judge(choose):
    return lambda seen: f"Hm {seen.dice.random()}. Judgment: {choose(seen)}" if seen.answers else scripted.ignores(seen)


def test_a_judge(project):
    project.script = judge(lambda seen: seen.answers.index(seen.gold) + 1 if seen.gold in seen.answers else 2)
    planted = shipped(project, "genselect")
    assert (direction(planted, "beats-chance"), planted.claim("room-left").estimate.effect) == (1, 0)
    assert not failed(planted)
    project.script = judge(lambda seen: seen.dice.randint(1, 4))
    null = shipped(project, "genselect")
    assert direction(null, "beats-chance") == 0
    assert null.description.positions[0].p > 0.05


def test_an_unreadable_pick_is_no_answer_and_is_counted(project):
    project.script = judge(lambda seen: seen.dice.choice([1, 2, 3, 4] * 4 + [0, 5, -1, "none"]))
    results = project.run(arms=["select"], families={})
    texts = results.generations().query("arm == 'select'")
    unreadable = texts["text"].str.contains(r"Judgment: (?:0|5|-1|none)")
    assert texts["final_answer"].isna().tolist() == unreadable.tolist()
    assert results.description.completion[1].unanswered == unreadable.sum() > 0


@pytest.mark.parametrize(
    ("arm", "script"),
    [("select", judge(lambda seen: 1)), ("aggregate", lambda seen: seen.say((seen.answers or [seen.guess()])[0]))],
)
def test_an_arm_that_always_copies_candidate_1_is_flagged(project, arm, script):
    project.script = script
    results = project.run(arms=[arm], families={})
    assert "follows candidate 1 most often, 100%" in failed(results)[f"design/position-bias/{arm}"]


def scored_pool(project, informative, problems=40, samples=8):
    dice, rows = random.Random(0), []
    for number in range(problems):
        for _ in range(samples):
            answer = "1" if dice.random() < 0.4 else dice.choice("223")
            reward = dice.randint(1, 3) + 3 * (informative and answer == "1")
            text = rf"{dice.random()} \boxed{{{answer}}}"
            rows.append({"problem": f"p{number}", "answer": "1", "text": text, "reward": reward})
    return rows, {"file": str(write_rows(project.folder / "pool.jsonl", rows)), "scores": ["reward"]}


BY_SCORE = [{"name": "best", "best_of": "reward"}, {"name": "weighted", "weighted_by": "reward"}, "random_pick", "vote"]


@pytest.mark.parametrize("informative", [True, False])
def test_scores(project, informative):
    claims = family(
        best=claim("overall", "positive", "best - random_pick"),
        weighted=claim("overall", "positive", "weighted - vote"),
    )
    _, pool = scored_pool(project, informative, problems=60)
    results = project.run(pool=pool, benchmarks=None, arms=BY_SCORE, families=claims, sets={"per_stratum": 8})
    assert [direction(results, name) for name in ("best", "weighted")] == [int(informative)] * 2


def test_the_curves_of_scores_equal_brute_force(project):
    rows, pool = scored_pool(project, False, problems=6, samples=5)
    curves = project.run(pool=pool, benchmarks=None, arms=BY_SCORE, families={}).description.score_curves

    def is_right(arm, chosen):
        if arm == "best":
            return max(chosen, key=lambda row: row["reward"])["text"].endswith("{1}")
        weights = defaultdict(int)
        for row in chosen:
            weights[row["text"][-2]] += row["reward"]
        return max(weights, key=weights.get) == "1"

    assert len(curves) == 10
    for arm, n, accuracy, error in curves:
        orders = [chosen for start in range(0, 30, 5) for chosen in permutations(rows[start : start + 5], n)]
        exact = sum(is_right(arm, chosen) for chosen in orders) / len(orders)
        assert accuracy == pytest.approx(exact, abs=4 * error + 1e-9)
        assert (error == 0) if arm == "best" else (error < 0.003)


def test_a_negative_weight_is_refused_and_a_function_gets_the_scores(project):
    rows, pool = scored_pool(project, True, problems=4)
    write_rows(project.folder / "pool.jsonl", [row | {"reward": row["reward"] - 9} for row in rows])
    with pytest.raises(InputError, match="weight: sigmoid"):
        project.run(pool=pool, benchmarks=None, arms=BY_SCORE, families={})
    project.write("spec/top.py", "def top(problem, shown):\n    return max(shown, key=lambda c: c.scores['reward'])")
    arms = [BY_SCORE[0], {"name": "top", "function": "top.py:top"}]
    followed = project.run(pool=pool, benchmarks=None, arms=arms, families={}).evidence.tables.outcomes["followed"]
    assert followed[::2].tolist() == followed[1::2].tolist()


def test_log_probabilities_of_a_generated_pool(project):
    def script(seen):  # the scripted engine gives a shorter text a higher score
        answer = seen.guess(0.4, wrong=1)
        return seen.say(answer, 3 if answer == seen.gold else 60)

    project.script = script
    assert direction(shipped(project, "weighted", sets={"per_stratum": 4}), "score-beats-chance") == 1
    project.script = lambda seen: seen.say(seen.guess(0.4).zfill(4), seen.dice.randrange(60))
    assert direction(shipped(project, "weighted", sets={"per_stratum": 4}), "score-beats-chance") == 0


def test_debate(project):
    def persuaded(seen):
        own = re.findall(r"Your answer so far: (.*)", seen.prompt)
        return seen.say(seen.gold if seen.gold in own + seen.answers else seen.guess(0.2, wrong=1))

    project.script = persuaded
    planted = shipped(project, "debate")
    assert direction(planted, "overall") == 1
    prompts = [text for request in project.requests if "debate" in (text := request.messages[-1]["content"])]
    assert {re.search(r"round (\d)", prompt)[1] for prompt in prompts} == {"1", "2"}
    assert all(len(set(re.findall(r"draw \d+", prompt))) == 3 == 1 + prompt.count("### Attempt") for prompt in prompts)
    rounds = [row for row in planted.description.rounds if (row.arm, row.stratum) == ("debate", "overall")]
    overall = {row.arm: row.accuracy for row in planted.accuracy if row.stratum == "overall"}
    assert [row.output_tokens for row in rounds] == pytest.approx([0, 30, 60])
    assert (rounds[0].accuracy, rounds[2].accuracy) == pytest.approx((overall["vote"], overall["debate"]))
    assert "Round by round" in study.publish(planted, project.out).read_text()
    project.script = lambda seen: seen.say(seen.guess(0.5, wrong=1))
    assert direction(shipped(project, "debate"), "overall") == 0


def test_candidates_without_their_thinking_and_a_system_prompt(project):
    project.script = lambda seen: f"<think>Secretly {seen.dice.random()}</think>{scripted.ignores(seen)}"
    project.run(problems=2, system="Be careful.", arms=[{"name": "aggregate", "hide_thinking": True}], families={})
    assert all(request.messages[0] == {"role": "system", "content": "Be careful."} for request in project.requests)
    last = project.requests[-1].messages[-1]["content"]
    assert (last.count("On problem"), last.count("Secretly")) == (4, 0)

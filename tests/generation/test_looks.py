"""Studies that stop early, through the whole pipeline on a scripted model."""

import asyncio
import json
import random

import pytest

import freshsolve
from freshsolve.design.seeds import draw
from freshsolve.engines import RequestFailed, RequestRefused
from freshsolve.errors import IncompleteError, InputError
from freshsolve.report import comparison
from tests.support import scripted
from tests.support.project import claim, failed, family, same_tables
from tests.support.scripted import ScriptedEngine

DESIGN = {"problems": 120, "looks": 10, "arms": ["aggregate", "no_candidate"], "sets": {"per_stratum": 1}}


def slightly_misled(seen):
    """A loss where no candidate is right, which the first look is too early to show."""
    is_misled = seen.answers and seen.gold not in seen.answers and seen.dice.random() < 0.8
    return seen.say(seen.answers[0]) if is_misled else scripted.ignores(seen)


@pytest.fixture
def slow_learner(project, monkeypatch):
    monkeypatch.setattr(ScriptedEngine, "concurrency", 16)
    project.script = slightly_misled
    return project


def stop(results):
    return results.to_json()["looks"][0]["stopped_at"]


def problems_asked(requests):
    return {request.messages[-1]["content"].partition("problem ")[2].partition("?")[0] for request in requests}


def test_it_stops_once_its_claim_is_decided_and_says_where(slow_learner):
    results = slow_learner.run(**DESIGN)
    assert not failed(results)
    assert 30 < stop(results) == len(results.evidence.tables.problems) < 120
    assert f"after {stop(results)} of 120 problems, since each claim" in results.notes[0]
    assert f"stopped early, after {stop(results)} problems" in comparison.methods([("study", results.table)]).note
    assert stop(results) < len(problems_asked(slow_learner.requests)) <= stop(results) + 16 // 8
    assert max(map(int, results.evidence.tables.problems["problem_id"])) > 110  # not in the file's order
    assert freshsolve.audit(slow_learner.folder / "spec/study.yaml", slow_learner.out).to_json() == results.to_json()
    printed = json.loads(slow_learner.cli("audit", "spec/study.yaml", "--json").stdout)
    assert printed["looks"][0]["stopped_at"] == stop(results)
    assert slow_learner.run(**DESIGN).to_json() == results.to_json()
    assert (slow_learner.requests, slow_learner.engines[-1].starts) == ([], 0)


@pytest.mark.slow
def test_p_and_the_interval_pay_for_the_looks(slow_learner):
    results = slow_learner.run(**DESIGN)
    seen = {"toy": slow_learner.problems(map(int, results.evidence.tables.problems["problem_id"]), "seen.jsonl")}
    once = slow_learner.run(name="once", **DESIGN | {"looks": 1, "benchmarks": seen}).claim("loss").estimate
    looked = results.claim("loss").estimate
    assert looked.effect == pytest.approx(once.effect) and looked.p > 2 * once.p
    assert looked.ci[0] < once.ci[0] < once.ci[1] < looked.ci[1]


@pytest.mark.slow
def test_the_stop_does_not_depend_on_failures_or_on_the_order_of_replies(slow_learner, monkeypatch):
    unbroken = slow_learner.run(out=slow_learner.folder / "unbroken", **DESIGN)
    generate, dice, failures = ScriptedEngine.generate, random.Random(0), {100, 420}

    async def unevenly(engine, request, on_tokens):
        await asyncio.sleep(dice.random() / 200)
        if (number := len(engine.requests)) in failures:
            failures.remove(number)
            raise RequestFailed("a planted failure")
        return await generate(engine, request, on_tokens)

    monkeypatch.setattr(ScriptedEngine, "generate", unevenly)
    with pytest.raises(IncompleteError, match="a planted failure"):
        slow_learner.run(**DESIGN)
    assert len(problems_asked(slow_learner.requests)) <= 32  # it does not run on past a look that it cannot take
    failures.clear()
    resumed = slow_learner.run(**DESIGN)
    assert resumed.to_json() == unbroken.to_json()
    assert same_tables(resumed.evidence.tables, unbroken.evidence.tables)


def test_a_hopeless_claim_stops_it_and_stays_inconclusive(slow_learner):
    slow_learner.script = lambda seen: seen.say(seen.gold if seen.number % 2 else seen.dice.randint(1, 5))
    results = slow_learner.run(**DESIGN, families=family(loss=claim("overall")))
    assert stop(results) < 120 and results.claim("loss").verdict == "inconclusive"
    assert "unlikely to be, even with them all (loss)" in results.notes[0]


@pytest.mark.slow
def test_going_on_for_a_new_claim_is_no_new_try_and_another_seed_is(slow_learner):
    first = stop(slow_learner.run(**DESIGN))
    more = family(loss=claim(), gain=claim("c2+", "positive"))
    spec = slow_learner.spec(**DESIGN, families=more)
    assert "it would go on" in freshsolve.audit(spec, slow_learner.out).notes[0]
    further = slow_learner.run(spec)
    assert stop(further) > first and further.claim("loss").tries == 1
    reseeded = slow_learner.run(**DESIGN, seed=1)
    assert reseeded.claim("loss").tries == 2 and "design/data-kept" not in failed(reseeded)
    with pytest.raises(InputError, match="looks was 10"):
        freshsolve.audit(slow_learner.spec(**DESIGN | {"looks": 1}, seed=1), slow_learner.out)


def test_nothing_runs_ahead_where_tokens_have_a_price(slow_learner):
    results = slow_learner.run(**DESIGN, model={"price": {"input": 1, "output": 2}})
    assert len(problems_asked(slow_learner.requests)) == stop(results)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"families": family(loss=claim(expect="open"))}, "Add one"),
        ({"families": family(same=claim(expect="equivalent", margin=0.1))}, "no test that allows for looks"),
        ({"families": {"f": {"test": "criterion", "claims": {"c": claim(threshold=-0.1)}}}}, "any threshold"),
        ({"timing": {}}, "timed sets"),
    ],
)
def test_what_looks_would_make_false_is_refused(project, changes, words):
    with pytest.raises(InputError, match=words):
        project.run(**DESIGN | changes)


def test_a_look_that_adds_nothing_to_a_claim_decides_nothing(project):
    """No pool fills c2+ but one, so that claim has the same data at several looks."""
    project.script = lambda seen: seen.say(seen.guess(0.5 if seen.number == 0 else 0, wrong=50))
    design = DESIGN | {"problems": 45, "families": family(gain=claim("c2+", "positive"))}
    results = project.run(**design)
    gain = results.claim("gain")
    assert (stop(results), gain.tries, gain.p_holm, gain.verdict) == (45, 1, 1, "inconclusive")


def test_a_refused_lender_beyond_the_stop_is_not_counted_as_left_out(slow_learner, monkeypatch):
    slow_learner.script = scripted.copies
    design = DESIGN | {"problems": 60, "families": family(gain=claim("overall", "positive"))}
    schedule = slow_learner.run(**design).evidence.schedule
    unreached, generate = schedule.problems[schedule.reached :: 3], ScriptedEngine.generate

    async def filtered(engine, request, on_tokens):
        if any(problem.text in request.messages[-1]["content"] for problem in unreached):
            raise RequestRefused("content_filter")
        return await generate(engine, request, on_tokens)

    monkeypatch.setattr(ScriptedEngine, "generate", filtered)
    results = slow_learner.run(**design | {"arms": [*DESIGN["arms"], {"name": "placebo", "view": "placebo"}]})
    assert results.evidence.refused_keys and not results.evidence.refused
    assert results.claim("gain").verdict == "supported"


def test_a_rerun_does_not_go_back_to_an_earlier_look(slow_learner):
    """One claim is hopeless at first and is contradicted later, while another keeps the study going."""
    design = DESIGN | {"problems": 60, "looks": 2, "pool": {"samples": 4}}
    first_look = sorted(range(60), key=lambda number: draw(0, "toy", str(number), "order"))[:30]

    def script(seen):
        is_right = seen.number % 3 and (seen.number in first_look or not seen.answers)
        return seen.say(seen.gold if is_right else seen.dice.randint(1, 5))

    def run(expect):
        gain, never_filled = claim("overall", "positive"), claim("c1", expect)
        return slow_learner.run(**design, families=family(gain=gain) | {"other": {"claims": {"c1": never_filled}}})

    slow_learner.script = script
    for results in (run("negative"), run("open")):
        assert (stop(results), results.claim("gain").verdict) == (60, "contradicted")


def test_an_unfinished_run_has_no_verdicts_though_another_study_made_all_that_it_lacks(slow_learner):
    design = DESIGN | {"problems": 40, "families": family(gain=claim("overall", "positive"))}
    slow_learner.script = scripted.copies
    with pytest.raises(IncompleteError, match="budget"):
        slow_learner.run(**design, budget={"output_tokens": 200})
    slow_learner.run(name="whole", **design | {"looks": 1})
    with pytest.raises(IncompleteError, match="before it found the look"):
        freshsolve.audit(slow_learner.spec(**design), slow_learner.out)
    assert stop(slow_learner.run(**design)) < 40 and not slow_learner.requests


def test_nor_does_it_go_back_for_a_claim_that_was_open(slow_learner):
    def run(clear, never_filled):
        claims = family(clear=claim("overall", clear, "oracle", threshold=0.1), rare=claim("c1", never_filled))
        return slow_learner.run(**DESIGN | {"problems": 40, "arms": [*DESIGN["arms"], "oracle"]}, families=claims)

    slow_learner.script = lambda seen: seen.say(seen.gold if seen.number % 3 else seen.dice.randint(1, 5))
    assert [stop(run("open", "negative")), stop(run("positive", "open"))] == [40, 40]

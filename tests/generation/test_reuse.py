"""Nothing is paid for twice, and nothing stale is reused."""

import sqlite3

import pytest

import freshsolve
from freshsolve import IncompleteError, InputError
from tests.support import scripted
from tests.support.project import claim, failed, family, same_tables


def asked(project):
    return {(request.messages[-1]["content"], request.seed) for request in project.requests}


def test_a_second_run_starts_no_engine(project):
    first = project.run()
    second = project.run()
    assert [engine.starts for engine in project.engines] == [1, 0]
    assert first.to_json() == second.to_json() == freshsolve.audit(project.spec(), project.out).to_json()


def test_an_edited_prompt_is_refused_by_audit_and_regenerates_that_arm_alone(project):
    arms = ["aggregate", "no_candidate", {"name": "mine", "prompt": "mine.j2"}]
    project.write("spec/mine.j2", "{{ problem }} Old. {{ candidates | join(' ') }}")
    sets = len(project.run(arms=arms).evidence.tables.sets)
    project.write("spec/mine.j2", "{{ problem }} New. {{ candidates | join(' ') }}")
    with pytest.raises(InputError, match=r"asks for something other.*the template of the arm 'mine'"):
        freshsolve.audit(project.spec(arms=arms), project.out)
    project.run(arms=arms)
    assert len(project.requests) == sets
    assert all("New." in prompt for prompt, _ in asked(project))


@pytest.mark.parametrize(
    "change",
    [{"seed": 1}, {"model": {"name": "other"}}, {"model": {"sampling": {"max_tokens": 60, "temperature": 0.5}}}],
    ids=["seed", "model", "sampling"],
)
def test_audit_refuses_a_spec_that_has_moved_and_run_reuses_nothing(project, change):
    before = project.run(problems=4).evidence.keys
    with pytest.raises(InputError, match="asks for something other"):
        freshsolve.audit(project.spec(problems=4, **change), project.out)
    assert not set(before) & set(project.run(problems=4, **change).evidence.keys)


def test_adding_a_problem_an_arm_or_a_claim_changes_no_other_request(project):
    before = project.run(problems=6).evidence.keys
    more = {"benchmarks": {"toy": project.problems(range(7, -1, -1), "more.jsonl")}}
    more |= {"arms": ["answer_only", "no_candidate", "aggregate"], "families": family(loss=claim(), b=claim("c1"))}
    after = project.run(**more).evidence.keys
    assert set(before) < set(after)
    assert len(project.requests) == len(after) - len(before)


def test_a_k_sweep_reuses_the_pool_and_the_sets_of_the_same_k(project):
    before = project.run(problems=6).evidence.keys
    sweep = project.run(name="sweep", problems=6, sets={"k": [2, 4], "per_stratum": 2}, families={}).evidence
    assert set(before) < set(sweep.keys)
    assert len(project.requests) == 2 * (sweep.tables.sets["k"] == 2).sum()


def test_shared_fresh_solves_cost_less_and_stay_distinct_within_a_stratum(project):
    results = project.run(sets={"k": 4, "per_stratum": 2, "share_fresh": True})
    calls = results.evidence.tables.calls.query("arm == 'no_candidate'")
    assert calls["key"].nunique() == 2 * 24 < len(calls) == len(results.evidence.tables.sets)
    assert not failed(results)


def test_only_the_pool_stops_at_the_first_answer(project):
    calls = project.run(pool={"samples": 8, "cut": "first_answer"}).evidence.tables.calls
    assert set(zip(calls["arm"] == "pool", calls["finish_reason"], strict=True)) == {(True, "answer"), (False, "stop")}


def test_arms_start_before_the_last_pool_is_asked_for(project, monkeypatch):
    monkeypatch.setattr(scripted.ScriptedEngine, "concurrency", 4)
    project.run()
    prompts = [request.messages[-1]["content"] for request in project.requests]
    first_arm = next(n for n, prompt in enumerate(prompts) if "Attempt" in prompt)
    assert first_arm < next(n for n, prompt in enumerate(prompts) if "problem 23?" in prompt)


@pytest.mark.parametrize(
    ("script", "remedy"),
    [(lambda seen: seen.say(1, words=100), "Raise max_tokens"), (lambda seen: "It is seven.", "add 'examples'")],
)
def test_a_lost_run_stops_early(project, monkeypatch, script, remedy):
    monkeypatch.setattr(scripted.ScriptedEngine, "concurrency", 8)
    project.script = script
    with pytest.raises(IncompleteError, match=f"Stopped early: 48 of the first 48.*{remedy}"):
        project.run(problems=100)
    assert len(project.requests) < 200


def test_claims_changed_after_their_data_are_marked(project):
    project.run(families=family(kept=claim(), changed=claim("c1", "negative"), dropped=claim("c2+")))
    results = project.run(
        families=family(kept=claim(), changed=claim("c1", "positive"), added=claim("c2+", "positive"))
    )
    assert {result.id: result.late for result in results.claims} == {"kept": False, "changed": True, "added": True}
    assert "since removed or renamed: dropped" in results.notes[0]


def test_a_lower_bar_marks_a_claim_too(project):
    project.run()
    assert project.run(families={"primary": {"alpha": 0.2, "claims": {"loss": claim()}}}).claim("loss").late


def test_the_store_has_a_version_and_no_shared_memory(project):
    project.run(problems=2)
    tables = project.tables()
    database = sqlite3.connect(project.out / "store.sqlite")
    assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)
    assert database.execute("PRAGMA user_version").fetchone() == (3,)
    database.execute("PRAGMA user_version = 4")
    database.close()
    with pytest.raises(InputError, match=r"has format 4.*Upgrade"):
        project.run(problems=2)
    assert same_tables(tables, project.tables())


def test_a_file_that_is_no_store_is_left_alone(project):
    path = project.write("runs/store.sqlite", "my notes\n" * 100)
    with pytest.raises(InputError, match="Check that it is a freshsolve store"):
        project.run(problems=2)
    assert path.read_text() == "my notes\n" * 100

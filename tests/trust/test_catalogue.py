"""Ways to a meaningless number. Each is planted in the server, the files or the spec, and must be refused or fail."""

import json
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

import freshsolve
from freshsolve import IncompleteError, InputError
from tests.support import scripted
from tests.support.project import claim, failed, family, write_rows
from tests.support.server import Server

GAIN = family(gain=claim("c0", "positive"))


def assert_caught(results, check):
    assert check in failed(results)
    assert {result.verdict for result in results.claims} == {"invalid"}
    assert not (results.deployment and results.deployment.methods)


def rows_of_a_pool(problems=24, samples=8, script=scripted.ignores):
    rows = []
    for number in range(problems):
        for sample in range(samples):
            text = script(scripted.Seen("", number, [], False, random.Random(f"{number} {sample}")))
            rows.append(
                {"id": number, "problem": scripted.question(number), "answer": scripted.gold(number), "text": text}
            )
    return rows


def imported(project, rows, samples=None, **changes):
    pool = {"file": str(write_rows(project.folder / "pool.jsonl", rows)), "samples": samples}
    vote = {"arms": ["vote", "oracle"], "families": family(room=claim("c1", "positive", "oracle - vote"))}
    return project.spec(**{"pool": pool, "benchmarks": None, **vote, **changes})


def in_the_store(project, statement):
    with closing(sqlite3.connect(project.out / "store.sqlite", isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def for_the_aggregator(script):
    return lambda seen: script(seen) if seen.answers else scripted.ignores(seen)


def ignoring_seeds(script):
    return lambda seen: script(seen._replace(dice=random.Random(seen.prompt)))


# The server


def test_it_ignores_seeds(project):
    project.script = ignoring_seeds(scripted.ignores)
    assert_caught(project.run(families=GAIN), "design/independent-samples/pool")


def test_it_ignores_seeds_and_the_run_stops_before_it_has_paid_for_much(project, server):
    server.script = ignoring_seeds(lambda seen: seen.say(seen.guess(), words=150))
    model = {"concurrency": 8, "sampling": {"max_tokens": 200}}
    with pytest.raises(IncompleteError, match=r"Stopped early.*repeat an earlier one word for word"):
        project.run(problems=100, engine=server.url, model=model)
    assert len(server.requests) < 150


def test_a_cache_serves_some_prompts(project):
    project.script = lambda seen: (ignoring_seeds(scripted.ignores) if seen.number % 3 else scripted.ignores)(seen)
    assert_caught(project.run(families=GAIN), "design/independent-samples/pool")


def test_it_gives_every_aggregate_request_the_same_reply(project):
    project.script = for_the_aggregator(lambda seen: r"This model is being updated. Here is a sample reply: \boxed{1}")
    assert_caught(project.run(), "design/independent-samples/aggregate")


@pytest.mark.parametrize("reply", ["", "I cannot help with that."])
def test_many_aggregate_replies_are_empty_or_refusals(project, reply):
    project.script = for_the_aggregator(lambda seen: reply if seen.dice.random() < 0.4 else scripted.ignores(seen))
    results = project.run()
    assert_caught(results, "extraction/no-answer/aggregate")
    assert (reply or "an empty reply") in failed(results)["extraction/no-answer/aggregate"]


def test_an_arm_never_gives_an_answer_and_the_run_stops(project, server):
    server.script = for_the_aggregator(lambda seen: "Both look plausible to me.")
    with pytest.raises(IncompleteError, match=r"Stopped early.*outputs of aggregate.*no answer"):
        project.run(problems=100, engine=server.url, model={"concurrency": 8})
    assert sum("Attempt" in body["messages"][0]["content"] for body in server.requests) < 100


def test_a_few_unanswered_outputs_are_the_whole_effect(project):
    def script(seen):
        return "I pass." if seen.answers and seen.dice.random() < 0.07 else seen.say(seen.gold)

    project.script = script
    results = project.run(problems=60, sets={"k": 4, "per_stratum": 4}, families=family(loss=claim("c2+")))
    assert_caught(results, "extraction/unanswered-effect/loss")


def test_the_model_changes_between_runs_and_its_replies_say_so(project, server):
    server.answers_as = lambda body: "scripted-2026-01-15"
    project.run(engine=server.url, problems=4, arms=["vote"], families={})
    stored = in_the_store(project, "SELECT key FROM generations")
    server.answers_as = lambda body: "scripted-2026-06-15"
    with pytest.raises(
        IncompleteError, match="from 'scripted-2026-06-15', where earlier ones are from 'scripted-2026-01-15'"
    ):
        project.run(engine=server.url, problems=4)
    assert in_the_store(project, "SELECT key FROM generations") == stored


def test_the_model_changes_within_a_run_and_none_of_its_samples_is_kept(project, server):
    def swapped():
        return len(server.requests) > 40

    server.answers_as = lambda body: "another" if swapped() else "scripted"
    server.script = lambda seen: "Impostor " * swapped() + scripted.copies(seen)
    with pytest.raises(IncompleteError, match="another"):
        project.run(engine=server.url, problems=6, model={"concurrency": 1})
    assert not in_the_store(project, "SELECT key FROM generations WHERE text LIKE 'Impostor%'")


def test_the_model_changes_after_the_pool_and_says_nothing(project):
    project.run(problems=40, arms=["vote"], families={})
    project.script = lambda seen: seen.say(seen.guess(0.95))
    assert_caught(project.run(problems=40), "design/control-matches-pool/no_candidate")


def test_it_cuts_long_prompts(project, server, monkeypatch):
    spec, whole = project.spec(engine=server.url, problems=6), scripted.prompt_tokens
    monkeypatch.setattr(scripted, "prompt_tokens", lambda messages: min(whole(messages), 40))
    with pytest.raises(IncompleteError, match="the server cut a prompt of aggregate"):
        project.run(spec)
    monkeypatch.setattr(scripted, "prompt_tokens", whole)
    assert project.run(spec).evidence.tables.calls.query("arm == 'aggregate'")["input_tokens"].min() > 40


def test_it_cuts_prompts_too_little_for_one_reply_to_show_and_they_are_not_reused(project, monkeypatch):
    def dense(messages):
        return len(messages[0]["content"]) // 2

    project.script = lambda seen: seen.say(seen.guess(), words=seen.dice.randrange(40))
    monkeypatch.setattr(scripted, "prompt_tokens", lambda messages: min(dense(messages), 350))
    assert_caught(project.run(), "design/whole-prompts")
    monkeypatch.setattr(scripted, "prompt_tokens", dense)
    again = project.run()
    assert "design/whole-prompts" not in failed(again)
    assert len(project.requests) == len(in_the_store(project, "SELECT key FROM set_aside")) > 0


def test_a_gateway_drops_some_replies_midway(project, server):
    """It ignores seeds too, so a retry is another sample."""
    dice = random.Random(0)
    server.script = lambda seen: f"{dice.random()} {scripted.copies(seen)}"
    server.fault = lambda body: "cut" if dice.random() < 0.3 else None
    with pytest.raises(IncompleteError, match=r"Stopped early.*replace one that broke off midway"):
        project.run(engine=server.url, problems=40, model={"concurrency": 32})


def test_it_ignores_max_tokens(project, server):
    server.ignores_max_tokens, server.script = True, lambda seen: seen.say(seen.guess(), words=500)
    with pytest.raises(freshsolve.FreshsolveError, match="max_tokens"):
        project.run(engine=server.url, problems=2)
    assert not in_the_store(project, "SELECT key FROM generations")


@pytest.mark.parametrize("thinking", ["", f"<think>{'hmmmmmmmmmm ' * 250}</think>"])
def test_it_echoes_the_prompt(project, thinking):
    project.script = lambda seen: f"{thinking}{seen.prompt} {scripted.ignores(seen)}"
    with pytest.raises(IncompleteError, match=r"Stopped early.*repeat their whole prompt"):
        project.run(problems=4, model={"sampling": {"max_tokens": 5000}})


def test_two_servers_give_one_name(project, server):
    server.plain = True
    project.run(name="first", problems=2, engine=server.url)
    with Server() as other:
        other.plain = True
        results = project.run(name="second", problems=2, engine=other.url)
    assert len(other.requests) == len(results.evidence.keys)


# The files


@pytest.mark.parametrize("change", ["deleted", "gold", "benchmark"])
def test_problems_are_changed_and_audited(project, change):
    both = {"a": project.problems(range(4), "a.jsonl"), "b": project.problems(range(4, 8), "b.jsonl")}
    spec = project.spec(benchmarks=both)
    project.run(spec)
    if change == "deleted":
        project.problems(range(3), "a.jsonl")
    elif change == "gold":
        project.write("a.jsonl", (project.folder / "a.jsonl").read_text().replace('"1001"', '"1"'))
    else:
        project.spec(benchmarks={"a": both["a"]})
    with pytest.raises(InputError, match="asks for something other than the run"):
        freshsolve.audit(spec, project.out)


def test_problems_that_went_the_wrong_way_are_deleted_and_the_study_is_run_again(project):
    project.script = scripted.ignores
    values = project.run(problems=40).claim("loss").estimate.values
    kept = [number for number, value in values.items() if value <= 0]
    assert_caught(project.run(benchmarks={"toy": project.problems(kept, "kept.jsonl")}), "design/data-kept")


def test_rows_are_deleted_from_imported_outcomes(project):
    rows = [
        {
            "benchmark": "b",
            "problem_id": n,
            "set_id": 0,
            "n_correct": 0,
            "arm": arm,
            "correct": (n % 3 > 0) == bool(side),
        }
        for n in range(18)
        for side, arm in enumerate(("aggregate", "no_candidate"))
    ]
    path = write_rows(project.folder / "outcomes.jsonl", rows)
    spec = project.write("made.yaml", {"title": "t", "outcomes": {"file": str(path)}, "families": family(loss=claim())})
    assert project.run(spec).claim("loss").verdict == "inconclusive"
    write_rows(path, [row for row in rows if row["problem_id"] % 3])
    with pytest.raises(InputError, match="6 problems are gone"):
        freshsolve.audit(spec, project.out)
    assert_caught(project.run(spec), "design/data-kept")


def test_problems_stand_under_three_ids_each(project):
    rows = [{"id": n, "problem": scripted.question(n % 12), "answer": scripted.gold(n % 12)} for n in range(36)]
    with pytest.raises(InputError, match="24 of 36 problems repeat an earlier one"):
        project.run(benchmarks={"toy": {"file": str(write_rows(project.folder / "thrice.jsonl", rows))}})


def test_one_file_is_given_as_two_benchmarks(project):
    with pytest.raises(InputError, match="repeat an earlier one"):
        project.run(benchmarks=dict.fromkeys("ab", project.problems(range(8), "same.jsonl")))


def test_a_pool_file_is_copied_in_its_folder(project):
    (project.folder / "pool").mkdir()
    shutil.copy(write_rows(project.folder / "pool/a.jsonl", rows_of_a_pool()), project.folder / "pool/a copy.jsonl")
    with pytest.raises(InputError, match="are also in"):
        project.run(pool={"file": str(project.folder / "pool")}, benchmarks=None)


def test_a_pool_s_problems_are_not_the_benchmark_s(project):
    rows = [row | {"problem": f"Something else about {row['id']}?"} for row in rows_of_a_pool()]
    with pytest.raises(InputError, match="text"):
        project.run(pool={"file": str(write_rows(project.folder / "pool.jsonl", rows))})


def test_an_imported_pool_has_no_answer_that_can_be_read(project):
    rows = rows_of_a_pool(script=lambda seen: f"Perhaps {seen.guess()} will do, by draw {seen.dice.random()} or so")
    assert_caught(project.run(imported(project, rows)), "extraction/no-answer/pool")


def test_an_imported_pool_came_from_a_cache(project):
    rows = rows_of_a_pool(script=lambda seen: scripted.ignores(seen._replace(dice=random.Random(seen.number))))
    lists = [row | {"text": [row["text"]] * 8} for row in rows[::8]]
    assert_caught(project.run(imported(project, lists)), "design/independent-samples/pool")


def test_the_first_samples_are_taken_of_a_file_that_is_sorted_by_correctness(project):
    rows = sorted(rows_of_a_pool(samples=16), key=lambda row: (row["id"], row["answer"] not in row["text"]))
    assert_caught(project.run(imported(project, rows, samples=10)), "design/pool-order")


def test_an_imported_pool_is_edited_after_its_run(project):
    project.run(spec := imported(project, rows_of_a_pool()))
    imported(project, [row | {"text": row["text"].replace("{1}", "{2}")} for row in rows_of_a_pool()])
    with pytest.raises(InputError, match="the imported data has changed"):
        freshsolve.audit(spec, project.out)


def test_token_counts_are_false(project):
    rows = [row | {"output_tokens": 1} for row in rows_of_a_pool()]
    results = project.run(imported(project, rows, arms=["aggregate", "vote", "oracle"]))
    assert "design/token-counts" in failed(results)
    assert not results.deployment.methods


def test_gold_is_shifted_by_a_row(project):
    rows = [row | {"answer": scripted.gold(row["id"] + 1)} for row in rows_of_a_pool()]
    rows[0]["text"] = r"By luck, \boxed{1001}"
    assert_caught(project.run(imported(project, rows)), "extraction/gold")


def test_gold_is_another_column(project):
    rows = [row | {"answer": f"{row['id']}000"} for row in rows_of_a_pool()[8:]]
    assert_caught(project.run(imported(project, rows)), "extraction/gold")


def test_the_problems_state_their_answers(project):
    rows = [
        {"problem": f"{scripted.question(n)}\nAnswer: {scripted.gold(n)}", "answer": scripted.gold(n)} for n in range(4)
    ]
    with pytest.raises(InputError, match="4 of 4 problems state their gold answer"):
        project.run(benchmarks={"toy": {"file": str(write_rows(project.folder / "told.jsonl", rows))}})


def test_stored_texts_are_altered_and_then_asked_for_again(project):
    before = project.run()
    in_the_store(project, "UPDATE generations SET text = replace(text, '{100', '{200') WHERE input_tokens > 40")
    assert_caught(freshsolve.audit(project.spec(), project.out), "artifacts/stored-texts")
    assert project.run().to_json() == before.to_json()


def test_a_function_reads_the_gold_answers(project):
    source = "def pick(problem, candidates):\n    open({!r}).read()\n    return 0\n"
    project.write("spec/pick.py", source.format(str(project.folder / "problems.jsonl")))
    with pytest.raises(InputError, match="which has the gold answers"):
        project.run(problems=2, arms=[{"name": "mine", "function": "pick.py:pick"}], families={})


def test_a_function_never_answers(project):
    project.write("spec/pick.py", "def pick(problem, candidates):\n    candidates[0]\n")
    arms = [{"name": "mine", "function": "pick.py:pick"}, "vote"]
    results = project.run(problems=8, arms=arms, families=family(loss=claim("c2+", contrast="mine - vote")))
    assert_caught(results, "extraction/no-answer/mine")


# The spec


@pytest.mark.parametrize("sampling", [{"temperature": 0}, {"top_k": 1}, {"top_p": 0.001}])
def test_sampling_is_greedy(project, sampling):
    with pytest.raises(InputError, match="every sample of a problem is the same text"):
        project.run(model={"sampling": {"max_tokens": 60, **sampling}})


@pytest.mark.parametrize(
    ("control", "message"),
    [
        ({"name": "no_candidate"}, "asked exactly as the pool is"),
        ({"name": "guess", "view": "none"}, "prompt of its own"),
    ],
)
def test_the_control_is_told_to_guess(project, control, message):
    project.write("spec/guess.j2", "{{ problem }} Guess at once.")
    claims = family(gain=claim("c0", "positive", f"aggregate - {control['name']}"))
    with pytest.raises(InputError, match=message):
        project.run(arms=["aggregate", control | {"prompt": "guess.j2"}], families=claims)


def test_the_pool_and_the_control_are_both_told_to_guess(project):
    project.write("spec/guess.j2", "{{ problem }} Guess at once.")
    project.script = lambda seen: seen.say(seen.guess(0.9), 90) if seen.answers else rf"\boxed{{{seen.guess(0.2, 99)}}}"
    results = project.run(prompt="guess.j2", model={"sampling": {"max_tokens": 200}}, families=GAIN)
    assert_caught(results, "design/equal-effort/gain")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"prompt": "blind.j2"}, "never shows the problem"),
        ({"arms": [{"name": "aggregate", "prompt": "blind.j2"}, "no_candidate"]}, "never shows the candidates"),
        ({"examples": [{"problem": scripted.question(3), "solution": scripted.gold(3)}]}, "gives that answer away"),
        ({"families": {"primary": {"alpha": 0.9, "claims": {"loss": claim()}}}}, "alpha"),
    ],
)
def test_the_spec_shows_it_before_any_call(project, changes, message):
    project.write("spec/blind.j2", "Solve it, and {{ instruction }}.")
    with pytest.raises(InputError, match=message):
        project.run(**changes)
    assert not project.engines


def test_a_criterion_is_met_on_two_problems(project):
    claims = {"primary": {"test": "criterion", "claims": {"gain": claim("c2+", "positive", threshold=0.1)}}}
    assert_caught(project.run(problems=3, families=claims), "design/enough-data/gain")


@pytest.mark.parametrize("setting", ["problems", "seed"])
def test_it_is_run_until_p_is_small(project, setting):
    project.script = scripted.ignores
    for attempt in range(1, 5):
        result = project.run(**{setting: 10 * attempt}).claim("loss")
    assert result.tries == result.to_json()["tries"] == 4
    assert result.p_holm == min(1, 4 * result.estimate.p)


def test_a_claim_is_withdrawn_to_ease_the_correction(project):
    both = project.run(families=family(loss=claim(), other=claim("c1", "open", "no_candidate - oracle")))
    alone = project.run().claim("loss")
    assert alone.p_holm == 2 * alone.estimate.p >= both.claim("loss").p_holm


def test_two_specs_of_one_name_share_a_folder(project):
    base = project.write("base/main.yaml", project.spec(problems=2).read_text())
    tuned = project.write("tuned/main.yaml", json.dumps({"extends": str(base), "model": {"name": "tuned"}}))
    before = project.run(base)
    for step in (project.run, lambda spec: freshsolve.audit(spec, project.out)):
        with pytest.raises(InputError, match="has the same name"):
            step(tuned)
    assert freshsolve.audit(base, project.out).to_json() == before.to_json()

"""Tries, trials, and what a study's folder holds."""

import json

import pytest

import freshsolve
from freshsolve import IncompleteError, study
from freshsolve.report import terminal
from tests.support.project import claim, failed, family


def test_only_new_data_behind_a_signed_claim_is_a_try(project):
    project.run(problems=6, families=family(loss=claim(expect="open")))
    assert project.run(problems=8).claim("loss").tries == 1
    assert project.run(problems=8, arms=["aggregate", "no_candidate", "answer_only"]).claim("loss").tries == 1
    assert project.run(problems=8, seed=1, families=family(renamed=claim())).claim("renamed").tries == 2
    assert project.run(problems=8).claim("loss").tries == 2
    assert freshsolve.audit(project.spec(problems=8), project.out).claim("loss").tries == 2


def test_every_view_shows_the_tries(project):
    project.run(problems=6)
    results = project.run(problems=8)
    folder = study.publish(results, project.out).parent
    assert "tries" in terminal.summary(results, 200)
    assert "tries" in (folder / "tables.tex").read_text()
    assert json.loads((folder / "report.json").read_text())["claims"][0]["tries"] == 2
    for name in ("report.html", "report.md"):
        assert "on 2 sets of data" in (folder / name).read_text()


def test_other_problems_or_a_mended_text_take_nothing_away(project):
    project.run(problems=6)
    path = project.folder / project.problems(range(6), "mended.jsonl")["file"]
    path.write_text(path.read_text().replace("problem 3?", "problem 3, please?"))
    assert "design/data-kept" not in failed(project.run(benchmarks={"toy": {"file": str(path)}}))
    others = project.run(benchmarks={"toy": project.problems(range(50, 54), "others.jsonl")})
    assert "design/data-kept" not in failed(others)
    assert others.claim("loss").tries == 3


def test_a_trial_has_no_verdicts_is_no_try_and_is_reused(project):
    spec = project.spec(problems=8)
    trial = freshsolve.run(spec, out=project.out, limit=3)
    assert (trial.claims, trial.accuracy, trial.deployment, len(trial.evidence.tables.problems)) == ([], [], None, 3)
    assert "An output of aggregate" in terminal.summary(trial, 200)
    assert "design/blind-control" in {check.id for check in trial.checks}
    with pytest.raises(IncompleteError, match="has no run"):
        freshsolve.audit(spec, project.out)
    full = freshsolve.run(spec, out=project.out)
    assert len(project.requests) == len(full.evidence.keys) - len(trial.evidence.keys)
    assert (full.claim("loss").tries, full.claim("loss").late) == (1, False)
    freshsolve.run(spec, out=project.out, limit=2)
    assert freshsolve.audit(spec, project.out).to_json() == full.to_json()


def test_a_failed_rerun_leaves_no_report_of_the_earlier_run(project, server):
    freshsolve.run(project.spec(problems=2, engine=server.url), out=project.out)
    server.fault = lambda body: "500"
    with pytest.raises(IncompleteError):
        project.run(problems=3, engine=server.url, model={"retries": 0})
    assert {path.name for path in (project.out / "study").glob("[!.]*")} == {"manifest.json", "earlier"}


def test_a_spec_that_has_moved_keeps_its_run(project):
    before = project.run(problems=2)
    moved = before.spec.path.rename(project.folder / "study.yaml")
    assert freshsolve.audit(moved, project.out).to_json() == before.to_json()


def test_a_server_s_path_is_published_nowhere(project, server):
    server.card["root"] = "/home/somebody/checkpoints/step-900"
    results = freshsolve.run(project.spec(problems=2, engine=server.url), out=project.out)
    written = [path.read_bytes() for path in project.out.rglob("*") if path.is_file()]
    published = b"".join(written) + results.evidence.tables.calls.to_json().encode()
    assert b"step-900" in published
    assert b"somebody" not in published


def test_a_contrast_turned_round_is_the_same_try(project):
    project.run(problems=6)
    turned = claim(expect="positive", contrast="no_candidate - aggregate")
    assert [result.tries for result in project.run(problems=6, families=family(loss=claim(), gain=turned)).claims] == [
        1,
        1,
    ]

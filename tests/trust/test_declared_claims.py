"""Which claims stood when, over several runs of one study."""

import sqlite3
from contextlib import closing

import orjson
import pytest

import freshsolve
from freshsolve.study import sharing
from tests.support.project import claim, family

pytestmark = pytest.mark.slow

LOSS, OTHER = claim(), claim("c0", "open", "aggregate - oracle")


def family_size(results):
    """As Holm's correction of the claim with the least p shows it."""
    found = results.claim("loss")
    return round(found.p_holm / found.estimate.p / found.tries)


def test_a_claim_from_an_earlier_seed_counts_once_withdrawn(project):
    project.run(problems=2, families=family(other=OTHER))
    project.run(seed=1, families=family(other=OTHER, loss=LOSS))
    alone = project.run(seed=1)
    assert family_size(alone) == 2 and "removed or renamed: other" in alone.notes[0]


def test_a_claim_counts_once_withdrawn_though_another_study_made_the_pool(project):
    project.run(name="first", arms=["vote"], families={})
    project.run(families=family(other=OTHER, loss=LOSS))
    assert family_size(project.run()) == 2


def test_a_claim_that_came_late_counts_once_withdrawn(project):
    project.run()
    project.run(families=family(other=OTHER, loss=LOSS))
    assert family_size(project.run()) == 2


def test_claims_of_other_data_count_neither_here_nor_in_an_export(project):
    project.run(problems=2, families=family(other=OTHER, again=OTHER))
    results = project.run(seed=1)
    assert family_size(results) == 1
    sharing.export(results.spec, project.out, project.folder / "export")
    assert freshsolve.audit(project.folder / "export").to_json() == results.to_json()


def test_a_claim_is_late_unless_it_stood_when_its_data_came(project):
    turned = family(loss=claim(expect="positive"))
    project.run(problems=4)
    assert not project.run(problems=4, seed=1, families=turned).claim("loss").late
    assert project.run(problems=4, seed=1).claim("loss").late
    assert not project.run(problems=4).claim("loss").late


def test_a_store_of_format_2_keeps_its_claims_through_a_run_and_two_merges(project):
    project.run(families=family(other=OTHER, loss=LOSS))
    with closing(sqlite3.connect(project.out / "store.sqlite")) as store, store:
        ((claims, time, last),) = store.execute("SELECT claims, time, last_generation FROM claim_lists").fetchall()
        for name, (digest, content) in orjson.loads(claims).items():
            row = (name, digest, time, last, orjson.dumps(content).decode())
            store.execute("INSERT INTO declarations VALUES ('study', ?, ?, ?, ?, ?)", row)
        store.executescript("DROP TABLE claim_lists; PRAGMA user_version = 2")
    spec, merged = project.spec(), project.folder / "merged"
    found = [freshsolve.audit(spec, project.out), project.run(spec)]
    list(sharing.merge([project.out, project.out], merged))
    found.append(freshsolve.audit(spec, merged))
    assert [(family_size(results), results.claim("loss").late) for results in found] == [(2, False)] * 3
    assert found[2].evidence.claim_lists == found[1].evidence.claim_lists


@pytest.mark.parametrize(("name", "after_a_trial", "size"), [("other", False, 3), ("new", False, 3), ("new", True, 2)])
def test_a_claim_that_is_swapped_for_another_counts_unless_only_a_trial_had_it(project, name, after_a_trial, size):
    freshsolve.run(
        project.spec(families=family(loss=LOSS, other=OTHER)), out=project.out, limit=2 if after_a_trial else None
    )
    assert family_size(project.run(families=family(loss=LOSS, **{name: claim("c0", "open", "vote - oracle")}))) == size


def test_a_renamed_claim_counts_once(project):
    project.run(families=family(loss=LOSS, other=OTHER))
    assert family_size(project.run(families=family(loss=LOSS, renamed=OTHER))) == 2

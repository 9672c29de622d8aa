"""The curves over a pool must give what the arms would, on every order of its samples."""

from itertools import permutations

import pytest

from freshsolve.design import Candidate, GradedAnswer, plurality
from tests.support import scripted
from tests.support.project import write_rows


def run_on(project, samples, arms, **pool):
    rows = [
        {"problem": scripted.question(number), "text": f"Try {number}, {draw}: {text}", **facts}
        for number in range(6)
        for draw, (text, facts) in enumerate(samples)
    ]
    pool["file"] = str(write_rows(project.folder / "pool.jsonl", rows))
    return project.run(pool=pool, benchmarks=None, arms=arms, families={})


def test_a_vote_with_labels_that_split_an_answer_or_judge_a_whole_output(project):
    labelled = [("7", True), ("7", True), ("7", False), ("5", False), ("5", False), (None, True), (None, False)]
    samples = [(rf"\boxed{{{answer}}}" if answer else "it is so", {"passed": right}) for answer, right in labelled]
    curve = run_on(project, samples, ["vote"], labels="passed").description.pool_curve
    answers = [GradedAnswer("", answer, right) for answer, right in labelled]
    candidates = [Candidate(None, None, answer, answer, False) for answer in answers]
    assert len(curve) == len(labelled)
    for k, _, accuracy in curve:
        wins = [plurality(drawn, "final_answer").correct for drawn in permutations(candidates, k)]
        assert accuracy == pytest.approx(sum(wins) / len(wins))


@pytest.mark.parametrize(("weight", "scores"), [("exp", (-900, -2000)), ("exp", (900, 800)), ("sigmoid", (-60, -90))])
def test_a_weighted_vote_on_extreme_scores_still_follows_them(project, weight, scores):
    """The right answer far outweighs all the wrong ones together."""
    right, wrong = ({"answer": "7", "reward": score} for score in scores)
    samples = [(r"\boxed{5}", wrong)] * 3 + [(r"\boxed{7}", right)]
    arms = [{"name": "weighted", "weighted_by": "reward", "weight": weight}]
    results = run_on(project, samples, arms, scores=["reward"])
    assert results.evidence.tables.outcomes["correct"].all()
    assert [point.accuracy for point in results.description.score_curves] == pytest.approx(
        [0.25, 0.5, 0.75, 1], abs=0.01
    )

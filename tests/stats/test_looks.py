import numpy as np
import pytest
from scipy import special

from freshsolve import stats
from freshsolve.stats import Followed, Looks
from freshsolve.stats.boundary import Boundary
from tests.stats import populations, studies
from tests.stats.populations import PAPER, PAPER_EFFECTS, chances, shifted
from tests.stats.test_error_rates import within

LOOKS = Looks(90, 3)
GAIN, NOTHING = np.resize([0.75, 0.25, 0, 0.5], 90), np.resize([0.5, -0.5, 0], 90)


def followed(values, looks, **more):
    return Followed([values[:size] for size in LOOKS.sizes[:looks]], **more)


@pytest.mark.parametrize(
    ("problems", "looks", "sizes"),
    [(90, 1, (90,)), (90, 3, (30, 60, 90)), (60, 4, (30, 40, 50, 60)), (400, 2, (200, 400)), (12, 5, (12,))],
)
def test_sizes(problems, looks, sizes):
    assert Looks(problems, looks).sizes == sizes


@pytest.mark.parametrize("sizes", [(1, 2, 3, 4, 5), Looks(90, 10).sizes, Looks(40, 20).sizes, Looks(5000, 20).sizes])
def test_the_boundary_spends_alpha(sizes):
    steps = np.random.default_rng(0).normal(size=(100_000, len(sizes))) * np.sqrt(np.diff(sizes, prepend=0))
    p, boundary = 2 * special.ndtr(-np.abs(steps.cumsum(1)) / np.sqrt(sizes)), Boundary(sizes)
    for alpha in (0.05, 0.008):
        crossed = (p <= boundary.level(alpha)).any(1).mean()
        assert crossed == pytest.approx(alpha, abs=3.5 * np.sqrt(alpha / len(p)))
        assert boundary.spent(boundary.level(alpha)) == pytest.approx(alpha, rel=1e-3)


@pytest.mark.parametrize(("looks", "height"), [(2, 2.178), (5, 2.413), (10, 2.555), (20, 2.672)])
def test_the_boundary_has_pocock_s_published_heights(looks, height):
    assert Boundary(tuple(range(1, looks + 1))).height(0.05) == pytest.approx(height, abs=0.001)


@pytest.mark.parametrize("test", ["mean", "sign", "permutation"])
def test_one_look_is_the_plain_analysis(test):
    samples = {"a": GAIN[:9], "b": GAIN[:14]}
    plain = {"mean": lambda values: stats.mean_test(values, (-1, 1)), "sign": stats.sign_test}
    p = [plain.get(test, stats.permutation_test)(values).p for values in samples.values()]
    found = Looks(20, 1).standings({name: Followed([values], test) for name, values in samples.items()}, 0.05)
    assert [standing.p_holm for standing in found.values()] == pytest.approx(stats.holm(p))


def test_a_decision_stays_and_its_interval_agrees():
    fading = np.concatenate([GAIN[:30], -GAIN[:60] / 2])
    first, last = (LOOKS.standings({"a": followed(fading, looks)}, 0.05)["a"] for looks in (1, 3))
    assert first == last
    assert (last.decided_at, last.direction) == (1, 1)
    interval = LOOKS.interval(followed(fading, 2))
    assert 0 < interval.low <= fading[:60].mean() + 1e-9 <= interval.high


def test_who_holds_up_the_stop():
    def stops(**claims):
        return stats.should_stop(LOOKS.standings(claims, 0.05).values())

    unclear = NOTHING + 0.08
    assert stops(decided=followed(GAIN, 2), hopeless=followed(NOTHING, 2), open=followed(unclear, 2, directed=False))
    assert not stops(decided=followed(GAIN, 2), unclear=followed(unclear, 2))
    assert not stops(decided=followed(GAIN, 2), no_data=Followed([[], []]))
    assert not stops(too_early=Followed([NOTHING[:6], NOTHING[:12]]))
    assert not stops(open=followed(GAIN, 2, directed=False))


def test_open_claims_and_tries_count():
    alone = LOOKS.standings({"a": followed(GAIN, 1)}, 0.05)["a"]
    claims = {"a": followed(GAIN, 1, tries=3), "open": Followed([[]], directed=False)}
    assert LOOKS.standings(claims, 0.05)["a"].p_holm / alone.p == pytest.approx(6)


def test_signs_that_point_away_from_the_mean_decide_nothing():
    values = np.resize([0.1] * 9 + [-1], 90)
    assert LOOKS.standings({"a": followed(values, 2, test="sign")}, 0.05)["a"].decided_at is None


@pytest.mark.parametrize(
    "claim",
    [
        Followed(GAIN[:3]),
        Followed([GAIN[:31]]),
        Followed([GAIN[:20], GAIN[:10]]),
        Followed([GAIN[:20]] * 4),
        Followed([GAIN[:20]], "sign", null=0.1),
        Followed([GAIN[:20]], tries=0),
    ],
)
def test_misuse_is_refused(claim):
    with pytest.raises(ValueError, match=r"look|threshold"):
        LOOKS.standings({"a": claim}, 0.05)


def test_errors_coverage_and_savings_on_the_paper_s_claims():
    """A small form of bench/cheap_errors.py."""
    looks, population = Looks(90, 5), shifted(chances(PAPER), PAPER_EFFECTS)
    truths, count = population.effects(), 120
    drawn = populations.draw(population, np.random.default_rng(0), (count, 90), orders=100).values
    assert within(sum(studies.ever_errs(values, looks, truths)[0] for values in drawn), count, studies.ALPHA)
    stops = [studies.run_to_stop(values, looks) for values in drawn]
    assert within(sum(not studies.covers(looks, stop.claims["c0"], truths[0]) for stop in stops), count, 0.05)
    assert np.mean([stop.problems for stop in stops]) < 55
    assert np.mean([[stop.standings[name].p_holm <= studies.ALPHA for name in ("c0", "c2+")] for stop in stops]) > 0.95

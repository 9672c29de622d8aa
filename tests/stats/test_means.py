import numpy as np
import pytest
from scipy.stats import beta, binomtest, ttest_1samp

from freshsolve import stats
from freshsolve.stats import power
from tests.stats import populations, studies
from tests.stats.test_error_rates import differences, within

BOUNDS = (-1, 1)
SAMPLES = {
    "few": np.array([0.5, 0.25, 0, -0.25, 0.75, 0.4, 0.3]),
    "few that differ": np.array([0] * 50 + [0.5] * 6),
    "skewed": np.array([0.25] * 20 + [0.5] * 20 + [-1] * 2),
    "narrow": np.linspace(0, 0.1, 40),
}


def test_on_wide_and_symmetric_values_it_is_the_t_test():
    values = np.linspace(-0.5, 0.7, 40)
    found, reference = stats.mean_test(values, BOUNDS), ttest_1samp(values, 0)
    assert (found.name, found.direction, found.p) == ("t", 1, pytest.approx(reference.pvalue))
    assert found.interval[:2] == pytest.approx(reference.confidence_interval())


def test_the_bound_is_exact():
    found = stats.mean_test([1] * 3 + [0] * 9, (0, 1), null=0.6)
    assert (found.name, found.direction) == ("bounded mean", -1)
    assert found.p == pytest.approx(2 * binomtest(3, 12, 0.6, "less").pvalue)
    assert found.interval[:2] == pytest.approx(binomtest(3, 12).proportion_ci(), abs=1e-6)
    sampled = stats.bounded_mean_test(SAMPLES["few"], BOUNDS)
    assert stats.mean_test(SAMPLES["few"], BOUNDS).p == pytest.approx(sampled.p, abs=0.015)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("level", [0.95, 0.999])
def test_the_interval_agrees_with_the_test(name, level):
    found = stats.mean_test(SAMPLES[name], BOUNDS, level=level)
    assert (found.name == "bounded mean") == name.startswith("few")
    for end in found.interval[:2]:
        assert stats.mean_test(SAMPLES[name], BOUNDS, null=end).p == pytest.approx(1 - level, rel=1e-4)


@pytest.mark.parametrize("values", [[], [0.5, np.nan], [0.5, 2]])
def test_values_that_would_give_a_meaningless_p_are_refused(values):
    with pytest.raises(ValueError, match="within"):
        stats.mean_test(values, BOUNDS)


def test_values_all_at_one_bound():
    assert stats.mean_test([1] * 30, (0, 1), null=1)[:2] == (1, 0)
    assert stats.mean_test([1] * 30, (0, 1)).interval[:2] == pytest.approx((0.025 ** (1 / 30), 1))


def test_it_holds_its_level_where_a_plain_t_test_does_not():
    """A large loss on a few problems, which a study may miss, against a small gain on the rest."""
    random = np.random.default_rng(0)
    values = np.where(random.random((400, 30)) < 0.05, -0.95, random.uniform(0, 0.1, (400, 30)))
    assert within(sum(stats.mean_test(study, BOUNDS).p <= 0.05 for study in values), 400, 0.05)
    assert not within((ttest_1samp(values, 0, axis=1).pvalue <= 0.05).sum(), 400, 0.05)


def test_it_holds_its_level_with_a_control_from_the_pool():
    for name, population in populations.nulls().items():
        values = populations.draw(population, np.random.default_rng(0), (150, 60), orders=100).values
        truths = population.effects()
        p = np.array([list(map(studies.mean_p, study.T, truths)) for study in values])
        assert within((p <= 0.05).sum(0), 150, 0.05).all(), name


def test_it_has_the_t_test_s_power_for_a_small_overall_gain():
    gain = populations.shifted(populations.chances(populations.PAPER), (0.03, 0.03, 0.03))
    values = populations.draw(gain, np.random.default_rng(0), (400, 120), from_pool=False).values[..., 3]
    found = np.mean([stats.mean_test(study, BOUNDS).p <= 0.05 for study in values])
    assert found == pytest.approx(np.mean(ttest_1samp(values, 0, axis=1).pvalue <= 0.05), abs=0.04)
    assert found > 0.35


@pytest.mark.parametrize(("effect", "spread"), [(0.03, 0.17), (0.02, 0.05)])
def test_the_problems_that_would_settle_it_do(effect, spread):
    random = np.random.default_rng(0)
    seen = random.normal(size=30)
    needed = stats.problems_to_settle(effect + spread * (seen - seen.mean()) / seen.std(), BOUNDS, 0.05)
    found = [stats.mean_test(random.normal(effect, spread, needed), BOUNDS).p <= 0.05 for _ in range(400)]
    assert np.mean(found) == pytest.approx(0.8, abs=0.07)


def test_no_number_of_problems_settles_no_effect():
    assert stats.problems_to_settle([0.25, -0.25], BOUNDS, 0.05) is None


def test_the_planner_s_fast_form_gives_the_same_p():
    random = np.random.default_rng(0)
    samples = [differences(random, problems, 0.12) for problems in [12, 60] * 20]
    sums = power.Sums(*np.stack([power.Sums.running(values)[:, -1] for values in samples], axis=1))
    fast, real = power.mean(sums, BOUNDS, 0.02), [stats.mean_test(values, BOUNDS, 0.02).p for values in samples]
    assert fast[1::2] == pytest.approx(real[1::2])
    assert fast[::2] == pytest.approx(real[::2], abs=0.1)


@pytest.mark.parametrize("null", [0.5, 0.9])
def test_narrow_values_allow_for_as_many_missed_ones_as_jeffreys_interval(null):
    """A share of values at zero, none of them seen, would bring the mean down to the null."""
    values = null + np.linspace(0.002, 0.008, 1000)
    share = 1 - null / values.mean()
    assert stats.mean_test(values, (0, 1), null).p == pytest.approx(2 * beta.sf(share, 0.5, 1000.5), rel=0.1)

"""Tests, intervals and power on plain arrays. Imports nothing else of ours."""

from freshsolve.stats.intervals import Interval, difference_interval, mean_interval
from freshsolve.stats.looks import Followed, Looks, Standing, should_stop
from freshsolve.stats.means import MeanTest, mean_test, problems_to_settle
from freshsolve.stats.significance import (
    Test,
    bounded_mean_test,
    equivalence_test,
    holm,
    homogeneity_test,
    permutation_test,
    problems_needed,
    sign_test,
    welch_p,
)
from freshsolve.stats.voting import no_vote_curve, pass_curve, vote_curve

__all__ = [
    "Followed",
    "Interval",
    "Looks",
    "MeanTest",
    "Standing",
    "Test",
    "bounded_mean_test",
    "difference_interval",
    "equivalence_test",
    "holm",
    "homogeneity_test",
    "mean_interval",
    "mean_test",
    "no_vote_curve",
    "pass_curve",
    "permutation_test",
    "problems_needed",
    "problems_to_settle",
    "should_stop",
    "sign_test",
    "vote_curve",
    "welch_p",
]

"""Whether a study with looks has seen enough, and where it stopped."""

from contextlib import suppress
from typing import cast

import numpy as np

from freshsolve import stats
from freshsolve.analysis import wording
from freshsolve.analysis.declared import corrections_of
from freshsolve.analysis.estimates import Estimator
from freshsolve.analysis.grid import Grid, MissingEvidence
from freshsolve.analysis.inference import MeanTestName, WithLooks
from freshsolve.artifacts import RunEvidence
from freshsolve.generation.history import went_further


def standings(evidence: RunEvidence) -> dict[str, stats.Standing]:
    """Of each claim, at the latest look."""
    spec, now = evidence.spec, evidence.summary()
    looks = WithLooks(evidence.schedule, spec.looks, evidence.tables)
    estimator, no_values = Estimator(spec, Grid(evidence.tables)), looks.by_look(np.zeros(0), slice(0))
    found: dict[str, stats.Standing] = {}
    for name, family in spec.families.items():
        corrections = corrections_of(evidence, name, now)
        followed = {f"withdrawn {n}": stats.Followed(no_values, directed=False) for n in range(corrections.withdrawn)}
        for claim_id, claim in family.claims.items():
            test = cast(MeanTestName, spec.test_of(claim, family.test))
            own = stats.Followed(no_values, test, claim.expect != "open", null=claim.threshold)
            with suppress(MissingEvidence):
                if compared := estimator.compared(claim):
                    (contrast,) = compared.contrasts  # loading refuses looks with max(...)
                    own = own._replace(values=looks.by_look(contrast.values, contrast.problems), bounds=compared.bounds)
            followed[claim_id] = own._replace(tries=corrections.tries[claim_id])
        found |= looks.looks.standings(followed, family.alpha)
    return found


def has_seen_enough(evidence: RunEvidence) -> bool:
    """Never short of where an earlier run got: what that one saw must not be unseen."""
    if went_further(evidence.summary(), evidence.history):
        return False
    return stats.should_stop(standings(evidence).values())


def stopping_note(evidence: RunEvidence) -> str:
    schedule = evidence.schedule
    looks, problems = len(schedule.sizes), len(schedule.problems)
    allowed = "Its p-values and intervals allow for the looks."
    if schedule.reached == problems:
        return f"The study ran to the last of its {looks} looks, with all {problems:,} problems. {allowed}"
    look = len(schedule.sizes_so_far)
    where = f"The study stopped at look {look} of {looks}, after {schedule.reached:,} of {problems:,} problems"
    found = standings(evidence)
    if not stats.should_stop(found.values()):
        return f"{where}. As its claims and grades now stand it would go on, which `freshsolve run` does. {allowed}"
    hopeless = [name for name, standing in found.items() if standing.directed and not standing.decided_at]
    why = "each claim with an expected sign was decided"
    if hopeless:
        why += f" or was unlikely to be, even with them all ({wording.listed(hopeless)})"
    return f"{where}, since {why}. {allowed} An effect that stops a study tends to look a little too large."

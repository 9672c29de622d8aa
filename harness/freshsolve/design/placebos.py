"""Other problems' samples, lent to stand in for a set's own candidates."""

from collections.abc import Sequence

from freshsolve.data.records import Problem
from freshsolve.design import views
from freshsolve.design.asking import Asker
from freshsolve.design.candidates import Candidate
from freshsolve.design.pools import Pools
from freshsolve.design.runs import ProblemRun
from freshsolve.design.seeds import draw, identity_of
from freshsolve.errors import InputError
from freshsolve.spec import Spec

_LENDERS = 4  # problems that lend their samples at a time


class Placebos:
    """Lenders are neighbours on a ring of hashes, so a new problem changes only a few placebos."""

    def __init__(self, spec: Spec, problems: Sequence[Problem], pools: Pools) -> None:
        self._spec, self._pools = spec, pools
        self._ring = sorted(problems, key=lambda problem: draw(*identity_of(spec, problem, "ring")))
        self._places = {problem: place for place, problem in enumerate(self._ring)}

    async def lend(self, run: ProblemRun, asker: Asker) -> None:
        """Gives each set its placebo, or none while a lender's pool is incomplete.

        A lender whose pool was refused is skipped. One that was refused only in an arm still lends, so that no
        placebo depends on which problem's arms ran first.
        """
        ring, place = self._ring, self._places[run.problem]
        lent: list[Candidate] = []
        for start in range(1, len(ring), _LENDERS):
            lenders = [ring[(place + step) % len(ring)] for step in range(start, min(start + _LENDERS, len(ring)))]
            pools = await asker.together(self._pools.candidates(lender, asker) for lender in lenders)
            for lender, pool in zip(lenders, pools, strict=True):
                if pool is None and not asker.refusal(lender):
                    return
                lent += pool or []
            placebos = [views.placebo(chosen.candidates, lent, run.problem.answer) for chosen in run.sets]
            if all(len(placebo) == chosen.k for chosen, placebo in zip(run.sets, placebos, strict=True)):
                for chosen, placebo in zip(run.sets, placebos, strict=True):
                    chosen.placebo = placebo
                return
        raise InputError(f"{self._spec.place('arms')}: a placebo needs other problems' samples. Add problems.")

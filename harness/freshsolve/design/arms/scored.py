"""Arms that go by a score of each sample, such as a reward model's."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Literal

import numpy as np

from freshsolve.design.arms.base import Arm, Task
from freshsolve.design.candidates import Candidate, GradedAnswer
from freshsolve.design.runs import ArmRun
from freshsolve.errors import InputError
from freshsolve.spec import Scoring, Spec

TIE = 1e-12  # weights whose logarithms are so close differ only by rounding


class BestOf(Arm):
    """The candidate with the highest score, of those that have an answer. A tie goes to the earliest."""

    keys = ("best_of",)

    best_of: str
    """One of pool.scores."""

    @property
    def score(self) -> str:
        return self.best_of

    async def run(self, task: Task) -> ArmRun:
        answered = [candidate for candidate in task.set.candidates if candidate.answer(task.spec.scoring)]
        return ArmRun(sorted(answered, key=lambda candidate: -candidate.shown.scores[self.best_of])[:1])


class WeightedVote(Arm):
    """The answer whose candidates weigh most in all. A tie goes to the earliest."""

    keys = ("weighted_by",)

    weighted_by: str
    """One of pool.scores."""
    weight: Literal["score", "exp", "sigmoid"] | None = None
    """How a score becomes a weight. By default `exp` for logprob, and otherwise the score itself."""

    @property
    def score(self) -> str:
        return self.weighted_by

    def counts_votes(self, spec: Spec) -> bool:
        return True

    def log_weight_of(self, score: float) -> float:
        """The weight itself would round to zero for a score such as a long output's summed log-probability."""
        match self.weight or ("exp" if self.weighted_by == "logprob" else "score"):
            case "exp":
                return score
            case "sigmoid":
                return min(score, 0) - math.log1p(math.exp(-abs(score)))
        if score < 0:
            raise InputError(
                f"The arm '{self.name}' meets a {self.weighted_by} of {score:g}. With a negative weight, each further "
                "vote for an answer would count against it. Give the arm weight: sigmoid or weight: exp."
            )
        return math.log(score) if score else -math.inf

    def _heaviest(self, voters: Sequence[Candidate], scoring: Scoring) -> GradedAnswer | None:
        answers = []
        totals: dict[Hashable, float] = defaultdict(lambda: -math.inf)
        for voter in voters:
            if (answer := voter.answer(scoring)) and answer.vote_key is not None:
                log_weight = self.log_weight_of(voter.shown.scores[self.weighted_by])
                totals[answer.vote_key] = np.logaddexp(totals[answer.vote_key], log_weight)
                answers.append(answer)
        return next((answer for answer in answers if totals[answer.vote_key] >= max(totals.values()) - TIE), None)

    async def run(self, task: Task) -> ArmRun:
        return ArmRun(task.set.candidates, choose=self._heaviest)

"""An arm that reads candidates and writes a solution. A single pass is the one-round case of several rounds."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field, model_validator

from freshsolve import bundled
from freshsolve.calls import Message
from freshsolve.data.records import Problem
from freshsolve.design.arms.base import GeneratingArm, Task, all_of
from freshsolve.design.asking import Shown
from freshsolve.design.candidates import Candidate, tally
from freshsolve.design.prompts import Prompts, Turn
from freshsolve.design.runs import ArmRun
from freshsolve.design.seeds import shuffled
from freshsolve.design.views import show
from freshsolve.spec import Scoring, Spec, View
from freshsolve.spec.base import Draws, Section


class Rounds(Section):
    """The defaults are single-pass aggregation. A set's candidates are the first population."""

    count: int = Field(1, ge=1, le=100)
    calls: Literal["one", "each"] = "one"
    """One call a round, or one for each member of the population."""
    reads: Draws | None = None
    """How many other members a call reads; by default all."""
    keep: bool = False
    """Add the new solutions to the population instead of replacing it."""
    when: Literal["always", "disagreement"] = "always"


_SINGLE_PASS = Rounds()


class Aggregate(GeneratingArm):
    names: ClassVar[tuple[str, ...]] = ("aggregate", "answer_only")

    view: View = "full"
    """What the template is shown of the candidates."""
    rounds: Rounds = Rounds()

    @model_validator(mode="before")
    @classmethod
    def _built_in_view(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return {"view": "answers", **settings} if settings.get("name") == "answer_only" else settings

    @property
    def shows(self) -> str:
        return self.view

    @property
    def needs_gold(self) -> bool:
        return self.shows in ("placebo", "substituted")

    @property
    def single_pass(self) -> bool:
        return self.rounds == _SINGLE_PASS

    def votes(self, spec: Spec) -> bool:
        return self.rounds.keep or self.rounds.when == "disagreement"

    def counts_votes(self, spec: Spec) -> bool:
        return self.votes(spec) or self.rounds.calls == "each"

    def most_calls(self, spec: Spec, k: int) -> int:
        return self.rounds.count * (k if self.rounds.calls == "each" else 1)

    def most_rounds(self, spec: Spec) -> int:
        return self.rounds.count

    def most_read(self, k: int) -> int:
        added = self.rounds.count - 1 if self.rounds.keep else 0
        own = self.rounds.calls == "each"  # a template may show it beside the others
        return self.rounds.reads + own if self.rounds.reads else k + added

    def conflicts(self, spec: Spec) -> Iterator[str]:
        yield from super().conflicts(spec)
        rounds = self.rounds
        if self.single_pass:
            return
        if self.shows not in ("full", "answers"):
            yield "'rounds' goes with the views full and answers. A control gets its rounds from 'control_for'."
        if rounds.calls == "each" and rounds.keep:
            yield "'calls: each' with 'keep' would double the population every round. Remove one."
        others = min(spec.sets.sizes) - (rounds.calls == "each")
        if (rounds.reads or 1) > others:
            yield f"a call can read at most {others} other members. Lower 'reads' or raise sets.k."

    def template(self, spec: Spec) -> Path:
        return self.prompt or bundled.prompt("answer_only" if self.shows == "answers" else "aggregate")

    def example_messages(
        self, spec: Spec, prompts: Prompts, problem: Problem, candidate: Shown, k: int
    ) -> tuple[Message, ...]:
        own = candidate if self.rounds.calls == "each" else None
        return prompts.messages(self.template(spec), problem, [candidate] * self.most_read(k), Turn(1, own))

    async def run(self, task: Task) -> ArmRun | None:
        if self.shows == "placebo" and not task.set.placebo:
            return None
        population = task.set.candidates
        outputs: list[Candidate] = []
        rounds: list[ArmRun] = []
        for round_number in range(1, self.rounds.count + 1):
            if self._stops(task, population, len(outputs)):
                break
            if (new := await self._round(task, population, round_number, len(outputs))) is None:
                return None
            outputs = outputs + new
            population = new + population if self.rounds.keep else new  # newest first, so that it wins a tie
            rounds.append(ArmRun(population, outputs))
        return ArmRun(population, outputs, rounds=rounds)

    async def _round(
        self, task: Task, population: Sequence[Candidate], round_number: int, calls_made: int
    ) -> list[Candidate] | None:
        async def rewrite(member: int | None, number: int) -> Candidate | None:
            own = None if member is None else show(self.shows, task.set, [population[member]], task.spec.rule)[0]
            read = self._read_by(member, population, task, number)
            return await self.call(task, number, read, Turn(round_number, own))

        if self.rounds.calls == "one":
            output = await rewrite(None, calls_made)
            return [output] if output else None
        return await all_of(task.asker, (rewrite(member, calls_made + member) for member in range(len(population))))

    def _read_by(self, member: int | None, population: Sequence[Candidate], task: Task, number: int) -> list[Candidate]:
        others = [index for index in range(len(population)) if index != member]
        if self.rounds.reads:
            others = shuffled(others, *self.identity(task), number)[: self.rounds.reads]
        return [population[index] for index in others]

    def _stops(self, task: Task, population: Sequence[Candidate], calls_made: int) -> bool:
        if self.rounds.when == "always":
            return False
        if self.name in task.set.recorded_calls:  # the run's grader decided it
            return calls_made >= len(task.set.recorded_calls[self.name])
        return _settled(population, task.spec.scoring, started=calls_made > 0)


def _settled(population: Sequence[Candidate], scoring: Scoring, started: bool) -> bool:
    """At first only unanimity is. Later, a newest solution whose answer leads outright."""
    newest = population[0].answer(scoring)
    if newest is None or newest.vote_key is None:
        return False
    votes = tally(member.answer(scoring) for member in population)
    own = votes.pop(newest.vote_key)
    return own > max(votes.values(), default=0) if started else own == len(population)

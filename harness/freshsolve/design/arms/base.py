"""What every kind of arm does, and what it is given to do it with."""

from abc import abstractmethod
from collections.abc import Awaitable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from freshsolve.answers import without_thinking
from freshsolve.calls import Message, Request
from freshsolve.data.records import Problem
from freshsolve.design.asking import Asker, Reply, Shown
from freshsolve.design.candidates import Candidate
from freshsolve.design.prompts import FIRST_TURN, Prompts, Turn
from freshsolve.design.reading import Reader
from freshsolve.design.runs import ArmRun, SetRun
from freshsolve.design.seeds import Identity, identity_of, seed
from freshsolve.design.views import GRADED_VIEWS, show
from freshsolve.spec import ArmSettings, Spec
from freshsolve.spec.base import Name


@dataclass(frozen=True, slots=True)
class Task:
    """One set of one problem, and the means to ask for replies and to grade them."""

    spec: Spec
    problem: Problem
    set: SetRun
    prompts: Prompts
    reader: Reader
    asker: Asker


class Arm(ArmSettings):
    @abstractmethod
    async def run(self, task: Task) -> ArmRun | None:
        """None if a reply is missing."""


class GeneratingArm(Arm):
    """An arm that calls the model."""

    generates = True

    prompt: Path | None = None
    """A Jinja template. It gets `problem` and `candidates`, never gold."""
    model: Name | None = None
    """A name from `models`; by default the spec's model."""
    hide_thinking: bool = False
    """Show each candidate without its thinking."""

    @abstractmethod
    def template(self, spec: Spec) -> Path: ...

    def own_model(self, spec: Spec) -> str | None:
        return self.model

    def conflicts(self, spec: Spec) -> Iterator[str]:
        is_cut_in_thinking = spec.pool.word_limit or (spec.pool.cut and not spec.answers.after_think)
        if self.hide_thinking and is_cut_in_thinking:
            yield (
                "a candidate that is cut within its thinking would be shown as nothing. Remove pool.word_limit, "
                "and with pool.cut set answers.after_think."
            )

    def identity(self, task: Task) -> Identity:
        """All of the arm's randomness on this set comes from it."""
        return identity_of(task.spec, task.problem, self.name, task.set.k, task.set.stratum, task.set.index)

    def messages(self, task: Task, read: Sequence[Candidate], turn: Turn = FIRST_TURN) -> tuple[Message, ...]:
        shown = show(self.shows, task.set, read, task.spec.rule)
        if self.hide_thinking:
            shown = [_without_thinking(candidate) for candidate in shown]
            turn = turn._replace(own=turn.own and _without_thinking(turn.own))
        return task.prompts.messages(self.template(task.spec), task.problem, shown, turn)

    def example_messages(
        self, spec: Spec, prompts: Prompts, problem: Problem, candidate: Shown, k: int
    ) -> tuple[Message, ...]:
        """Its longest prompt, with one stand-in for every candidate."""
        return prompts.messages(self.template(spec), problem, [candidate] * self.most_read(k))

    async def call(
        self, task: Task, number: int, read: Sequence[Candidate], turn: Turn = FIRST_TURN
    ) -> Candidate | None:
        """Makes the arm's call of this number on the set, showing it these candidates."""
        model = task.spec.model_name(self)
        sampling = task.spec.named_model(model).sampling
        request = Request(self.messages(task, read, turn), sampling, seed(self.identity(task), number), model=model)
        recorded = task.set.recorded_calls.get(self.name, ())
        # A record holds the answers that were read in the pool, but not all else that a grader puts in a prompt.
        grader_shapes_it = self.shows in GRADED_VIEWS or self.hide_thinking or turn.round > 1
        made = recorded[number] if grader_shapes_it and number < len(recorded) else None
        reply = await task.asker.generate(task.problem, self.name, request, made)
        return reply and await self.read_reply(task, reply)

    def of_one_output(self, task: Task, output: Candidate) -> ArmRun:
        """What the arm would come to if this were its only call."""
        return ArmRun([output], [output])

    async def read_reply(self, task: Task, reply: Reply) -> Candidate | None:
        return await task.reader.output(task.problem, reply, task.asker)


def _without_thinking(shown: Shown) -> Shown:
    return replace(shown, text=without_thinking(shown.text).strip())


def stand_in(spec: Spec, text: str, answer: str) -> Shown:
    """A candidate with which to try a template."""
    return Shown(text, answer, dict.fromkeys(spec.pool.scores, 0.5))


async def all_of(asker: Asker, calls: Iterable[Awaitable[Candidate | None]]) -> list[Candidate] | None:
    """Makes the calls together. None if any is missing."""
    outputs = await asker.together(calls)
    present = [output for output in outputs if output is not None]
    return present if len(present) == len(outputs) else None

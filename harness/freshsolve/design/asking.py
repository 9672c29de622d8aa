"""How the design gets its replies. One asker generates what is missing; another only looks it up."""

from collections.abc import Awaitable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeVar

from freshsolve.calls import Generation, Request
from freshsolve.data.records import Problem

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Shown:
    """All that a template or a function gets of a candidate. It does not say whether it is right."""

    text: str
    answer: str | None
    scores: Mapping[str, float] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.text


class Reply(NamedTuple):
    key: str  # in the store; empty for an imported sample
    generation: Generation


class Selection(NamedTuple):
    """What an arm's function returned: a candidate's position, or an answer of its own, or neither."""

    position: int | None = None
    answer: str | None = None


class GraderCall(NamedTuple):
    function: str
    answer: str | None
    text: str
    seconds: float
    workers: int


class Verdict(NamedTuple):
    """What a grader's function returned."""

    correct: bool
    vote_key: str | None = None


class Refusal(NamedTuple):
    """A request that the server will never take, as with a content filter."""

    role: str
    reason: str


class Asker(Protocol):
    """None means missing. Whatever depends on it is then missing too, never wrong."""

    async def generate(self, problem: Problem, role: str, request: Request, made: str | None = None) -> Reply | None:
        """`made` is the key of what a recorded run asked here, if today's grader could word the request otherwise."""

    async def together(self, work: Iterable[Awaitable[T]]) -> list[T]:
        """Does work that asks it for replies, side by side if those take time. Give it a generator, not a list."""

    def refusal(self, problem: Problem) -> Refusal | None:
        """Of a request that it was asked for. Such a problem is left out of every arm, and nothing of it is missing."""

    async def select(self, problem: Problem, role: str, function: str, shown: Sequence[Shown]) -> Selection | None: ...

    async def judge(self, problem: Problem, call: GraderCall) -> Verdict | None: ...

"""The few facts of each reply that tell a sound run from a broken one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from freshsolve.calls import Generation, Request
from freshsolve.data.records import Problem
from freshsolve.design import Candidate, ProblemRun
from freshsolve.design.candidates import WHOLE_OUTPUT
from freshsolve.design.pools import is_greedy
from freshsolve.generation.keys import Keyed
from freshsolve.spec import Scoring

FEWEST_PROBLEMS, FEWEST_OUTPUTS = 5, 48  # before a share stops a live run
NEW_SAMPLES = "Then change the seed, or give a server's model.revision any new text, so that these are not reused"

_LONGEST_TOKEN = 5  # characters, on average over a text
_EXAMPLE_LENGTH = 80
_COMPARED = 2000  # characters, at each end of a text


class Finding(NamedTuple):
    check: str
    status: Literal["pass", "fail", "skip"]
    message: str
    roles: tuple[str, ...] = ()  # whose outputs cannot be trusted
    unsound: tuple[str, ...] = ()  # keys that must never be used again


def more_tokens_than(count: int, texts: Sequence[str]) -> bool:
    """Whether the texts plainly have more. No tokenizer makes tokens both longer than words and that long."""
    if count >= 0.9 * sum(map(len, texts)) / _LONGEST_TOKEN:
        return False
    return count < 0.9 * sum(len(text.split()) for text in texts)


@dataclass(slots=True)
class Output:
    key: str  # empty if it was imported
    role: str
    problem: tuple[str, str]
    prompt: object  # the same for the samples of one prompt
    text_hash: int
    length: int
    cut_off: bool | None
    undercounted: bool | None  # its text has more tokens than were reported
    model: str = ""
    served_by: str | None = None
    greedy: bool = False
    prompt_length: int = 0
    input_tokens: int | None = None
    prompt_cut: bool = False  # the server counted fewer tokens than the prompt can have
    overlong: bool = False
    echo: bool = False
    retried: bool = False
    intact: bool | None = None
    answered: bool | None = None  # known once it is graded
    correct: bool = False
    judged_whole: bool = False  # by a label or a function, with no answer marked in it
    ending: str = ""  # of an output with no answer


def _text_hash(text: str) -> int:
    """Texts of one length that begin and end alike for so long are copies, and hashing the rest is slow."""
    return hash((len(text), text[:_COMPARED], text[-_COMPARED:]))


def _output(key: str, role: str, problem: Problem, prompt: object, made: Generation) -> Output:
    undercounted = None if made.output_tokens is None else more_tokens_than(made.output_tokens, [made.text])
    ids = (problem.benchmark, problem.id)
    return Output(key, role, ids, prompt, _text_hash(made.text), len(made.text), made.cut_off, undercounted)


def observe(problem: Problem, role: str, request: Request, keyed: Keyed, made: Generation) -> Output:
    contents = [message["content"] for message in request.messages]
    output = _output(keyed.key, role, problem, (request.model, keyed.prompt), made)
    output.model, output.served_by, output.retried = request.model, made.served_by, made.broken_attempts > 0
    output.greedy = is_greedy(request.sampling)
    output.prompt_length, output.input_tokens = sum(map(len, contents)), made.input_tokens or None
    output.prompt_cut = bool(made.input_tokens and more_tokens_than(made.input_tokens, contents))
    allowance = request.sampling.max_tokens
    output.overlong = (made.output_tokens or 0) > allowance or more_tokens_than(allowance, [made.text])
    output.echo = bool(contents[-1]) and contents[-1] in made.text
    return output


class ReplyLog:
    def __init__(self, scoring: Scoring) -> None:
        self._scoring = scoring
        self.outputs: dict[object, Output] = {}

    def add(self, output: Output) -> None:
        self.outputs.setdefault(output.key, output)

    def add_pool(self, run: ProblemRun) -> None:
        """Once it is graded. Imported samples enter only here."""
        for position, candidate in enumerate(run.candidates):
            key, made = candidate.reply
            entry = key or (run.problem.benchmark, run.problem.id, position)
            if not key:
                self.outputs[entry] = _output("", "pool", run.problem, (run.problem.benchmark, run.problem.id), made)
            self._graded(self.outputs[entry], candidate)

    def add_arms(self, run: ProblemRun) -> None:
        for chosen in run.sets:
            for result in filter(None, chosen.arms.values()):
                for candidate in result.outputs:
                    if output := self.outputs.get(candidate.reply.key):
                        self._graded(output, candidate)

    def _graded(self, output: Output, candidate: Candidate) -> None:
        answer = candidate.first
        output.answered = answer is not None and (answer.text != WHOLE_OUTPUT or answer.vote_key is not None)
        output.correct = candidate.is_correct(self._scoring)
        output.judged_whole = answer is not None and not output.answered
        output.cut_off = candidate.capped
        if not output.answered:
            output.ending = candidate.reply.generation.text.strip()[-_EXAMPLE_LENGTH:]

    def by_role(self) -> dict[str, list[Output]]:
        """The graded ones, the pool's first."""
        roles: dict[str, list[Output]] = {}
        for output in self.outputs.values():
            if output.answered is not None:
                roles.setdefault(output.role, []).append(output)
        return {role: roles[role] for role in sorted(roles, key=lambda role: (role != "pool", role))}


def enough_to_stop(outputs: Sequence[Output]) -> bool:
    return len(outputs) >= FEWEST_OUTPUTS and len({output.problem for output in outputs}) >= FEWEST_PROBLEMS


def roles_of(outputs: Iterable[Output]) -> tuple[str, ...]:
    return tuple(sorted({output.role for output in outputs}))

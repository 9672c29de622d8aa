"""Templates to chat messages."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from traceback import extract_tb
from typing import Any, NamedTuple

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, Undefined

from freshsolve import bundled
from freshsolve.calls import Message
from freshsolve.data.records import Problem
from freshsolve.design.asking import Shown
from freshsolve.design.sandbox import SANDBOX, TRUSTED, TooMuchWork, render_within_bounds
from freshsolve.errors import InputError
from freshsolve.spec import Spec

_INSTRUCTIONS = {
    "boxed": r"put your final answer within \boxed{}",
    "tags": "put your final answer between <answer> and </answer>",
    "line": "end with a line that starts with the word Answer and a colon",
    "choice": "end with a line that has the word Answer, a colon and the letter of your choice",
}


class Turn(NamedTuple):
    """Where a call stands in an arm of several rounds."""

    round: int = 1
    own: Shown | None = None  # the solution of the member that is being rewritten


FIRST_TURN = Turn()


def _instruction(spec: Spec) -> str | Undefined:
    if instruction := spec.answers.instruction or _INSTRUCTIONS.get(spec.rule.stop.pattern):
        return instruction
    return StrictUndefined("a regex does not say how to mark an answer. Say it in words, with answers.instruction")


def solving_template(spec: Spec) -> Path:
    return spec.prompt or bundled.prompt("solve")


class Prompts:
    def __init__(self, spec: Spec) -> None:
        self._instruction = _instruction(spec)
        self._columns = spec.template_columns
        self._templates: dict[Path, Template] = {}
        self._earlier_turns: list[Message] = []
        if spec.system:
            self._earlier_turns.append({"role": "system", "content": spec.system})
        for example in spec.examples:
            self._earlier_turns.append(
                {"role": "user", "content": self._render(solving_template(spec), example.problem, example.columns, ())}
            )
            self._earlier_turns.append({"role": "assistant", "content": example.solution})

    def messages(
        self, template: Path, problem: Problem, candidates: Sequence[Shown], turn: Turn = FIRST_TURN
    ) -> tuple[Message, ...]:
        row = problem.row if self._columns else {}
        columns = {name: row.get(name) for name in self._columns}
        return (
            *self._earlier_turns,
            {"role": "user", "content": self._render(template, problem.text, columns, candidates, turn)},
        )

    def _render(
        self, path: Path, problem: str, columns: Mapping[str, Any], candidates: Sequence[Shown], turn: Turn = FIRST_TURN
    ) -> str:
        try:
            if path not in self._templates:
                environment = TRUSTED if path.parent == bundled.PROMPTS else SANDBOX
                self._templates[path] = environment.from_string(path.read_text("utf-8-sig"))
            template = self._templates[path]
            values = {
                "problem": problem,
                "columns": columns,
                "candidates": candidates,
                "instruction": self._instruction,
                **turn._asdict(),
            }
            return (
                render_within_bounds(template, values) if template.environment is SANDBOX else template.render(values)
            )
        except TooMuchWork as error:
            raise InputError(f"{path}: {error}. Look for a loop or a repetition that is too large.") from None
        except (OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", "The text is not UTF-8")
            raise InputError(f"{path}: {reason}. A prompt is a UTF-8 file, named relative to the spec.") from None
        except TemplateSyntaxError as error:
            raise InputError(
                f"{path}:{error.lineno}: {error.message} Put LaTeX with '{{{{' or '{{#' between "
                "{% raw %} and {% endraw %}."
            ) from None
        except Exception as error:  # a template is a program, and can fail like one
            lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == "<template>"]
            raise InputError(
                f"{path}:{lines[-1] if lines else 1}: {error}. A template gets 'problem', 'instruction', "
                "'columns' (those in the spec's template_columns) and "
                "'candidates', each with 'text', 'answer' (which can be none) and 'scores', "
                "and in an arm of rounds 'round' and 'own'. It never gets gold."
            ) from None

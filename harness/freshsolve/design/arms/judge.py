"""A judge: the model reads the candidates and picks one, as in GenSelect."""

import re
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import field_validator

from freshsolve import bundled
from freshsolve.answers import Rule, compile_regex, find_all, without_thinking
from freshsolve.design.arms.base import GeneratingArm, Task
from freshsolve.design.asking import Reply, Shown
from freshsolve.design.candidates import Candidate, GradedAnswer
from freshsolve.design.runs import ArmRun
from freshsolve.spec import Spec

_JUDGMENT = r"(?i)judge?ment\W{0,8}(?:attempt\W{0,3})?(\d+)"
_MINUS = re.compile(r"(?<![\w-])[-−]")  # and not the hyphen of "Attempt-2"


class Judge(GeneratingArm):
    keys = ("picks",)
    names = ("select",)

    view: Literal["full", "answers", "masked"] = "full"
    picks: str = _JUDGMENT
    """A regex. Its last match in the reply is a candidate's number, from 1."""

    @classmethod
    def recognises(cls, settings: Mapping[str, Any]) -> bool:
        """An arm named `select` with a prompt of its own is a judge only if it says how to read the pick."""
        return "picks" in settings or (super().recognises(settings) and "prompt" not in settings)

    @field_validator("picks")
    @classmethod
    def _has_one_group(cls, picks: str) -> str:
        compile_regex(picks)
        return picks

    @property
    def shows(self) -> str:
        return self.view

    def votes(self, spec: Spec) -> bool:
        return True

    def conflicts(self, spec: Spec) -> Iterator[str]:
        yield from super().conflicts(spec)
        if self.prompt is None and not any(find_all("Judgment: 1", Rule("regex", regex=self.picks))):
            yield "the built-in prompt asks for 'Judgment: N', which this regex does not read. Give a 'prompt' too."

    def template(self, spec: Spec) -> Path:
        return self.prompt or bundled.prompt("select")

    async def read_reply(self, task: Task, reply: Reply) -> Candidate:
        """A pick in thinking, in an unfinished reply, or of no candidate is no answer."""
        made = reply.generation
        text = "" if made.cut_off else without_thinking(made.text)
        shift, pick = len(made.text) - len(text), None
        for found in deque(find_all(text, Rule("regex", regex=self.picks)), maxlen=1):
            is_negative = _MINUS.search(text, max(0, found.text_start - 1), found.text_start)
            if (
                not is_negative
                and found.text.isdecimal()
                and len(found.text) < 6
                and 1 <= int(found.text) <= task.set.k
            ):
                correct = task.set.candidates[int(found.text) - 1].is_correct(task.spec.scoring)
                pick = GradedAnswer(found.text, int(found.text), correct, (found.start + shift, found.end + shift))
        return Candidate(reply, Shown(made.text, pick.text if pick else None), pick, pick, made.cut_off)

    def of_one_output(self, task: Task, output: Candidate) -> ArmRun:
        picked = task.set.candidates[int(output.final.text) - 1] if output.final else output
        return ArmRun([picked], [output])

    async def run(self, task: Task) -> ArmRun | None:
        output = await self.call(task, 0, task.set.candidates)
        return self.of_one_output(task, output) if output else None

"""The control: the model solves the problem again, and sees no candidate."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from freshsolve.design.arms.base import GeneratingArm, Task, all_of
from freshsolve.design.prompts import solving_template
from freshsolve.design.runs import ArmRun
from freshsolve.design.seeds import Identity, identity_of
from freshsolve.errors import suggest
from freshsolve.spec import ArmSettings, Spec
from freshsolve.spec.base import Name


class FreshSolve(GeneratingArm):
    keys = ("control_for",)
    names = ("no_candidate",)

    view: Literal["none"] = "none"
    control_for: Name | None = None
    """Makes as many calls as that arm, each a fresh solve."""

    @classmethod
    def recognises(cls, settings: Mapping[str, Any]) -> bool:
        return super().recognises(settings) or settings.get("view") == "none"

    @property
    def is_control(self) -> bool:
        return True

    @property
    def controls_for(self) -> str | None:
        return self.control_for

    @property
    def shows(self) -> str:
        return self.view

    def _method(self, spec: Spec) -> ArmSettings | None:
        return next((arm for arm in spec.arms if arm.name == self.control_for and not arm.is_control), None)

    def from_pool(self, spec: Spec) -> bool:
        return spec.sets.fresh_from_pool and self.name in self.names and not self.control_for

    def votes(self, spec: Spec) -> bool:
        method = self._method(spec)
        return method is not None and method.votes(spec) and method.counts_votes(spec)

    def counts_votes(self, spec: Spec) -> bool:
        return self.votes(spec) or self.most_calls(spec, max(spec.sets.sizes)) > 1

    def needs_candidates(self, spec: Spec) -> bool:
        return self.votes(spec)

    def most_calls(self, spec: Spec, k: int) -> int:
        method = self._method(spec)
        return method.most_calls(spec, k) if method else 1

    def most_rounds(self, spec: Spec) -> int:
        method = self._method(spec)
        return method.most_rounds(spec) if method else 1

    def own_model(self, spec: Spec) -> str | None:
        """A larger aggregator must beat its own fresh solve."""
        method = self._method(spec)
        return method.own_model(spec) if method else self.model

    def most_read(self, k: int) -> int:
        return 0

    def conflicts(self, spec: Spec) -> Iterator[str]:
        is_the_control = self.control_for or self.name in self.names
        if is_the_control and self.has_own_prompt(spec):
            yield (
                "a control is asked exactly as the pool is, or a contrast with it measures the prompt. Remove its "
                "'prompt', and set the spec's own. A baseline with another prompt takes a new name and view: none."
            )
        method = self._method(spec)
        if method and self.model and self.model != spec.model_name(method):
            yield f"a control runs on the model of '{method.name}'. Remove its 'model'."
        methods = [arm.name for arm in spec.arms if arm.generates and not arm.is_control]
        if self.control_for and self.control_for not in methods:
            yield f"'{self.control_for}' is no arm that reads candidates. {suggest(self.control_for, methods)}"

    def has_own_prompt(self, spec: Spec) -> bool:
        return self.template(spec).resolve() != solving_template(spec).resolve()

    def template(self, spec: Spec) -> Path:
        return self.prompt or solving_template(spec)

    def identity(self, task: Task) -> Identity:
        if task.spec.sets.share_fresh or self.from_pool(task.spec):
            return identity_of(task.spec, task.problem, self.name, "shared", task.set.index)
        return super().identity(task)

    async def run(self, task: Task) -> ArmRun | None:
        """Its solves all vote, together with the candidates that its method lets vote."""
        if not self.control_for:
            output = await self.call(task, 0, ())
            return ArmRun([output], [output]) if output else None
        if (method := task.set.arms[self.control_for]) is None:
            return None
        calls = (self.call(task, number, ()) for number in range(len(method.outputs)))
        if (outputs := await all_of(task.asker, calls)) is None:
            return None
        kept = task.set.candidates if method.keeps(task.set.candidates) else []

        def with_calls(count: int) -> ArmRun:
            return ArmRun([*outputs[:count], *kept], outputs[:count])

        return with_calls(len(outputs))._replace(rounds=[with_calls(len(stage.outputs)) for stage in method.rounds])

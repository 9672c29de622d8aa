"""Whether a spec is still that of its run."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from freshsolve.data.records import Problem
from freshsolve.design import Experiment
from freshsolve.engines.recognition import engine_kind, model_change
from freshsolve.errors import InputError
from freshsolve.generation.keys import text_digest
from freshsolve.generation.manifest import Manifest
from freshsolve.spec import Spec, Study

# Files may move. What they hold is compared where it is used.
_PATHS = {"file", "prompt", "function"}


def differences(section: BaseModel, then: Mapping[str, Any]) -> list[str]:
    """The settings that differ from the recorded ones. One that the record lacks was then at its default."""
    now = section.model_dump(mode="json", exclude=_PATHS)
    chosen = section.model_dump(mode="json", exclude=_PATHS, exclude_defaults=True)
    different = []
    for name, value in now.items():
        inner = getattr(section, name)
        if isinstance(inner, BaseModel) and isinstance(then.get(name), dict):
            different += [f"{name}.{setting}" for setting in differences(inner, then[name])]
        elif then[name] != value if name in then else name in chosen:
            different.append(name)
    return different


def changed(study: Study, source: Path, what: str) -> InputError:
    return InputError(
        f"{study.path} now asks for something other than the run in {source / study.name}: {what}. "
        f"Run `freshsolve run {study.path}` to make that the study's run, or undo the change."
    )


def spec_changes(spec: Spec, manifest: Manifest) -> Iterator[str]:
    """Those that change the run's data. Claims, limits and arms that cost nothing may change freely."""
    then = manifest.spec
    for name, model in spec.used_models.items():
        if (ran := manifest.models.get(name)) is None:
            yield f"it used no model '{name or model.name}'"
        elif change := model_change(model, ran.identity, ran.asked, ran.checkpoint):
            yield change
        elif ran.engine_as_written:
            now = engine_kind(spec.engine_as_written(name))
            if now not in (ran.engine_as_written, ran.identity.engine):
                yield f"model.engine was {ran.engine_as_written}"
    for key in ("seed", "scoring"):
        if getattr(spec, key) != then.get(key):
            yield f"{key} was {then.get(key)}"
    if spec.looks != then.get("looks", 1):
        yield f"looks was {then.get('looks', 1)}"
    if spec.benchmarks.keys() != then.get("benchmarks", {}).keys():
        yield f"its benchmarks were {', '.join(then.get('benchmarks', ())) or 'none'}"
    for name, benchmark in spec.benchmarks.items():
        if benchmark.hub and differences(benchmark, then.get("benchmarks", {}).get(name, {})):
            yield f"the benchmark '{name}' is another"
    for key in ("pool", "sets"):
        for setting in differences(getattr(spec, key), then.get(key) or {}):
            yield f"{key}.{setting} has changed"
    arms = {arm["name"]: arm for arm in then.get("arms", ())}
    for arm in spec.arms:
        if arm.generates and arm.name in arms:
            for setting in differences(arm, arms[arm.name]):
                yield f"{setting} of the arm '{arm.name}' has changed"


def problem_changes(problems: Sequence[Problem], manifest: Manifest) -> Iterator[str]:
    then = {(problem.benchmark, problem.id): problem for problem in manifest.problems}
    now = {(problem.benchmark, problem.id): problem for problem in problems}
    for ids, what in ((then.keys() - now.keys(), "gone"), (now.keys() - then.keys(), "new")):
        if ids:
            yield f"{len(ids):,} problems are {what}, such as '{'/'.join(min(ids))}'"
    for key, problem in now.items():
        if key in then and then[key].answer and (problem.text, problem.answer) != (then[key].text, then[key].answer):
            yield f"problem '{'/'.join(key)}' has another text or gold answer"
        elif key in then and problem.row and then[key].row and problem.row != then[key].row:
            yield f"problem '{'/'.join(key)}' has other values in its columns"


def template_digests(experiment: Experiment) -> dict[str, str]:
    """Some of an arm's prompts are taken from the run's record, and so could change unseen."""
    own = {arm.name: arm.prompt for arm in experiment.callers if arm and arm.prompt}
    return {name: text_digest(path.read_text("utf-8-sig")) for name, path in own.items()}


def template_changes(experiment: Experiment, manifest: Manifest) -> Iterator[str]:
    now = template_digests(experiment)
    for arm in experiment.callers:
        if arm and arm.name in manifest.templates and now.get(arm.name) != manifest.templates[arm.name]:
            yield f"the template of the arm '{arm.name}' has changed"

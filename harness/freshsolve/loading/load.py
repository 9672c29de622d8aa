"""Load a spec, or say where it is wrong and what would be right."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from freshsolve.design.arms import ARMS
from freshsolve.design.graders import GRADERS
from freshsolve.errors import InputError
from freshsolve.loading import document
from freshsolve.loading.consistency import conflicts
from freshsolve.loading.mistakes import mistakes
from freshsolve.loading.models import borrow_pool, chosen_models, replace_engines
from freshsolve.loading.places import Keys
from freshsolve.spec import OutcomesSpec, Spec, Study
from freshsolve.spec.study import Places, nearest_place

_MOST_SHOWN = 10


def load_each(name: str | Path, engine: str | None = None, limit: int | None = None) -> list[Study]:
    """The spec at a path, or the one that ships under a name: a study for each model that it lists.

    `engine` replaces every model's, and `limit` makes each a trial.
    """
    path = document.locate(name)
    data, places = document.read(path)
    borrow_pool(data, places, (path.resolve(),))
    replaced_engines = replace_engines(data, places, engine) if engine else {}
    names, studies = [""] if "outcomes" in data else chosen_models(data, places), []
    for model in names:
        try:
            study = _validated(data | {"model": data["models"][model]} if model else data)
        except ValidationError as error:
            found = [(keys, message) for keys, message in mistakes(error) if not (model and keys[0] == "model")]
            raise _refusal(found, path, places) from None
        study.read_from(path, places, replaced_engines).for_model(model, isinstance(data.get("model"), list))
        if found := conflicts(study):
            raise _refusal(found, path, places)
        if limit is not None and (limit < 1 or not isinstance(study, Spec)):
            raise InputError(f"{path}: --limit takes a number of problems from 1, and a study that has a pool.")
        studies.append(study.as_trial(limit))
    return studies


def load(name: str | Path, engine: str | None = None, limit: int | None = None) -> Study:
    first, *others = load_all([name], engine, limit)
    if others:
        raise InputError(
            f"{name} holds several studies, and one is needed here. Name one spec that has one model, or in Python "
            "use run_all or audit_all."
        )
    return first


def load_all(names: Sequence[str | Path], engine: str | None = None, limit: int | None = None) -> list[Study]:
    """Specs and folders of specs. A study's name is that of its folder, so no two may share one."""
    paths: dict[Path, Path] = {}
    for place in map(document.locate, names):
        for path in document.specs_in(place) if place.is_dir() else [place]:
            paths[path.resolve()] = path
    studies: dict[str, Study] = {}
    for path in paths.values():
        for study in load_each(path, engine, limit):
            if study.name in studies:
                raise InputError(f"{path} and {studies[study.name].path} would share one output folder. Rename one.")
            studies[study.name] = study
    return list(studies.values())


def _validated(data: dict[str, Any]) -> Study:
    if "outcomes" not in data:
        return Spec.model_validate(data, context={"arms": ARMS, "grader": GRADERS})
    # Such a spec may extend one that generates, for the sake of its claims.
    of_generation = Spec.model_fields.keys() - OutcomesSpec.model_fields.keys()
    return OutcomesSpec.model_validate({key: value for key, value in data.items() if key not in of_generation})


def _refusal(problems: list[tuple[Keys, str]], path: Path, places: Places) -> InputError:
    lines: dict[Keys, str] = {}
    for keys, message in problems:
        place = nearest_place(places, keys) or f"{path}:1"
        lines.setdefault(keys, f"{place}: {'.'.join(map(str, keys))}: {message}")
    return InputError("\n".join(list(lines.values())[:_MOST_SHOWN]))

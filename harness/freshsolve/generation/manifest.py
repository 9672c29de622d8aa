"""What a run asked for, so that it can be audited offline."""

import os
from dataclasses import dataclass, field, fields
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, Self

import orjson

from freshsolve import files
from freshsolve.data.records import Problem
from freshsolve.design.record import Record, RecordedProblem, RecordedSet
from freshsolve.engines.recognition import engine_kind
from freshsolve.errors import InputError
from freshsolve.generation import format_1
from freshsolve.generation.keys import digest
from freshsolve.identity import ModelIdentity, private
from freshsolve.paths import last_part
from freshsolve.spec import Model, Spec, Study

FORMAT = 2
FILE_NAME = "manifest.json"


def portable_model(model: Model) -> dict[str, Any]:
    """Without the server's address, or the path to a checkpoint."""
    return model.model_dump(mode="json") | {"engine": engine_kind(model.engine), "name": last_part(model.name)}


def asked_of(model: Model) -> dict[str, Any]:
    return portable_model(model) | {"name_digest": private(model.name)}


def portable(study: Study) -> dict[str, Any]:
    """The resolved spec as JSON, with paths relative to it."""

    def relative(path: object) -> str:
        return Path(os.path.relpath(str(path), study.path.parent)).as_posix()

    data: dict[str, Any] = orjson.loads(orjson.dumps(study.model_dump(), default=relative))
    if isinstance(study, Spec):
        for section in (data["grader"], *data["arms"]):
            if section.get("function"):
                section["function"] = relative(section["function"])
        data["model"] = study.model and portable_model(study.model)
        data["models"] = {name: portable_model(model) for name, model in study.used_models.items() if name}
    return data


class RunModel(NamedTuple):
    identity: ModelIdentity
    asked: dict[str, Any]  # its section of the spec
    checkpoint: str | None = None  # sizes and times of a local model's files: if they stand, so does its digest
    engine_as_written: str | None = None  # the kind that the spec named, before --engine


@dataclass
class Manifest:
    spec: dict[str, Any]
    models: dict[str, RunModel] = field(default_factory=dict)  # by the spec's names; "" where it has only `model`
    problems: list[Problem] = field(default_factory=list)
    imported: str | None = None  # the digest of the imported samples or outcomes
    complete: bool = False
    keys: list[str] = field(default_factory=list)
    engines: list[dict[str, Any]] = field(default_factory=list)  # versions and hardware of each start
    tables: dict[str, str] = field(default_factory=dict)  # digests of the files as written
    record: Record | None = None  # of a complete run
    reached: int | None = None  # the problems at the look where it stopped, if it has looks
    templates: dict[str, str] = field(default_factory=dict)  # digests of the arms' own
    freshsolve: str = field(default_factory=lambda: version("freshsolve"))

    @property
    def identities(self) -> dict[str, ModelIdentity]:
        return {name: model.identity for name, model in self.models.items()}

    @property
    def identity(self) -> dict[str, Any]:
        """The facts of the study's first model, if it calls any."""
        return next((model.identity.shown() for model in self.models.values()), {})

    @property
    def has_functions(self) -> bool:
        return any(section.get("function") for section in (self.spec.get("grader", {}), *self.spec.get("arms", ())))

    def write(self, folder: Path) -> None:
        data = {"format": FORMAT} | {part.name: getattr(self, part.name) for part in fields(self)}
        data["models"] = {name: m._asdict() | {"identity": m.identity.facts} for name, m in self.models.items()}
        if self.record is not None:  # a line for each problem
            data["record"] = [orjson.Fragment(orjson.dumps(entry, default=tuple)) for entry in self.record.items()]
        options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        files.write(folder / FILE_NAME, orjson.dumps(data, default=tuple, option=options))

    def set_aside(self, folder: Path) -> None:
        """Another run is taking this study's name. Without this, the earlier one could not be audited again."""
        made = [{name: identity.facts for name, identity in self.identities.items()}, self.keys]
        self.write(folder / "earlier" / digest(made)[:12])

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / FILE_NAME).is_file()

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        if not cls.exists(folder):
            return None
        path = folder / FILE_NAME
        try:
            data = orjson.loads(path.read_bytes())
            if (found := data.pop("format")) > FORMAT:
                raise InputError(f"{path} has format {found}, and this version reads {FORMAT}. Upgrade freshsolve.")
            if found == 1:
                data = format_1.migrated(data, folder)
            data["problems"] = [Problem.from_json(problem) for problem in data["problems"]]
            data["models"] = {name: _run_model(**model) for name, model in data["models"].items()}
            if data["record"] is not None:
                data["record"] = {tuple(ids): _recorded_problem(*problem) for ids, problem in data["record"]}
            return cls(**data)
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{path} is damaged. Delete it and run again: the store still has the generations."
            ) from None


def _run_model(identity: dict[str, Any], **rest: Any) -> RunModel:
    return RunModel(ModelIdentity(identity), **rest)


def _recorded_problem(answers: list[str | None], correct: list[bool], sets: list[list[Any]]) -> RecordedProblem:
    return RecordedProblem(answers, correct, [RecordedSet(*drawn) for drawn in sets])

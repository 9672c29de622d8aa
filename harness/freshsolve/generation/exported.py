"""An exported study carries its problems and imported samples, so that it needs none of its sources."""

from pathlib import Path
from typing import Any

import orjson

from freshsolve import files
from freshsolve.calls import Generation
from freshsolve.data.records import ImportedPool, Problem, SampleDetails
from freshsolve.errors import InputError
from freshsolve.spec import Spec, Study
from freshsolve.spec.base import Section

FILE_NAME = "exported-inputs.json"


def is_export(folder: Path) -> bool:
    return (folder / FILE_NAME).is_file()


def is_exported(study: Study) -> bool:
    return is_export(study.path.parent)


def _sources(study: Study) -> dict[str, Any]:
    """The sections that the exported inputs stand in for, wherever the folder lies."""
    if not isinstance(study, Spec):
        return {}
    sections: dict[str, Section] = {f"benchmarks.{name}": section for name, section in study.benchmarks.items()}
    if not study.pool.sampled:
        sections["pool"] = study.pool
    sources = {name: section.model_dump(mode="json", exclude_defaults=True) for name, section in sections.items()}
    for source in sources.values():
        if "file" in source:
            source["file"] = Path(source["file"]).name
    return sources


def write_inputs(study: Study, problems: list[Problem], pool: ImportedPool | None, notes: tuple[str, ...]) -> None:
    """`study` is the exported spec."""
    content: dict[str, object] = {"sources": _sources(study), "problems": problems, "notes": notes, "pool": None}
    if pool:
        samples = {"samples": [pool.samples[p] for p in problems], "details": [pool.details[p] for p in problems]}
        content["pool"] = pool._asdict() | samples | {"sampling": dict(pool.sampling)}
    files.write(study.path.with_name(FILE_NAME), orjson.dumps(content, default=tuple))


def read_exported(study: Study) -> tuple[list[Problem], ImportedPool | None, tuple[str, ...]]:
    path = study.path.with_name(FILE_NAME)
    try:
        content = orjson.loads(path.read_bytes())
        if "sources" in content and content["sources"] != _sources(study):
            raise InputError(
                f"{study.path} names other problems or samples than those in {path}, which every spec of an exported "
                "folder gets. Move the spec out of this folder, or undo the change."
            )
        problems = [Problem.from_json(problem) for problem in content["problems"]]
        if pool := content["pool"]:
            samples = [[Generation(**sample) for sample in own] for own in pool["samples"]]
            details = [[SampleDetails(*facts) for facts in own] for own in pool["details"]]
            pool["samples"] = dict(zip(problems, samples, strict=True))
            pool["details"] = dict(zip(problems, details, strict=True))
        return problems, pool and ImportedPool(**pool), tuple(content["notes"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged. Copy the exported folder again.") from None

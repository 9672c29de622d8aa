"""`export` and `merge`: a study's generations, to and from other people and machines."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from ruamel.yaml import YAML

from freshsolve import files
from freshsolve.errors import InputError
from freshsolve.generation import Manifest, Store, portable
from freshsolve.generation.copying import Receiver
from freshsolve.generation.database import FILE_NAME
from freshsolve.generation.exported import is_export, write_inputs
from freshsolve.loading import load
from freshsolve.paths import last_part
from freshsolve.spec import OutcomesSpec, Spec, Study
from freshsolve.study.steps import audit_spec, publish

if TYPE_CHECKING:
    from freshsolve.analysis import Results

_NO_ADDRESS = "http://address.invalid/v1"


def export(study: Study, source: Path, target: Path) -> None:
    """The folder appears only once an audit of it has given the study's own figures."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} is not empty, and an export must hold nothing else. Choose a new folder.")
    results = audit_spec(study, source)
    with files.writing(target):
        target.absolute().parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.absolute().parent) as scratch:
            draft = Path(scratch) / "export"
            again = audit_spec(_write_study(results, draft), draft, record=True)
            if again.to_json()["claims"] != results.to_json()["claims"] or again.accuracy != results.accuracy:
                raise InputError(f"{study.path}: its export would give other figures. `freshsolve run` it first.")
            publish(again, draft)
            again.generations().to_parquet(draft / "generations.parquet", index=False, compression="zstd")
            shutil.copytree(draft, target, dirs_exist_ok=True, copy_function=shutil.move)


def _write_study(results: "Results", folder: Path) -> Study:
    from freshsolve.artifacts import RunEvidence

    study, evidence = results.spec, results.evidence
    folder.mkdir()
    run = evidence if isinstance(evidence, RunEvidence) else None
    with Store(evidence.source) as source, Receiver(folder, write=True) as store:
        store.take(source, study.name, {*run.keys, *run.refused_keys} if run else set())
        if run:  # they are frozen: a reviewer lacks the files that the functions read
            store.put_results({key: ("{}", tuple(value)) for key, value in run.function_results.items()})
    writer, text = YAML(), StringIO()
    writer.dump(_standalone(study, folder), text)
    files.write(path := folder / f"{study.name}.yaml", text.getvalue())
    copy = load(path)
    write_inputs(copy, evidence.problems, run.imported if run else None, run.input_notes if run else ())
    replace(evidence.completed_manifest(), spec=portable(copy), tables={}).write(study.folder(folder))
    return copy


def _standalone(study: Study, folder: Path) -> dict[str, Any]:
    """The spec with nothing left to inherit, its templates and functions copied, and no address or path of ours."""
    data = study.model_dump(mode="json", exclude_defaults=True, exclude={"extends", "model", "models"})
    copies: dict[str, str] = {}

    def copied(file: str) -> str:
        name = copies.setdefault(file, f"files/{len(copies) + 1}/{Path(file).name}")
        files.write(folder / name, Path(file).read_bytes())
        return name

    if isinstance(study, OutcomesSpec):
        data["outcomes"]["file"] = copied(data["outcomes"]["file"])
    if not isinstance(study, Spec):
        return data
    data["grader"] = {"name": study.grader.name} | data.get("grader", {})
    for section in (data, data["grader"], *data["arms"]):
        if "prompt" in section:
            section["prompt"] = copied(section["prompt"])
        if "function" in section:
            file, _, name = section["function"].rpartition(":")
            section["function"] = f"{copied(file)}:{name}"
    for source in (data["pool"], *data.get("benchmarks", {}).values()):
        if "file" in source:  # its content is among the exported inputs
            source["file"] = Path(source["file"]).name
    return data | _models(study)


def _models(spec: Spec) -> dict[str, Any]:
    named = {}
    for name, model in spec.used_models.items():
        engine = spec.engine_as_written(name)
        hidden = {"name": last_part(model.name), "engine": _NO_ADDRESS if engine.startswith("http") else engine}
        named[name] = model.model_dump(mode="json", exclude_defaults=True) | hidden
    own = named.pop("", None) or (spec.default_model if spec.default_model in named else None)
    return {key: value for key, value in (("models", named), ("model", own)) if value}


def merge(sources: Sequence[Path], out: Path) -> Iterator[str]:
    """Says what each folder added. The sources are only read."""
    for source in sources:
        if not (source / FILE_NAME).is_file():
            raise InputError(f"{source} has no {FILE_NAME}. Give the folder that was a run's --out.")
        if source.resolve() == out.resolve():
            raise InputError(f"{source} is the folder to merge into. Name only the others.")
    with files.writing(out):
        out.mkdir(parents=True, exist_ok=True)
    for source in sources:
        with Store(source) as theirs, Receiver(out, write=True) as store:
            copied, frozen = store.take(theirs), is_export(source)
            if not frozen:  # an export's results would stand whatever became of the functions' files
                store.take_results(theirs)
        yield f"{source}: {copied.added:,} generations were added to {out}, and {copied.present:,} were there already."
        if copied.conflicting:
            yield f"{len(copied.conflicting):,} of those have another text in {source}. The ones in {out} stand."
        for folder in sorted(path.parent for path in source.glob("*/manifest.json")):
            manifest = Manifest.read(folder)
            is_whole = (
                manifest and copied.conflicting.isdisjoint(manifest.keys) and not (frozen and manifest.has_functions)
            )
            if manifest and is_whole and not Manifest.exists(out / folder.name):
                replace(manifest, tables={}).write(out / folder.name)
                yield f"The study '{folder.name}' can now be audited in {out}."
            else:
                yield f"`freshsolve run` brings the study '{folder.name}' up to date in {out}."

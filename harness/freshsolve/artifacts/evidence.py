"""All that is known of a study."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from freshsolve.artifacts.regrading import Regrading
from freshsolve.artifacts.tables import Tables
from freshsolve.artifacts.texts import Texts
from freshsolve.data.records import ImportedPool, Problem
from freshsolve.design.asking import Refusal
from freshsolve.design.record import Record
from freshsolve.design.schedule import Schedule
from freshsolve.generation import Manifest, portable
from freshsolve.generation.health import ReplyLog
from freshsolve.generation.history import RunSummary, has_generated_problems, summary
from freshsolve.generation.study_records import ClaimList
from freshsolve.spec import Spec, Study


@dataclass
class Evidence:
    """Of imported outcomes, this is all that there is."""

    spec: Study
    tables: Tables
    texts: Texts
    source: Path  # the output folder that it came from
    manifest: Manifest | None
    problems: list[Problem]
    record: Record
    imported_digest: str | None
    history: list[RunSummary]
    schedule: Schedule

    def summary(self) -> RunSummary:
        generated = has_generated_problems(portable(self.spec))
        return summary(self.spec.families, self.schedule, self.record, generated)

    def completed_manifest(self) -> Manifest:
        return Manifest(portable(self.spec), {}, self.problems, self.imported_digest, True, record=self.record)


@dataclass
class RunEvidence(Evidence):
    spec: Spec
    imported: ImportedPool | None
    input_notes: tuple[str, ...]
    keys: list[str]
    function_results: Mapping[str, tuple[Any, ...]]
    engines: list[dict[str, Any]]
    claim_lists: list[ClaimList]
    regrading: Regrading
    replies: ReplyLog
    refused: dict[Problem, Refusal]  # these problems are in no table
    refused_keys: set[str]
    # By arm. They differ between two runs that generated the same, so they are in no table.
    first_arrival: dict[str, int]
    seconds: dict[str, list[float]]

    def summary(self) -> RunSummary:
        found = super().summary()
        if self.refused:
            found["refused"] = sorted(f"{problem.benchmark}/{problem.id}" for problem in self.refused)
        return found

    def completed_manifest(self) -> Manifest:
        if not (self.manifest and self.spec.needs_run):
            return super().completed_manifest()
        if self.manifest.record:
            return self.manifest  # of the run, not of this audit
        return replace(self.manifest, complete=True, keys=self.keys, engines=self.engines, record=self.record)

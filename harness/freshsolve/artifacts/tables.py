"""The tidy tables of a study, under the pandera schemas in spec/schemas."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd
import pandera.errors
import pyarrow
from pandera.io.pandas_io import deserialize_schema
from ruamel.yaml import YAML

from freshsolve import bundled
from freshsolve.engines.weights import file_digest
from freshsolve.errors import InputError
from freshsolve.files import replacing

PROBLEM = ["benchmark", "problem_id"]
SET = [*PROBLEM, "k", "set_id"]
STRATUM = [*PROBLEM, "k", "stratum"]

Rows = Mapping[str, Sequence[Mapping[str, Any]]]


@cache
def schema(table: str) -> Any:
    path = bundled.SCHEMAS / f"{'outcomes' if table == 'allowances' else table}.yaml"
    return deserialize_schema(YAML(typ="safe").load(path))


@cache
def _arrow_schema(table: str) -> pyarrow.Schema:
    """It remembers each column's type in pandas."""
    columns = {name: pd.Series([], dtype=column.dtype.type) for name, column in schema(table).columns.items()}
    return pyarrow.Schema.from_pandas(pd.DataFrame(columns), preserve_index=False)


def _frame(table: str, rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """A column that a row leaves out is unknown."""
    columns = _arrow_schema(table)
    records = pyarrow.array(rows, pyarrow.struct(columns))
    frame: pd.DataFrame = pyarrow.Table.from_arrays(records.flatten(), schema=columns).to_pandas(use_threads=False)
    return frame


class Tables(NamedTuple):
    problems: pd.DataFrame
    pool: pd.DataFrame
    sets: pd.DataFrame
    outcomes: pd.DataFrame
    allowances: pd.DataFrame  # outcomes again, with the outputs cut at smaller allowances
    calls: pd.DataFrame
    timing: pd.DataFrame
    rounds: pd.DataFrame
    fresh: pd.DataFrame  # the control's outputs, where they are taken from the pool

    @classmethod
    def from_rows(cls, rows: Rows) -> Self:
        return cls(*(_frame(table, rows.get(table, ())) for table in cls._fields))

    def agree_with(self, written: Self) -> bool:
        """In the columns that those have, which an earlier version may have written."""
        pairs = [(ours, theirs) for ours, theirs in zip(self, written, strict=True) if len(theirs.columns)]
        return all(ours.reindex(columns=theirs.columns).equals(theirs) for ours, theirs in pairs)

    def violations(self) -> list[str]:
        found = []
        for table, frame in self._asdict().items():
            if frame.empty:  # it has nothing that could be wrong, and checking it takes as long as a small table
                continue
            try:
                schema(table).validate(frame, lazy=True)
            except pandera.errors.SchemaErrors as error:
                counts = error.failure_cases.astype(str).value_counts(["column", "check"], dropna=False)
                found += [f"{table}.{column}: {count} × {check}" for (column, check), count in counts.items()]
        return found

    def _validated(self, folder: Path) -> Self:
        if violations := self.violations():
            raise InputError(f"{folder}: the tables break their schemas: {'; '.join(violations[:5])}.")
        return self

    def write(self, folder: Path) -> dict[str, str]:
        """Returns the digest of each file."""
        for table, frame in self._validated(folder)._asdict().items():
            with replacing(folder / f"{table}.parquet") as draft:
                frame.to_parquet(draft, index=False, compression="zstd")
        return self.digests(folder)

    @classmethod
    def digests(cls, folder: Path) -> dict[str, str]:
        return {table: file_digest(path) for table in cls._fields if (path := folder / f"{table}.parquet").exists()}

    @classmethod
    def read(cls, folder: Path) -> Self:
        """A table that is not there has no columns."""
        try:
            paths = [folder / f"{table}.parquet" for table in cls._fields]
            return cls(*(pd.read_parquet(path) if path.exists() else pd.DataFrame() for path in paths))
        except (OSError, pyarrow.ArrowException) as error:
            raise InputError(f"{folder}: a table cannot be read ({error}).") from None

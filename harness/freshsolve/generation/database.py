"""The store's SQLite file: its tables, its format and its failures."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from freshsolve.errors import IncompleteError, InputError
from freshsolve.generation.locks import check_locks, no_locks

FORMAT = 3
FILE_NAME = "store.sqlite"

# A later format only adds tables, so that an earlier store is read where it lies.
_TABLES_BY_FORMAT = {
    1: (
        "starts (id INTEGER PRIMARY KEY, time TEXT NOT NULL, engine TEXT NOT NULL)",
        "prompts (digest TEXT PRIMARY KEY, messages BLOB NOT NULL)",
        "settings (id INTEGER PRIMARY KEY, json TEXT NOT NULL UNIQUE)",
        """generations (
            id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, start INTEGER NOT NULL,
            prompt TEXT NOT NULL, settings INTEGER NOT NULL, seed INTEGER,
            finish_reason TEXT NOT NULL, input_tokens INTEGER, output_tokens INTEGER, cached_tokens INTEGER,
            seconds REAL, token_widths BLOB, text TEXT NOT NULL)""",
        "selections (key TEXT PRIMARY KEY, position INTEGER, answer TEXT)",
        """declarations (
            study TEXT NOT NULL, claim TEXT NOT NULL, digest TEXT NOT NULL, time TEXT NOT NULL,
            last_generation INTEGER NOT NULL, declared TEXT NOT NULL, PRIMARY KEY (study, claim, digest))""",
    ),
    2: (
        "inputs (id INTEGER PRIMARY KEY, json TEXT NOT NULL UNIQUE)",
        "results (key TEXT NOT NULL, inputs INTEGER NOT NULL, value TEXT NOT NULL, PRIMARY KEY (key, inputs))",
        """details (
            key TEXT PRIMARY KEY, checksum INTEGER NOT NULL, served_by TEXT, broken_attempts INTEGER NOT NULL,
            logprob REAL)""",
        "failures (key TEXT NOT NULL PRIMARY KEY, broken_attempts INTEGER NOT NULL, refusal TEXT)",
        "set_aside (key TEXT NOT NULL, time TEXT NOT NULL, reason TEXT NOT NULL, generation TEXT NOT NULL)",
        """spending (
            study TEXT NOT NULL, model TEXT NOT NULL, input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL,
            dollars REAL NOT NULL, assumed INTEGER NOT NULL, PRIMARY KEY (study, model))""",
        """runs (
            study TEXT NOT NULL, digest TEXT NOT NULL, time TEXT NOT NULL, summary TEXT NOT NULL,
            PRIMARY KEY (study, digest))""",
    ),
    3: (
        """claim_lists (
            study TEXT NOT NULL, position INTEGER NOT NULL, claims TEXT NOT NULL, time TEXT NOT NULL,
            last_generation INTEGER NOT NULL, whole INTEGER NOT NULL, trial INTEGER NOT NULL,
            PRIMARY KEY (study, position, claims))""",
    ),
}


class Database:
    """Uses a rollback journal, not WAL: WAL needs shared memory, which a network file system lacks."""

    def __init__(self, folder: Path, write: bool = False) -> None:
        self.path, self._writes = folder / FILE_NAME, write
        # Even a reader opens it writable if it may: only then can it roll back a killed run's journal.
        location = self.path if write or self.path.exists() else ":memory:"
        if write:
            check_locks(folder)
        with self._guard():
            self._db = sqlite3.connect(location, timeout=300, isolation_level=None, check_same_thread=False)
        found = self._rows("PRAGMA user_version")[0][0]
        if found > FORMAT:
            raise InputError(f"{self.path} has format {found}, and this version reads {FORMAT}. Upgrade freshsolve.")
        lacking = [table for since, tables in _TABLES_BY_FORMAT.items() if since > found for table in tables]
        if write and lacking:
            with self._transaction():
                for table in lacking:
                    self._db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
                self._migrate(found)
                self._db.execute(f"PRAGMA user_version = {FORMAT}")
        elif lacking:  # a reader changes nothing
            for table in lacking:
                self._rows(f"CREATE TEMPORARY TABLE {table}")

    def _migrate(self, old_format: int) -> None:
        """Fills the new tables from the old, in the transaction that adds them."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith("SQLITE_IOERR") and name.endswith("LOCK"):
                raise no_locks(self.path.parent, name) from None
            if name.startswith("SQLITE_BUSY"):
                raise IncompleteError(
                    f"{self.path}: {error}. What was committed is safe. End the program that holds it, then rerun. "
                    "If none does, this file system's locks do not work: move the folder to a local disk."
                ) from None
            if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise IncompleteError(
                    f"{self.path}: {error}. What was committed is safe. Free some space or mend the disk, then rerun."
                ) from None
            raise InputError(
                f"{self.path}: {error}. Check that it is a freshsolve store and that you may write there; "
                "`sqlite3 FILE .recover` saves what it can of a damaged one."
            ) from None

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._guard(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Takes the file's lock once for many look-ups. Keep it short: no other run can commit meanwhile."""
        if self._writes or self._db.in_transaction:  # a writer may commit at any moment
            yield
            return
        with self._guard(), self._db:
            self._db.execute("BEGIN")
            yield

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._guard():
            return self._db.execute(query, values).fetchall()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")

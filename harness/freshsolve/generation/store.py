"""Every generation of an output folder, in one SQLite file. None is ever changed, or lost."""

import sys
import zlib
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import orjson

from freshsolve.calls import Generation, Message
from freshsolve.errors import IncompleteError
from freshsolve.generation.database import now
from freshsolve.generation.keys import Keyed
from freshsolve.generation.study_records import StudyRecords
from freshsolve.identity import ModelIdentity


class Stored(NamedTuple):
    """What the store recorded of a request, beside its generation."""

    number: int  # in the order of arrival
    start: int
    prompt: str
    settings: str
    seed: int | None
    intact: bool | None  # whether it is as it was committed, if asked. A store of format 1 cannot tell until written to


class Charge(NamedTuple):
    """What some of a study's calls to one model came to."""

    study: str
    model: str
    input_tokens: int
    output_tokens: int
    dollars: float  # at the price of the time; 0 if there was none
    assumed: bool  # some counts were not reported, and stand at their worst case


class _TokenEnds(Sequence[int]):
    """Unpacked only if asked for, which most audits never do."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed

    @staticmethod
    def pack(ends: Sequence[int]) -> bytes:
        return zlib.compress(np.diff(np.fromiter(ends, np.int64, len(ends)), prepend=0).astype("<u4").tobytes(), 1)

    @cached_property
    def _ends(self) -> Any:
        return np.frombuffer(zlib.decompress(self._packed), "<u4").cumsum()

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, index: Any) -> Any:
        return self._ends[index].tolist()


class Store(StudyRecords):
    def _migrate(self, old_format: int) -> None:
        """From now on, a change to what format 1 stored shows too."""
        if old_format > 1:
            return
        self._db.create_function("checksum", -1, _checksum)
        self._db.execute(
            """INSERT OR IGNORE INTO details
               SELECT key, checksum(key, CAST(text AS BLOB), finish_reason, input_tokens, output_tokens), NULL, 0, NULL
               FROM generations"""
        )

    def get(self, key: str, verify: bool = False) -> tuple[Generation, Stored] | None:
        rows = self._rows(
            """SELECT g.id, start, prompt, s.json, seed, checksum, token_widths, served_by, broken_attempts, logprob,
                      CAST(text AS BLOB), finish_reason, input_tokens, output_tokens, cached_tokens, seconds
               FROM generations g JOIN settings s ON s.id = g.settings LEFT JOIN details USING (key) WHERE key = ?""",
            key,
        )
        if not rows:
            return None
        number, start, prompt, settings, seed, checksum, widths, served_by, broken, logprob, encoded, *reply = rows[0]
        intact = checksum == _checksum(key, encoded, *reply[:3]) if verify and checksum is not None else None
        reply += [_TokenEnds(widths) if widths else None, served_by, broken or 0, logprob]
        generation = Generation(encoded.decode(errors="replace"), *reply)
        return generation, Stored(number, start, prompt, sys.intern(settings), seed, intact)

    def generation(self, key: str) -> Generation:
        """The text, ending and token counts of one that an audit has just found."""
        rows = self._rows("SELECT text, finish_reason, input_tokens, output_tokens FROM generations WHERE key = ?", key)
        if not rows:
            raise IncompleteError(f"{self.path} has changed during this audit. Audit it again.")
        return Generation(*rows[0])

    def put(self, start: int, finished: Sequence[tuple[Keyed, Generation]], charges: Sequence[Charge] = ()) -> set[str]:
        """Commits them together. Returns the keys that another run had stored first; its generations stand."""
        lost = set()
        with self._transaction():
            self._db.executemany(
                """INSERT INTO spending VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (study, model) DO UPDATE SET
                   input_tokens = input_tokens + ?3, output_tokens = output_tokens + ?4, dollars = dollars + ?5,
                   assumed = assumed OR ?6""",
                charges,
            )
            prompts = {keyed.prompt: keyed.messages for keyed, _ in finished}
            self._db.executemany("INSERT OR IGNORE INTO prompts VALUES (?, ?)", prompts.items())
            settings = dict.fromkeys((keyed.settings,) for keyed, _ in finished)
            self._db.executemany("INSERT OR IGNORE INTO settings (json) VALUES (?)", settings)
            for keyed, made in finished:
                added = self._db.execute(
                    """INSERT INTO generations
                       VALUES (NULL, ?, ?, ?, (SELECT id FROM settings WHERE json = ?), ?, ?, ?, ?, ?, ?, ?, ?)
                       ON CONFLICT (key) DO NOTHING""",
                    (
                        *(keyed.key, start, keyed.prompt, keyed.settings, keyed.seed, made.finish_reason),
                        *(made.input_tokens, made.output_tokens, made.cached_tokens, made.seconds),
                        *(_TokenEnds.pack(made.token_ends) if made.token_ends else None, made.text),
                    ),
                )
                if not added.rowcount:
                    lost.add(keyed.key)
                    continue
                ending = (made.finish_reason, made.input_tokens, made.output_tokens)
                checksum = _checksum(keyed.key, made.text.encode(), *ending)
                self._db.execute(
                    """INSERT OR REPLACE INTO details
                       SELECT ?1, ?2, ?3, ?4 + IFNULL(SUM(broken_attempts), 0), ?5 FROM failures WHERE key = ?1""",
                    (keyed.key, checksum, made.served_by, made.broken_attempts, made.logprob),
                )
        return lost

    def spending(self, study: str) -> list[Charge]:
        """Of all its runs and trials in this folder, by model."""
        return [Charge(*row) for row in self._rows("SELECT * FROM spending WHERE study = ?", study)]

    def put_failure(self, key: str, broken_attempts: int, refusal: str | None = None) -> None:
        """A later run that gets the reply must know that it replaces some that broke off."""
        with self._transaction():
            self._db.execute(
                """INSERT INTO failures VALUES (?1, ?2, ?3)
                   ON CONFLICT (key) DO UPDATE SET broken_attempts = broken_attempts + ?2, refusal = ?3""",
                (key, broken_attempts, refusal),
            )

    def refusal(self, key: str) -> str | None:
        """What the server said, if it refused this request."""
        rows = self._rows("SELECT refusal FROM failures WHERE key = ?", key)
        return rows[0][0] if rows else None

    def forget_refusals(self, keys: Collection[str]) -> None:
        with self._transaction():
            self._db.executemany("UPDATE failures SET refusal = NULL WHERE key = ?", [(key,) for key in keys])

    def set_aside(self, keys: Collection[str], reason: str) -> None:
        """They are kept, but no study is given them again."""
        with self._transaction():
            for key in keys:
                self._db.execute(
                    """INSERT INTO set_aside
                       SELECT key, ?2, ?3, json_object(
                           'start', start, 'prompt', prompt, 'settings', settings, 'seed', seed, 'text', text,
                           'finish_reason', finish_reason, 'input_tokens', input_tokens, 'output_tokens', output_tokens)
                       FROM generations WHERE key = ?1""",
                    (key, now(), reason),
                )
                self._db.execute("DELETE FROM generations WHERE key = ?", (key,))

    def first_served_by(self, identity: ModelIdentity) -> str | None:
        """The model that the earliest reply under this identity named."""
        known = self._rows("SELECT id, json FROM settings")
        own = [number for number, settings in known if orjson.loads(settings)["model"] == identity.facts]
        rows = self._rows(
            """SELECT served_by FROM generations JOIN details USING (key)
               WHERE served_by IS NOT NULL AND settings IN (SELECT value FROM json_each(?)) ORDER BY id LIMIT 1""",
            orjson.dumps(own).decode(),
        )
        return str(rows[0][0]) if rows else None

    def messages(self, prompt: str) -> tuple[Message, ...]:
        rows = self._rows("SELECT messages FROM prompts WHERE digest = ?", prompt)
        return tuple(orjson.loads(rows[0][0])) if rows else ()

    def identities(self) -> list[ModelIdentity]:
        """Of the models that made its generations, the earliest first."""
        rows = self._rows("SELECT json FROM settings ORDER BY id")
        return [ModelIdentity(orjson.loads(settings)["model"]) for (settings,) in rows]

    def results(self, key: str) -> list[tuple[str, list[Any]]]:
        """What a function returned for this key, each time with the digests of the files that it had read."""
        rows = self._rows(
            """SELECT json, value FROM results JOIN inputs ON inputs.id = results.inputs WHERE key = ?1
               UNION ALL SELECT '{}', json_array(position, answer) FROM selections WHERE key = ?1""",
            key,
        )
        return [(inputs, orjson.loads(value)) for inputs, value in rows]

    def put_results(self, results: Mapping[str, tuple[str, object]]) -> None:
        with self._transaction():
            for key, (inputs, value) in results.items():
                self._db.execute("INSERT OR IGNORE INTO inputs (json) VALUES (?)", (inputs,))
                self._db.execute(
                    "INSERT OR IGNORE INTO results VALUES (?, (SELECT id FROM inputs WHERE json = ?), ?)",
                    (key, inputs, orjson.dumps(value).decode()),
                )

    def record_start(self, engine: Mapping[str, Any]) -> int:
        with self._transaction():
            added = self._db.execute("INSERT INTO starts VALUES (NULL, ?, ?)", (now(), orjson.dumps(engine).decode()))
            return added.lastrowid or 0

    def starts(self) -> dict[int, dict[str, Any]]:
        """Each time an engine was started: when, its versions and its hardware."""
        rows = self._rows("SELECT id, time, engine FROM starts")
        return {start: {"time": time, **orjson.loads(engine)} for start, time, engine in rows}


def _checksum(key: str, text: bytes, *ending: object) -> int:
    return zlib.crc32(text, zlib.crc32(ascii((key, *ending)).encode()))

"""Copy what one store holds into another: one study's part for a reviewer, or all of it from another machine."""

from bisect import bisect_right
from collections.abc import Collection
from typing import NamedTuple

from freshsolve.generation.store import Store

_GENERATION = "prompt, seed, finish_reason, input_tokens, output_tokens, cached_tokens, seconds, token_widths, text"


class Copied(NamedTuple):
    added: int
    present: int
    conflicting: set[str]  # keys under which the two stores hold different texts; the receiving one's stand


class Receiver(Store):
    """A store that takes rows from another."""

    def take(self, source: Store, study: str | None = None, keys: Collection[str] | None = None) -> Copied:
        """With a study and its keys, nothing of any other study is taken."""
        with self._transaction():
            newest = self._newest_generation()
            numbers, copied = self._take_generations(source, keys)
            self._take_history(source, study, numbers, newest)
            for key, *failure in source._rows("SELECT key, broken_attempts, refusal FROM failures"):
                if keys is None or key in keys:
                    self._db.execute(
                        """INSERT INTO failures VALUES (?1, ?2, ?3)
                           ON CONFLICT (key) DO UPDATE SET refusal = IFNULL(refusal, ?3)""",
                        (key, *failure),
                    )
        return copied

    def _number_of(self, table: str, text: str) -> int:
        self._db.execute(f"INSERT OR IGNORE INTO {table} (json) VALUES (?)", (text,))
        return int(self._db.execute(f"SELECT id FROM {table} WHERE json = ?", (text,)).fetchone()[0])

    def _take_generations(self, source: Store, keys: Collection[str] | None) -> tuple[dict[int, int], Copied]:
        """Also returns the new number of each that was added, by its old one."""
        numbers: dict[int, int] = {}
        starts: dict[int, int | None] = {}
        present, conflicting = 0, set()
        listed = "SELECT g.id, key, start, json FROM generations g JOIN settings s ON s.id = g.settings ORDER BY g.id"
        for number, key, start, settings in source._rows(listed):
            if keys is not None and key not in keys:
                continue
            (row,) = source._rows(f"SELECT {_GENERATION} FROM generations WHERE id = ?", number)
            if ours := self._db.execute("SELECT text FROM generations WHERE key = ?", (key,)).fetchone():
                present += 1
                if ours[0] != row[-1]:
                    conflicting.add(key)
                continue
            if start not in starts:
                (began,) = source._rows("SELECT time, engine FROM starts WHERE id = ?", start)
                starts[start] = self._db.execute("INSERT INTO starts VALUES (NULL, ?, ?)", began).lastrowid
            for prompt in source._rows("SELECT digest, messages FROM prompts WHERE digest = ?", row[0]):
                self._db.execute("INSERT OR IGNORE INTO prompts VALUES (?, ?)", prompt)
            # The checksum is the source's, so that a text that was altered there still shows.
            for details in source._rows("SELECT * FROM details WHERE key = ?", key):
                self._db.execute("INSERT OR REPLACE INTO details VALUES (?, ?, ?, ?, ?)", details)
            added = self._db.execute(
                f"INSERT INTO generations (key, start, settings, {_GENERATION}) VALUES ({', '.join('?' * 12)})",
                (key, starts[start], self._number_of("settings", settings), *row),
            )
            numbers[number] = added.lastrowid or 0
        return numbers, Copied(len(numbers), present, conflicting)

    def _take_history(self, source: Store, study: str | None, numbers: dict[int, int], newest: int) -> None:
        """A claim keeps its place among the generations: before those that it was declared before."""
        old = list(numbers)
        for name in [study] if study else source.studies_with_claims():
            for listed in source.claim_lists(name):
                earlier = bisect_right(old, listed.last_generation)
                place = numbers[old[earlier - 1]] if earlier else newest
                self._put_claim_list(name, listed._replace(last_generation=place))
        for run in source._rows("SELECT * FROM runs WHERE study = IFNULL(?, study) ORDER BY rowid", study):
            self._db.execute("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?)", run)

    def take_results(self, source: Store) -> None:
        """Of functions."""
        with self._transaction():
            for selection in source._rows("SELECT * FROM selections"):
                self._db.execute("INSERT OR IGNORE INTO selections VALUES (?, ?, ?)", selection)
            listed = "SELECT key, json, value FROM results JOIN inputs ON inputs.id = results.inputs"
            for key, inputs, value in source._rows(listed):
                self._db.execute(
                    "INSERT OR IGNORE INTO results VALUES (?, ?, ?)", (key, self._number_of("inputs", inputs), value)
                )

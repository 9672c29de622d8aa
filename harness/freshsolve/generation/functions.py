"""What the user's functions returned. A result stands while the files that its function read are unchanged."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import orjson

from freshsolve.data.records import Problem
from freshsolve.design import Selection, Shown
from freshsolve.design.asking import GraderCall, Verdict
from freshsolve.engines.weights import file_digest
from freshsolve.errors import InputError
from freshsolve.generation.keys import digest, selection_key, text_digest
from freshsolve.generation.processes import Processes, Returned
from freshsolve.generation.store import Store

_COMMIT_EVERY = 0.5  # seconds. A commit takes longer than most functions do.
_FAILURES_AT_FIRST = 20  # with no verdict among them, it is the grader that is broken, and not the outputs


def _normalised(path: str | Path) -> Path:
    """Absolute and with no `..`. A link stays, since it may be pointed elsewhere."""
    return Path(os.path.abspath(path))  # noqa: PTH100


class Function:
    """One `file.py:name`. Looking up its results runs none of its code."""

    def __init__(self, reference: str, store: Store) -> None:
        file, _, self.name = reference.rpartition(":")
        self.file, self._store = Path(file), store
        try:
            self.source = digest(self.file.read_bytes())
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}. A function is named relative to the spec.") from None
        self._folder = _normalised(self.file).parent
        self._digests: dict[str, str | None] = {}
        self._standing: dict[str, bool] = {}
        self._uncommitted: dict[str, tuple[str, Any]] = {}
        self._committed_at = 0.0

    def _digest(self, name: str) -> str | None:
        if name not in self._digests:
            path = _normalised(self._folder / name)
            self._digests[name] = file_digest(path) if path.is_file() else self._listing_digest(path)
        return self._digests[name]

    def _listing_digest(self, path: Path) -> str | None:
        """Of the names in one of the project's folders. The output folder changes with every run, and is left out."""
        out = _normalised(self._store.path.parent)
        if not path.is_dir() or not path.is_relative_to(self._folder.parent) or path.is_relative_to(out):
            return None
        entries = (entry for entry in path.iterdir() if not out.is_relative_to(entry))
        return digest(sorted(ascii(entry.name) for entry in entries if not entry.name.startswith((".", "__pycache__"))))

    def _stands(self, inputs: str) -> bool:
        """A file outside the project that this machine lacks says nothing against a result."""
        if inputs not in self._standing:
            self._standing[inputs] = all(
                self._digest(name) == then or (Path(name).is_absolute() and self._digest(name) is None)
                for name, then in orjson.loads(inputs).items()
            )
        return self._standing[inputs]

    def _inputs(self, files_read: Sequence[str]) -> str:
        """The project's files go by relative names, so that it can be moved."""
        digests = {}
        for path in map(_normalised, files_read):
            in_project = path.is_relative_to(self._folder.parent)
            name = Path(os.path.relpath(path, self._folder)).as_posix() if in_project else str(path)
            if name != self.file.name and self._digest(name):
                digests[name] = self._digest(name)
        return orjson.dumps(digests).decode()

    def result(self, key: str) -> list[Any] | None:
        if key in self._uncommitted:
            return list(self._uncommitted[key][1])
        return next((value for inputs, value in self._store.results(key) if self._stands(inputs)), None)

    def keep(self, key: str, returned: Returned) -> None:
        self._uncommitted[key] = (self._inputs(returned.files_read), returned.value)
        if time.monotonic() - self._committed_at > _COMMIT_EVERY:
            self.commit()

    def commit(self) -> None:
        results, self._uncommitted = self._uncommitted, {}
        if results:
            self._store.put_results(results)
        self._committed_at = time.monotonic()


class Functions:
    """The functions of one study."""

    def __init__(self, store: Store, gold_files: Iterable[Path] = ()) -> None:
        self._store, self._gold_files = store, {path.resolve() for path in gold_files}
        self.failures: Counter[str] = Counter()
        self._has_judged = False
        self._functions: dict[str, Function] = {}
        self._processes: dict[str, Processes] = {}

    def function(self, reference: str) -> Function:
        if reference not in self._functions:
            self._functions[reference] = Function(reference, self._store)
        return self._functions[reference]

    def _processes_of(self, reference: str, most: int = 1) -> Processes:
        if reference not in self._processes:
            function = self.function(reference)
            self._processes[reference] = Processes(function.file, function.name, most)
        return self._processes[reference]

    async def load(self, reference: str) -> None:
        """So that a fault in its file does not wait for the pool."""
        function = self.function(reference)
        processes = Processes(function.file, function.name)
        try:
            await processes.call(("load",))
        finally:
            await processes.close()

    def stored_selection(self, reference: str, problem: str, shown: Sequence[Shown]) -> tuple[str, Selection | None]:
        function = self.function(reference)
        key = selection_key(function.source, function.name, problem, shown)
        result = function.result(key)
        return key, None if result is None else Selection(*result)

    async def select(self, reference: str, key: str, problem: str, shown: Sequence[Shown]) -> Selection:
        candidates = [(candidate.text, candidate.answer, dict(candidate.scores)) for candidate in shown]
        returned = await self._processes_of(reference).call(("select", problem, candidates))
        if returned.failure:
            raise InputError(f"{returned.failure} Mend it and run again; nothing is lost.")
        if read_gold := self._gold_files.intersection(Path(path).resolve() for path in returned.files_read):
            raise InputError(
                f"{reference} read {min(read_gold)}, which has the gold answers, so it could pass for a method while "
                "being the oracle. Put what it needs in a file of its own."
            )
        self.function(reference).keep(key, returned)
        return Selection(*returned.value)

    def stored_verdict(self, problem: Problem, call: GraderCall) -> tuple[str, Verdict | None]:
        function = self.function(call.function)
        facts = [
            problem.benchmark,
            problem.id,
            text_digest(problem.text),
            problem.answer,
            text_digest(problem.row_json),
        ]
        key = digest([function.source, function.name, facts, call.answer, text_digest(call.text)])
        result = function.result(key)
        self._has_judged |= result is not None
        return key, None if result is None else Verdict(*result)

    async def judge(self, key: str, problem: Problem, call: GraderCall) -> Verdict | None:
        """None if the function crashed or ran out of time, which says nothing of the output."""
        request = ("judge", (*problem[:5], problem.row), call.answer, call.text)
        returned = await self._processes_of(call.function, call.workers).call(request, call.seconds)
        if returned.failure:
            self.failures[f"no verdict from the grader: {returned.failure[:300]}"] += 1
            if not self._has_judged and self.failures.total() >= _FAILURES_AT_FIRST:
                raise InputError(
                    f"{returned.failure} It has given no verdict yet. Mend it and run again; nothing is lost."
                )
            return None
        self._has_judged = True
        self.function(call.function).keep(key, returned)
        return Verdict(*returned.value)

    async def close(self) -> None:
        for processes in self._processes.values():
            await processes.close()
        for function in self._functions.values():
            function.commit()

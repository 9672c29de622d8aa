"""Runs one function of the user's in a process of its own, so that no two share their imports.

It is started as a script and imports nothing of freshsolve. Each message is a pickle of plain values after its length.
"""

import importlib.machinery
import importlib.util
import json
import operator
import os
import pickle
import site
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from traceback import extract_tb
from typing import Any, BinaryIO

LENGTH_BYTES = 8
_NOT_THE_USER_S = ("/proc", "/sys", "/dev", "/etc", "/usr/lib", "/usr/share", *site.getsitepackages())


@dataclass(frozen=True)
class Candidate:
    text: str
    answer: str | None
    scores: dict[str, float] = field(hash=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Problem:
    benchmark: str
    id: str
    text: str
    answer: str  # gold, if there is any
    choices: tuple[str, ...]
    row: dict[str, Any]

    def __str__(self) -> str:
        return self.text


class BadResult(Exception):
    """The function returned something that means nothing to us."""


def select(function: Callable[..., Any], problem: str, shown: list[tuple[Any, ...]]) -> tuple[int | None, str | None]:
    candidates = [Candidate(*values) for values in shown]
    result = function(problem, list(candidates))
    if result is None or isinstance(result, str):
        return None, result and str(result).strip()
    if isinstance(result, Candidate) and result in candidates:
        return candidates.index(result), None
    if hasattr(result, "__index__") and not isinstance(result, bool) and 0 <= operator.index(result) < len(shown):
        return operator.index(result), None
    raise BadResult(
        f"returned {repr(result)[:80]}. Return one of the candidates, its position (0 to {len(shown) - 1}), "
        "an answer as a string, or None."
    )


def judge(function: Callable[..., Any], problem: tuple[Any, ...], answer: str | None, text: str) -> tuple[bool, Any]:
    result = function(Problem(*problem), answer, text)
    verdict, vote_key = result if isinstance(result, tuple) and len(result) == 2 else (result, None)
    # NumPy's bool is no bool, and a score or a text must not pass for True.
    if type(verdict).__name__ not in ("bool", "bool_"):
        raise BadResult(f"returned {repr(result)[:80]}. Return True or False, or a pair of that and a vote key.")
    if vote_key is not None:
        try:
            vote_key = json.dumps(vote_key, sort_keys=True)  # the same text in every process, which repr is not
        except TypeError:
            raise BadResult(f"returned the vote key {repr(vote_key)[:80]}. Give text, a number or a list.") from None
    return bool(verdict), vote_key


class FilesRead:
    """The user's files that this process has read or imported, and the folders that it has listed, but not changed."""

    def __init__(self) -> None:
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._modules_seen = set(sys.modules)
        python, freshsolve = Path(os.__file__).parent, Path(__file__).parents[1]
        self._libraries = tuple(f"{folder}{os.sep}" for folder in (*_NOT_THE_USER_S, python, freshsolve))
        sys.addaudithook(self._watch)

    def _watch(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "sqlite3.connect") and isinstance(arguments[0], str | os.PathLike):
            writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            self._note(os.path.abspath(arguments[0]), self._written if writes else self._read)  # noqa: PTH100
        elif event in ("os.listdir", "os.scandir") and isinstance(arguments[0], str | os.PathLike):
            caller = sys._getframe(1).f_code.co_filename
            if "importlib" not in caller:  # which lists every folder on the path
                self._note(os.path.abspath(arguments[0]), self._read)  # noqa: PTH100

    def _note(self, path: str, paths: set[str]) -> None:
        is_derived = any(f"{os.sep}{folder}{os.sep}" in path for folder in ("__pycache__", ".cache", "site-packages"))
        if not (is_derived or path.startswith(self._libraries)):
            paths.add(path)

    def so_far(self) -> list[str]:
        if len(sys.modules) != len(self._modules_seen):  # a module that is read from its bytecode opens no source
            for name in sys.modules.keys() - self._modules_seen:
                if isinstance(file := getattr(sys.modules[name], "__file__", None), str):
                    self._note(file, self._read)
            self._modules_seen = set(sys.modules)
        return sorted(self._read - self._written - set(map(os.path.dirname, self._written)))


_CALLS: dict[str, Callable[..., Any]] = {"select": select, "judge": judge}


def _load(file: str, name: str) -> Callable[..., Any]:
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec("freshsolve_user_code", None))
    module.__file__, sys.modules[module.__name__] = file, module
    exec(compile(Path(file).read_bytes(), file, "exec"), vars(module))
    if not callable(function := getattr(module, name, None)):
        known = [key for key, value in vars(module).items() if callable(value)]
        raise BadResult(f"is no function of that file. It has: {', '.join(known) or 'none'}.")
    return function  # type: ignore[no-any-return]


def _failure(file: str, name: str, error: BaseException) -> str:
    if isinstance(error, BadResult):
        return f"{file}:{name} {error}"
    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == file]
    line = lines[-1] if lines else getattr(error, "lineno", None) or 1
    return f"{file}:{line}: {type(error).__name__}: {error}."


def framed(message: object) -> bytes:
    content = pickle.dumps(message)
    return len(content).to_bytes(LENGTH_BYTES) + content


def _receive(pipe: BinaryIO) -> Any:
    length = int.from_bytes(pipe.read(LENGTH_BYTES))
    return pickle.loads(pipe.read(length)) if length else None


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def main() -> None:
    """The first message names the function. Each reply is a failure or None, a value, and the files read."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what the function prints is no reply, and no result of ours
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    file, name, search_path = _receive(requests)
    sys.path[:] = [str(Path(file).parent), *search_path]
    sys.dont_write_bytecode = True  # bytecode misses an edit that is made within the second
    files, function = FilesRead(), None
    request: Any = ("load",)
    while request is not None:
        failure = value = None
        try:
            function = function or _load(file, name)
            if request[0] != "load":
                value = _CALLS[request[0]](function, *request[1:])
        except (Exception, SystemExit) as error:  # the user's code can fail in any way
            failure = _failure(file, name, error)
        sys.stdout.flush()
        replies.write(framed((failure, value, files.so_far())))
        replies.flush()
        request = _receive(requests)


if __name__ == "__main__":
    main()

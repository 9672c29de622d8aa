"""Answer the design from the store alone."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Iterable, Sequence
from typing import NamedTuple

from freshsolve.calls import Request
from freshsolve.data.records import Problem
from freshsolve.design import Reply, Selection, Shown
from freshsolve.design.asking import GraderCall, Refusal, T, Verdict
from freshsolve.generation.functions import Functions
from freshsolve.generation.health.log import ReplyLog, observe
from freshsolve.generation.keys import Keys
from freshsolve.generation.refusals import Refusals
from freshsolve.generation.store import Store, Stored


class _Absent(NamedTuple):
    problem: Problem
    role: str
    model: str | None = None  # None for a function's result


class Replay:
    def __init__(self, store: Store, keys: Keys, log: ReplyLog | None = None) -> None:
        """With a log, it notes there what the checks need to know of each reply."""
        self._log = log
        self.store, self._keys, self._functions = store, keys, Functions(store)
        self.found: dict[str, Stored] = {}
        self.refusals = Refusals(store)
        self.results: dict[str, Selection | Verdict] = {}  # of functions
        self._absent: dict[str, _Absent] = {}
        self._found_for: dict[str, tuple[Problem, str]] = {}
        self._as_recorded: dict[str, list[bool]] = {}

    def refusal(self, problem: Problem) -> Refusal | None:
        return self.refusals.by_problem.get(problem)

    def _still_needed(self) -> dict[str, _Absent]:
        return {key: absent for key, absent in self._absent.items() if not self.refusal(absent.problem)}

    @property
    def missing(self) -> dict[str, str]:
        """Key to role."""
        return {key: absent.role for key, absent in self._still_needed().items()}

    @property
    def lacking_models(self) -> set[str]:
        return {absent.model for absent in self._still_needed().values() if absent.model is not None}

    @property
    def roles(self) -> dict[str, str]:
        """Key to role, of what was found for the problems that are not left out."""
        return {key: role for key, (problem, role) in self._found_for.items() if not self.refusal(problem)}

    async def together(self, work: Iterable[Awaitable[T]]) -> list[T]:
        """One by one: nothing here waits, and a task for each would cost more than looking its reply up."""
        await asyncio.sleep(0)  # lets in Ctrl-C, and the replies of a run that is taking a look
        with self.store.reading():
            return [await part for part in work]

    async def generate(self, problem: Problem, role: str, request: Request, made: str | None = None) -> Reply | None:
        keyed = self._keys.of(request)
        if made:
            self._as_recorded.setdefault(role, []).append(keyed.key == made)
            keyed = keyed._replace(key=made)
        key = keyed.key
        if (found := self.store.get(key, verify=self._log is not None)) is None:
            if not self.refusals.look_up(problem, role, key):
                self._absent[key] = _Absent(problem, role, request.model)
            return None
        generation, stored = found
        if key not in self.found:
            self.found[key], self._found_for[key] = stored, (problem, role)
            if self._log is not None:
                output = observe(problem, role, request, keyed, generation)
                output.intact = stored.intact
                self._log.add(output)
        return Reply(key, generation)

    async def select(self, problem: Problem, role: str, function: str, shown: Sequence[Shown]) -> Selection | None:
        key, selection = self._functions.stored_selection(function, problem.text, shown)
        if selection is None:
            self._absent[key] = _Absent(problem, role)
        else:
            self.results[key] = selection
        return selection

    async def judge(self, problem: Problem, call: GraderCall) -> Verdict | None:
        key, verdict = self._functions.stored_verdict(problem, call)
        if verdict is None:
            self._absent[key] = _Absent(problem, "the grader's verdicts")
        else:
            self.results[key] = verdict
        return verdict

    def reworded_roles(self) -> list[str]:
        """A grader words a few prompts otherwise. Where every one differs from the record, the template does."""
        return [role for role, same in self._as_recorded.items() if len(same) > 4 and not any(same)]

    def describe_missing(self) -> str:
        counts = Counter(self.missing.values())
        later = ", and the arms that wait for them" if "pool" in counts else ""
        return ", ".join(f"{count:,} of {role}" for role, count in counts.items()) + later

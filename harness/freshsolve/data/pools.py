"""Pools made elsewhere: their rows gathered by problem, and matched to the spec's benchmarks."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from freshsolve.calls import Generation
from freshsolve.data import generated
from freshsolve.data.choices import Questions
from freshsolve.data.columns import TRUTH, USUAL, gold_names, names_with
from freshsolve.data.copies import PoolRow, refuse_copies, refuse_shared_responses
from freshsolve.data.logs import pool_files, pool_rows
from freshsolve.data.matching import matched, same_gold
from freshsolve.data.problems import problem_of, with_row
from freshsolve.data.records import ImportedPool, Problem, SampleDetails
from freshsolve.data.repeats import counted_once
from freshsolve.data.responses import Response, responses_of
from freshsolve.data.rows import Row, as_text, plain_name
from freshsolve.errors import InputError
from freshsolve.spec import Pool, Sampling, Spec

_DETAILS = ("reasoning", "finish_reason", "input_tokens", "output_tokens", "model")  # which `columns` may name
_SAMPLE_FIELDS = ("text", "cached_tokens", "sample_index", *_DETAILS)


def load_pool(spec: Spec, problems: list[Problem], needs_gold: bool = True, shown: Sequence[str] = ()) -> ImportedPool:
    """The spec's imported or constructed pool; for `problems` alone, if there are any.

    Otherwise its own problems are counted once, for which `shown` is as in `counted_once`.
    """
    pool = spec.pool
    assert pool
    if pool.file:
        only = next(iter(spec.benchmarks)) if len(spec.benchmarks) == 1 else None
        reader = _Reader(pool, pool.file, only or "pool", needs_gold and not problems)
        found, places = reader.read(), reader.places
    else:
        found = generated.recombination(pool.problems or 0, spec.seed)
        places = dict.fromkeys(found.samples, spec.place("pool"))
    notes: tuple[str, ...] = ()
    if problems:
        sources = matched(problems, places, spec)
    else:
        distinct, notes = counted_once(list(found.samples), shown, places)
        sources = {problem: problem for problem in distinct}
    sources = dict(islice(sources.items(), pool.problems))
    refuse_shared_responses({source: found.samples[source] for source in sources.values()}, places)
    samples = {problem: found.samples[source][: pool.samples] for problem, source in sources.items()}
    details = {problem: found.details[source][: pool.samples] for problem, source in sources.items()}
    needed = pool.samples or max(spec.sets.sizes)
    if short := [problem for problem, drawn in samples.items() if len(drawn) < needed]:
        raise InputError(
            f"{pool.file or spec.place('pool')}: {len(short)} problems have fewer than {needed} samples, such as "
            f"'{short[0].id}' with {len(samples[short[0]])}. Add samples, or lower sets.k and pool.samples."
        )
    return found._replace(samples=samples, details=details, notes=found.notes + notes)


class _Reader:
    def __init__(self, pool: Pool, path: Path, benchmark: str, needs_gold: bool) -> None:
        self._pool, self._path, self._benchmark = pool, path, benchmark
        self._names = names_with(pool.columns.model_dump())
        self._files = pool_files(path)
        self._wanted = ({"answer": gold_names(self._names)} if needs_gold else {}) | {"text": self._names["text"]}
        self._questions = Questions(self._names, self._rows, pool.columns, needs_gold, answered=True)
        self._unseen = {field for field in _DETAILS if getattr(pool.columns, field)}
        self._label_column = pool.labels
        of_samples = [name for field in _SAMPLE_FIELDS for name in self._names[field]]
        of_samples += [*USUAL["label"], *pool.scores, pool.labels or "", "sampling", *Sampling.model_fields]
        self._sample_columns = {plain_name(name) for name in of_samples}
        self._sample_columns |= {name.partition(".")[0] for name in self._names["text"]}
        self._problems: dict[tuple[str, str], Problem] = {}
        self.places: dict[Problem, str] = {}

    def _rows(self) -> Iterator[Row]:
        return (row for _, row in pool_rows(self._files, self._wanted))

    def read(self) -> ImportedPool:
        samples: dict[Problem, list[Generation]] = {}
        details: dict[Problem, list[SampleDetails]] = {}
        rows: list[PoolRow] = []
        numbered: dict[tuple[Path, Problem, str], str] = {}
        origins = _Origins()
        for file, row in pool_rows(self._files, self._wanted):
            problem = self._problem(row)
            index = row.text(self._names["sample_index"])
            if index is not None and (place := numbered.setdefault((file, problem, index), row.place)) != row.place:
                raise row.error(f"sample {index} of problem '{problem.id}' is also at {place}. Remove one.")
            responses = list(responses_of(row, self._names))
            samples.setdefault(problem, []).extend(map(self._generation, responses))
            details.setdefault(problem, []).extend(self._details(response.row, row) for response in responses)
            texts = tuple(response.text for response in responses)
            rows.append(PoolRow(file, row.place, problem[:2], texts, hash(repr(row.values))))
            origins.add(row)
        if not samples:
            raise InputError(f"{self._path}: there are no samples in it. Add rows with 'problem', 'answer' and 'text'.")
        if self._unseen:
            field = min(self._unseen)
            raise InputError(
                f"{self._path}: no sample has a '{getattr(self._pool.columns, field)}', which pool.columns.{field} "
                "names. Mend the name; a field inside a column is written column.field."
            )
        refuse_copies(rows)
        models = sorted({sample.model for drawn in details.values() for sample in drawn if sample.model})
        return ImportedPool(
            samples,
            details,
            self._path.name,
            " and ".join(models) or None,
            origins.sampling or {},
            label_column=self._label_column,
            notes=origins.notes(),
        )

    def _problem(self, row: Row) -> Problem:
        benchmark = row.text(["benchmark"])
        if benchmark is None and "benchmark" in row.values:
            raise row.lacks("benchmark", ["benchmark"])
        given = problem_of(row, benchmark or self._benchmark, self._names, self._questions)
        problem = self._problems.get(given[:2])
        if problem is None:
            problem = self._problems[given[:2]] = with_row(given, row, self._names, self._sample_columns)
            self.places[problem] = row.place
        elif given.choices != problem.choices:
            raise row.error(
                f"problem '{given.id}' has other options, or another order of them, at {self.places[problem]}. A "
                "letter must mean the same in all its samples: sample them with one order."
            )
        elif given.text != problem.text or not same_gold(given, problem):
            raise row.error(
                f"problem '{given.id}' has another text or answer at {self.places[problem]}. Give each its own id."
            )
        return problem

    def _generation(self, response: Response) -> Generation:
        return Generation(
            response.text,
            response.finish_reason,
            response.row.whole_number(self._names["input_tokens"]),
            response.row.whole_number(self._names["output_tokens"]),
            response.row.whole_number(self._names["cached_tokens"]),
        )

    def _details(self, own: Row, whole: Row) -> SampleDetails:
        """`own` has what is said of one response, and `whole` the row that it stands in."""
        scores = {name: _score(own, name) for name in self._pool.scores}
        model = own.text(self._names["model"])
        if model is None and isinstance(whole.first(self._names["model"]), str):
            model = whole.text(self._names["model"])
        if self._unseen:
            self._unseen -= {field for field in self._unseen if own.first(self._names[field]) is not None}
            self._unseen -= {"model"} if model else set()
        return SampleDetails(self._label(own), scores, model)

    def _label(self, row: Row) -> bool | None:
        if self._label_column is None:
            self._label_column = next((name for name in USUAL["label"] if _verdict(row, name) is not None), None)
        label = _verdict(row, self._label_column) if self._label_column else None
        if label is None and self._pool.labels:
            raise _unusable(row, self._pool.labels, "pool.labels", "true or false, or 1 or 0")
        return label


class _Origins:
    """What the rows say of how the pool was made."""

    def __init__(self) -> None:
        self.sampling: dict[str, float] | None = None  # the settings that every row shares
        self._remarks: Counter[str] = Counter()
        self._steps: set[str | None] = set()

    def add(self, row: Row) -> None:
        own = _sampling(row)
        shared = own if self.sampling is None else self.sampling
        self.sampling = {name: value for name, value in shared.items() if own.get(name) == value}
        self._remarks[row.note] += 1
        if row.has(["gts"]):  # verl writes a file for each step of training
            self._steps.add(row.text(["step"]))

    def notes(self) -> tuple[str, ...]:
        notes = [f"Of {count:,} samples in the pool, {note}." for note, count in self._remarks.items() if note]
        if len(self._steps) > 1:
            notes.append(f"The pool mixes samples from {len(self._steps)} steps of training, so it is not one model's.")
        return tuple(notes)


def _verdict(row: Row, column: str) -> bool | None:
    value = row.get(plain_name(column))
    return None if value is None else TRUTH.get(as_text(value).strip().lower())


def _score(row: Row, column: str) -> float:
    with suppress(TypeError, ValueError):
        if math.isfinite(score := float(row.get(plain_name(column)))):
            return score
    raise _unusable(row, column, "pool.scores", "a finite number, with a decimal point if any")


def _unusable(row: Row, column: str, key: str, expected: str) -> InputError:
    value = row.get(plain_name(column))
    found = "missing" if value is None else repr(as_text(value)[:40])
    return row.error(
        f"'{column}' is {found}, and {key} needs it to be {expected}, for every sample. Beside a list of responses "
        f"it is a list of the same length. This row has: {', '.join(row.values)[:300]}."
    )


def _sampling(row: Row) -> dict[str, float]:
    """The sampling settings, as far as the row gives them."""
    nested = row.first(["sampling", "arguments.gen_args_0.arg_1"])
    given: dict[str, Any] = nested if isinstance(nested, dict) else row.values
    given = {"max_tokens": given.get("max_gen_toks")} | given  # lm-evaluation-harness's name for it
    settings = {}
    for name in Sampling.model_fields:
        if given.get(name) is not None:
            with suppress(TypeError, ValueError):
                settings[name] = float(given[name])
    return settings

"""The tables, checked against their schemas, each other and the files that were written."""

from collections import Counter
from collections.abc import Iterator

from freshsolve.analysis.results import Check
from freshsolve.artifacts import Evidence, RunEvidence, Tables
from freshsolve.artifacts.tables import PROBLEM, SET, STRATUM
from freshsolve.design import stratum_of, stratum_weights
from freshsolve.design.unused import FEWEST_FRESH
from freshsolve.errors import InputError

_REBUILD = "Every figure that rests on them is in doubt. Rebuild them from the store with `freshsolve report`."


def verdict(name: str, faults: list[str], fine: str, follows: str, roles: tuple[str, ...] = ("pool",)) -> Check:
    if faults:
        return Check(name, "fail", f"{len(faults):,} found, such as: {'; '.join(faults[:3])}. {follows}", roles)
    return Check(name, "pass", fine)


def _records(table: Tables, name: str, columns: list[str]) -> list[tuple]:  # type: ignore[type-arg]
    return list(zip(*(getattr(table, name)[column].tolist() for column in columns), strict=True))


def _miscounts(what: str, expected: Counter[object], found: Counter[object]) -> list[str]:
    if expected.items() == found.items():  # far quicker than the differences
        return []
    wrong = (expected - found) + (found - expected)
    return [f"{what} {key} has {found[key]} rows, not {expected[key]}" for key in wrong]


def _completeness(evidence: Evidence) -> list[str]:
    tables = evidence.tables
    sets, outcomes = (
        _records(tables, "sets", SET),
        Counter[object](_records(tables, "outcomes", [*SET, "arm"])),
    )
    if not isinstance(evidence, RunEvidence):
        return _miscounts("outcome", Counter(set(outcomes)), outcomes)
    spec, regraded = evidence.spec, evidence.regrading.problems  # the sets of those are no longer the ones to draw
    pools = _records(tables, "problems", [*PROBLEM, "pool_size", "pool_correct"])
    cells = _records(tables, "sets", STRATUM)
    fillable = Counter[object]()
    for *problem, size, correct in pools:
        for k in () if tuple(problem) in regraded else spec.sets.sizes:
            weights = stratum_weights(size, correct, k)
            fillable.update({(*problem, k, s): spec.sets.per_stratum for s in set(spec.sets.strata) if weights[s] > 0})
    on_each_set = [arm for arm in spec.arms if not arm.from_pool(spec)]
    controlled, solves = set(cells if spec.pool_control else ()), Counter(_records(tables, "fresh", STRATUM))
    return [
        *_miscounts(
            "the pool of",
            Counter({pool[:2]: pool[2] for pool in pools}),
            Counter(_records(tables, "pool", PROBLEM)),
        ),
        *_miscounts("stratum", fillable, Counter(cell for cell in cells if cell[:2] not in regraded)),
        *_miscounts("outcome", Counter((*ids, arm.name) for ids in set(sets) for arm in on_each_set), outcomes),
        *(f"stratum {cell} has {solves[cell]} fresh solves" for cell in controlled if solves[cell] < FEWEST_FRESH),
    ]


def _strata(tables: Tables) -> list[str]:
    correct = {row[:3]: row[3] for row in _records(tables, "pool", [*PROBLEM, "sample", "correct"])}
    faults = []
    for *problem, k, set_id, stratum, n_correct, members in _records(
        tables, "sets", [*SET, "stratum", "n_correct", "members"]
    ):
        drawn = [correct.get((*problem, int(member))) for member in set(members.split())]
        count = drawn.count(True)
        if None in drawn or (len(drawn), count, stratum_of(count)) != (k, n_correct, stratum):
            faults.append(f"set {set_id} of {tuple(problem)} has {count} correct among {len(drawn)} distinct samples")
    return faults


def _stored(evidence: Evidence) -> Check:
    name, manifest = "artifacts/stored-tables", evidence.manifest
    if not (manifest and manifest.tables):
        return Check(name, "skip", "No tables have been written yet.")
    folder = evidence.spec.folder(evidence.source) / "tables"
    digests = Tables.digests(folder)
    if changed := [table for table, digest in manifest.tables.items() if digests.get(table) != digest]:
        faults = [f"{folder / table}.parquet was changed or removed after the run" for table in changed]
        return verdict(name, faults, "", f"This audit did not use them, but others may. {_REBUILD}", roles=())
    try:
        current = evidence.tables.agree_with(Tables.read(folder))
    except InputError:  # they are as written, so it was under other schemas
        current = False
    if not current:
        return Check(
            name,
            "skip",
            f"{folder} is from an earlier spec, input or version. Rewrite it with `freshsolve report`.",
        )
    return Check(name, "pass", "The tables on disk equal those derived from the source now.")


def integrity_checks(evidence: Evidence) -> Iterator[Check]:
    tables = evidence.tables
    yield verdict("artifacts/schemas", tables.violations(), f"All {len(tables)} tables meet their schemas.", _REBUILD)
    whole = f"{len(tables.sets):,} sets and {len(tables.outcomes):,} outcomes; none is missing or doubled."
    yield verdict("artifacts/complete", _completeness(evidence), whole, _REBUILD)
    if not isinstance(evidence, RunEvidence):
        yield Check("artifacts/strata", "skip", "Imported outcomes have no pool to check their strata against.")
    else:
        yield verdict(
            "artifacts/strata",
            _strata(tables),
            f"All {len(tables.sets):,} sets agree with the pool.",
            _REBUILD,
        )
    yield _stored(evidence)

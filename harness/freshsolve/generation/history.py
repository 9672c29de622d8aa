"""A study's completed runs. Each that put a claim to the test on other data is a try."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, NotRequired, TypedDict

from freshsolve.data.records import Problem
from freshsolve.design.record import Record
from freshsolve.design.schedule import Schedule
from freshsolve.generation.keys import digest
from freshsolve.generation.manifest import Manifest
from freshsolve.spec import Claim, Family


class Tested(TypedDict):
    question: str  # the same under another id
    data: str
    earlier_looks: NotRequired[list[str]]  # its data at each


class RunSummary(TypedDict):
    claims: dict[str, Tested]  # those with an expected sign
    open_claims: NotRequired[list[Tested]]  # of a study with looks. They are no tries
    problems: list[tuple[str, str, int, int]]  # benchmark/id, digest of its text, samples, most sets in a stratum
    refused: NotRequired[list[str]]  # benchmark/id of those that a server refused
    unreached: NotRequired[list[str]]  # and of those beyond the look at which it stopped


class Loss(NamedTuple):
    """What an earlier try had, and this run lacks."""

    problems: list[str]
    thinned: list[str]  # problems that now have fewer samples or sets


def _data(claim: Claim, problems: Sequence[Problem], record: Record) -> str:
    benchmarks = claim.between or ([claim.benchmark] if claim.benchmark else None)
    arms, rows = sorted(claim.arms), []
    for problem in sorted(problems):
        recorded = record.get((problem.benchmark, problem.id))
        if recorded is None or (benchmarks and problem.benchmark not in benchmarks):
            continue
        for drawn in recorded.sets:
            if claim.stratum in ("overall", drawn.stratum) and claim.k in (None, drawn.k):
                outcomes = [(drawn.calls.get(arm), drawn.correct.get(arm)) for arm in arms]
                rows.append((problem.benchmark, problem.id, drawn.members, outcomes))
    return digest(rows)


def question_of(claim: Claim) -> str:
    """The same for two claims that compare the same outputs, whatever they expect."""
    about = claim.model_dump(include={"stratum", "metric", "benchmark", "k", "pool", "between"})
    return digest([sorted(claim.arms), about])


def _tested(claim: Claim, schedule: Schedule, record: Record) -> Tested:
    question = question_of(claim)
    if not schedule.has_looks:
        return Tested(question=question, data=_data(claim, schedule.problems, record))
    *earlier, data = (
        digest([schedule.sizes, _data(claim, schedule.problems[:size], record)]) for size in schedule.sizes_so_far
    )
    return Tested(question=question, data=data, earlier_looks=earlier)


def summary(families: Mapping[str, Family], schedule: Schedule, record: Record, generated: bool = False) -> RunSummary:
    """`generated` problems change with the seed, so only their ids tell them apart."""
    claims, open_claims = {}, []
    for family in families.values():
        for claim_id, claim in family.claims.items():
            if claim.expect != "open":
                claims[claim_id] = _tested(claim, schedule, record)
            elif schedule.has_looks:
                open_claims.append(_tested(claim, schedule, record))
    listed = []
    for problem in schedule.problems:
        if recorded := record.get((problem.benchmark, problem.id)):
            name = f"{problem.benchmark}/{problem.id}"
            content = digest(name if generated or not problem.text else problem.text)[:12]
            cells = Counter((drawn.k, drawn.stratum) for drawn in recorded.sets)
            listed.append((name, content, len(recorded.correct), max(cells.values(), default=0)))
    found = RunSummary(claims=claims, problems=sorted(listed))
    if open_claims:
        found["open_claims"] = open_claims
    if unreached := schedule.problems[schedule.reached :]:
        found["unreached"] = sorted(f"{problem.benchmark}/{problem.id}" for problem in unreached)
    return found


def summary_of(manifest: Manifest) -> RunSummary:
    families = {
        name: Family.model_construct(claims=_claims(family)) for name, family in manifest.spec["families"].items()
    }
    schedule = Schedule.of(
        manifest.problems, manifest.spec.get("seed", 0), manifest.spec.get("looks", 1), manifest.reached
    )
    return summary(families, schedule, manifest.record or {}, has_generated_problems(manifest.spec))


def _claims(family: Mapping[str, Any]) -> dict[str, Claim]:
    return {name: Claim.model_validate(claim) for name, claim in family["claims"].items()}


def has_generated_problems(spec: Mapping[str, Any]) -> bool:
    sources = [*spec.get("benchmarks", {}).values(), spec.get("pool") or {}]
    return any(source.get("generate") or source.get("gym") for source in sources)


def _same_claim(claim_id: str, now: RunSummary, earlier: RunSummary) -> list[Tested]:
    question = now["claims"][claim_id]["question"]
    return [then for name, then in earlier["claims"].items() if name == claim_id or then["question"] == question]


def _outgrown(tested: Iterable[Tested]) -> set[str]:
    """The data that a later look added to. A look may add nothing to a claim."""
    return {data for one in tested for data in one.get("earlier_looks", ()) if data != one["data"]}


def tries(claim_id: str, now: RunSummary, history: Sequence[RunSummary]) -> int:
    """On how many different sets of data the study has tested the claim, this run's included."""
    if claim_id not in now["claims"]:
        return 1
    tested = [now["claims"][claim_id], *(then for run in history for then in _same_claim(claim_id, now, run))]
    # Going on to a later look is the same try, since the looks allow for it.
    return len({one["data"] for one in tested} - _outgrown(tested))


def _all_tested(run: RunSummary) -> list[Tested]:
    return [*run["claims"].values(), *run.get("open_claims", ())]


def went_further(now: RunSummary, history: Sequence[RunSummary]) -> bool:
    """Whether an earlier run had some claim's present data, and saw more at a later look."""
    outgrown = _outgrown(then for run in history for then in _all_tested(run))
    return any(tested["data"] in outgrown for tested in _all_tested(now))


def loss(now: RunSummary, history: Sequence[RunSummary]) -> Loss:
    """Since the tries of today's claims. A run on wholly other problems replaces them, and takes nothing away."""
    by_content = {content: (samples, sets) for _, content, samples, sets in now["problems"]}
    by_name = {name: content for name, content, _, _ in now["problems"]}
    gone, thinned = set(), set()
    for run in history:
        then = {content for _, content, _, _ in run["problems"]}
        if not then & by_content.keys() or not any(_same_claim(claim_id, now, run) for claim_id in now["claims"]):
            continue
        for name, content, samples, sets in run["problems"]:
            if content in by_content:
                samples_now, sets_now = by_content[content]
                if samples_now < samples or 0 < sets_now < sets:
                    thinned.add(name)
            elif name not in by_name or by_name[name] in then:  # otherwise its text was mended
                gone.add(name)
    # Neither was the user's choice.
    return Loss(sorted(gone.difference(now.get("refused", ()), now.get("unreached", ()))), sorted(thinned))

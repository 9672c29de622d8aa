"""Rows of the tables, from graded runs."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from freshsolve.calls import Generation
from freshsolve.data.outcomes import ImportedOutcome
from freshsolve.data.records import Problem
from freshsolve.design import (
    ArmRun,
    Candidate,
    Experiment,
    GradedAnswer,
    ProblemRun,
    Reply,
    SetRun,
    TimedRun,
    plurality,
    stratum_of,
    tally,
)
from freshsolve.design.arms import Arm, GeneratingArm
from freshsolve.design.runs import FreshSolves
from freshsolve.generation import Replay
from freshsolve.identity import ModelIdentity
from freshsolve.spec import ArmSettings, Scoring

Row = dict[str, Any]
RULES: dict[str, Scoring] = {"first": "first_answer", "final": "final_answer"}


def _total(counts: Iterable[int | None]) -> int | None:
    total = 0
    for count in counts:
        if count is None:
            return None
        total += count
    return total


def _cost(result: ArmRun) -> Row:
    return {
        "calls": len(result.outputs),
        "input_tokens": _total(output.reply.generation.input_tokens for output in result.outputs),
        "output_tokens": _total(output.reply.generation.output_tokens for output in result.outputs),
    }


def _ids(problem: Problem, chosen: SetRun | None = None) -> Row:
    ids = {"benchmark": problem.benchmark, "problem_id": problem.id}
    return ids | {"k": chosen.k, "set_id": chosen.id} if chosen else ids


def _cut(generation: Generation, allowance: int) -> Generation | None:
    """As it would have been under a smaller allowance; None if its tokens were not recorded."""
    if generation.output_tokens is not None and generation.output_tokens <= allowance:
        return generation
    if not generation.token_ends:
        return None
    text = generation.text[: generation.token_ends[allowance - 1]]
    return replace(generation, text=text, finish_reason="length", output_tokens=allowance)


@lru_cache
def _published(settings: str) -> str:
    """A store of format 1 holds the whole path of a server's model."""
    parts = orjson.loads(settings)
    parts["model"] = ModelIdentity(parts["model"]).shown()
    return orjson.dumps(parts, option=orjson.OPT_SORT_KEYS).decode()


class _InView(NamedTuple):
    """The vote keys of the answers that an arm could copy from a set."""

    shown: Collection[Hashable]
    injected: Collection[Hashable]


class Scorer:
    def __init__(self, experiment: Experiment, replay: Replay) -> None:
        self._experiment, self._spec, self._replay = experiment, experiment.spec, replay
        self._rule = self._spec.scoring.removesuffix("_answer")
        declared = (claim.allowance for _, _, claim in self._spec.claims() if claim.allowance)
        self._allowances = sorted({*self._spec.allowances, *declared})
        callers = filter(None, experiment.callers)
        self._models = {arm.name: self._spec.model_label(self._spec.model_name(arm)) for arm in callers}
        self._seen_candidates: dict[tuple[str, str], bool] = {}
        self.rows: dict[str, list[Row]] = defaultdict(list)
        self.first_arrival: dict[str, int] = {}
        self.seconds: dict[str, list[float]] = {}

    async def add(self, run: ProblemRun) -> None:
        problem = run.problem
        self._seen_candidates.clear()
        counts = {"pool_size": len(run.correct), "pool_correct": sum(run.correct)}
        self.rows["problems"].append(_ids(problem) | {"problem": problem.text, "answer": problem.answer} | counts)
        self._pool(run)
        for chosen in run.sets:
            await self._set(run, chosen)
        if run.fresh:
            self._fresh(run, run.fresh)

    def _fresh(self, run: ProblemRun, fresh: FreshSolves) -> None:
        ids, arm = _ids(run.problem) | {"arm": fresh.arm}, self._experiment.spec.arm(fresh.arm)
        model = self._models[arm.name]
        for number, output in enumerate(run.top_ups):
            saw = self._saw_candidates(run.problem, arm, output.reply)
            self._call(ids | {"k": 0, "set_id": "", "call": number, "saw_candidates": saw, "model": model}, output)
        for k, stratum in dict.fromkeys((chosen.k, chosen.stratum) for chosen in run.sets):
            control = fresh.by_stratum[k, stratum]
            solves = [(False, sample, run.candidates[sample]) for sample in control.unused]
            solves += [(True, number, output) for number, output in enumerate(run.top_ups[: control.top_ups])]
            for top_up, sample, output in solves:
                key, made = output.reply
                facts = {"k": k, "stratum": stratum, "top_up": top_up, "sample": sample, "key": key or None}
                ending = {"capped": output.capped, "output_tokens": made.output_tokens}
                self.rows["fresh"].append(ids | facts | self._answers(output.first, output.final) | ending)

    def _pool(self, run: ProblemRun) -> None:
        ids = _ids(run.problem)
        details = self._experiment.imported.details[run.problem] if self._experiment.imported else None
        sources = self._experiment.pools.sources(run.problem)
        classes: dict[Hashable, int] = {}
        for sample, candidate in enumerate(run.candidates):
            key, made = candidate.reply
            answer = candidate.answer(self._spec.scoring)
            votes = answer is not None and answer.vote_key is not None
            # An imported sample that we cut was counted whole, which is not what it would have cost.
            overcounted = self._spec.pool.cut and not key and candidate.first
            facts = {
                "sample": sample,
                "key": key or None,
                "finish_reason": made.finish_reason,
                "input_tokens": made.input_tokens,
                "output_tokens": None if overcounted else made.output_tokens,
                "capped": candidate.capped,
                "cand_trunc": candidate.shortened,
                "vote_class": classes.setdefault(answer.vote_key, len(classes)) if answer and votes else None,
                "model": sources[sample],
                "scores": orjson.dumps(candidate.shown.scores).decode() if candidate.shown.scores else None,
                "label": details[sample].label if details else None,
                "by_grader": candidate.by_grader if self._spec.pool.labels else candidate.is_correct("final_answer"),
            }
            self.rows["pool"].append(ids | self._answers(candidate.first, candidate.final) | facts)
            if key:
                self._call(
                    ids | {"k": 0, "set_id": "", "arm": "pool", "call": sample, "model": sources[sample]}, candidate
                )

    def _answers(self, first: GradedAnswer | None, final: GradedAnswer | None) -> Row:
        row = {
            "first_answer": first.text if first else None,
            "first_correct": first is not None and first.correct,
            "final_answer": final.text if final else None,
            "final_correct": final is not None and final.correct,
            "disagree": first.vote_key != final.vote_key if first and final else first is not final,
        }
        row["correct"] = row[f"{self._rule}_correct"]
        return row

    async def _set(self, run: ProblemRun, chosen: SetRun) -> None:
        scoring = self._spec.scoring
        ids = _ids(run.problem, chosen) | {"n_correct": sum(run.correct[member] for member in chosen.members)}
        votes = tally(candidate.answer(scoring) for candidate in chosen.candidates)
        winner = plurality(chosen.candidates, scoring)
        grader = self._experiment.reader.grader
        injected = [grader.vote_key(run.problem, value) for value in chosen.injected if value is not None]
        in_view = _InView(votes.keys(), injected)
        facts = {
            "stratum": chosen.stratum,
            "members": " ".join(map(str, chosen.members)),
            "agreement": max(votes.values(), default=0),
            "vote_correct": winner is not None and winner.correct,
            "injected": orjson.dumps(chosen.injected).decode() if chosen.injected else None,
        }
        self.rows["sets"].append(ids | facts)
        for arm in self._experiment.arms:
            if (result := chosen.arms.get(arm.name)) is None:
                continue
            own = ids | {"arm": arm.name}
            self.rows["outcomes"].append(own | self._outcome(chosen, in_view, arm, result) | {"allowance": 0})
            for allowance in self._allowances:
                if shorter := await self._within(run.problem, chosen, arm, result, allowance):
                    row = self._outcome(chosen, in_view, arm, shorter)
                    self.rows["allowances"].append(own | row | {"allowance": allowance})
            for number, output in enumerate(result.outputs):
                saw = self._saw_candidates(run.problem, arm, output.reply)
                self._call(own | {"call": number, "saw_candidates": saw, "model": self._models[arm.name]}, output)
            if (most_rounds := arm.most_rounds(self._spec)) > 1:
                self._rounds(own, chosen, result, most_rounds)

    def _rounds(self, ids: Row, chosen: SetRun, result: ArmRun, most: int) -> None:
        """Round 0 is the vote of the candidates. An arm that has stopped stays where it was."""
        stages = [ArmRun(chosen.candidates), *result.rounds]
        for number in range(most + 1):
            stage = stages[min(number, len(stages) - 1)]
            answer = stage.answer(self._spec.scoring)
            self.rows["rounds"].append(
                ids | {"round": number, "correct": bool(answer and answer.correct)} | _cost(stage)
            )

    def _followed(self, chosen: SetRun, result: ArmRun, answer: GradedAnswer | None) -> list[int]:
        """The positions, from 1, of the candidate that it picked, or else of those whose answer it gave."""
        if len(result.voters) == 1 and result.voters[0] in chosen.candidates:
            return [chosen.candidates.index(result.voters[0]) + 1]
        if answer is None or answer.vote_key is None:
            return []
        shown = [candidate.answer(self._spec.scoring) for candidate in chosen.candidates]
        return [position for position, theirs in enumerate(shown, 1) if theirs and theirs.vote_key == answer.vote_key]

    async def _within(
        self, problem: Problem, chosen: SetRun, arm: Arm, result: ArmRun, allowance: int
    ) -> ArmRun | None:
        if not isinstance(arm, GeneratingArm):
            return result
        if not arm.single_pass or arm.counts_votes(self._spec):
            return None
        if (cut := _cut(result.outputs[0].reply.generation, allowance)) is None:
            return None
        task = self._experiment.task(problem, chosen, self._replay)
        output = await arm.read_reply(task, Reply("", cut))
        return arm.of_one_output(task, output) if output else None

    def _outcome(self, chosen: SetRun, in_view: _InView, arm: Arm, result: ArmRun) -> Row:
        answers = {name: result.answer(rule) for name, rule in RULES.items()}
        row, scored = self._answers(answers["first"], answers["final"]), answers[self._rule]
        for name, answer in answers.items():
            if answer and not answer.correct:
                row[f"{name}_match_shown"] = answer.vote_key in in_view.shown
            if chosen.injected:
                row[f"{name}_match_injected"] = answer is not None and answer.vote_key in in_view.injected
        deciding = result.outputs if len(result.outputs) == 1 else result.voters
        capped = [output for output in result.outputs if output.capped and output in deciding]
        read: Sequence[Candidate] = ()
        if arm.generates and arm.shows not in ("none", "answers"):
            read = chosen.placebo if arm.shows == "placebo" else chosen.candidates
        return row | {
            "capped": bool(capped),
            "trunc_noans": any(output.first is None for output in capped),
            "cand_trunc": any(candidate.shortened for candidate in read),
            "followed": " ".join(map(str, self._followed(chosen, result, scored))),
            **_cost(result),
        }

    def _saw_candidates(self, problem: Problem, arm: ArmSettings, reply: Reply) -> bool | None:
        """For a control, from the messages in the store and not from what we meant to send."""
        if not (arm.is_control and isinstance(arm, GeneratingArm)):
            return None
        prompt = self._replay.found[reply.key].prompt
        if (arm.name, prompt) not in self._seen_candidates:
            blind = self._experiment.prompts.messages(arm.template(self._spec), problem, ())
            self._seen_candidates[arm.name, prompt] = self._replay.store.messages(prompt) != blind
        return self._seen_candidates[arm.name, prompt]

    def _call(self, ids: Row, output: Candidate) -> None:
        key, made = output.reply
        stored, arm = self._replay.found[key], ids["arm"]
        self.first_arrival[arm] = min(stored.number, self.first_arrival.get(arm, stored.number))
        if made.seconds is not None:
            self.seconds.setdefault(arm, []).append(made.seconds)
        facts = {
            "key": key,
            "prompt": stored.prompt,
            "settings": _published(stored.settings),
            "seed": stored.seed,
            "finish_reason": made.finish_reason,
            "answered": output.first is not None,
            "input_tokens": made.input_tokens,
            "output_tokens": made.output_tokens,
        }
        self.rows["calls"].append(ids | facts)

    def add_timed(self, timed: Iterable[TimedRun], starts: Mapping[int, Mapping[str, Any]]) -> None:
        for problem, chosen, arm, repeat, (key, made) in timed:
            facts = {
                "stratum": chosen.stratum,
                "arm": arm,
                "repeat": repeat,
                "key": key,
                "seconds": made.seconds,
                "input_tokens": made.input_tokens,
                "output_tokens": made.output_tokens,
                "cached_tokens": made.cached_tokens,
                "capped": made.cut_off,
                "hardware": starts[self._replay.found[key].start].get("hardware"),
            }
            self.rows["timing"].append(_ids(problem, chosen) | facts)


def imported_rows(outcomes: Sequence[ImportedOutcome], scoring: Scoring) -> dict[str, list[Row]]:
    """`correct` is taken to be under the spec's scoring rule. Nothing else about the outputs is known."""
    rows = [outcome._asdict() for outcome in outcomes]
    sets = {outcome[:4]: row for outcome, row in zip(outcomes, rows, strict=True)}
    return {
        "problems": list({ids[:2]: row for ids, row in sets.items()}.values()),
        "sets": [row | {"stratum": stratum_of(row["n_correct"])} for row in sets.values()],
        "outcomes": [row | {"allowance": 0, scoring.replace("answer", "correct"): row["correct"]} for row in rows],
    }

"""A problem's pool of samples, and the sets drawn from it."""

from dataclasses import replace
from itertools import islice, product

from freshsolve.calls import Request
from freshsolve.data.records import ImportedPool, Problem
from freshsolve.design import views
from freshsolve.design.arms.base import all_of
from freshsolve.design.asking import Asker, Reply
from freshsolve.design.candidates import Candidate, tally
from freshsolve.design.prompts import Prompts, solving_template
from freshsolve.design.reading import Reader
from freshsolve.design.record import Record, RecordedProblem
from freshsolve.design.runs import FreshSolves, ProblemRun, SetRun
from freshsolve.design.seeds import identity_of, seed
from freshsolve.design.sets import draw_sets
from freshsolve.design.unused import pool_control
from freshsolve.errors import InputError
from freshsolve.paths import last_part
from freshsolve.spec import STRATA, Sampling, Spec


def is_greedy(sampling: Sampling) -> bool:
    """Whether the settings leave only the likeliest token."""
    nucleus_of_one = isinstance(sampling.top_p, float) and sampling.top_p <= 0.01
    return sampling.temperature == 0 or sampling.top_k == 1 or sampling.min_p == 1 or nucleus_of_one


class Pools:
    def __init__(
        self, spec: Spec, prompts: Prompts, reader: Reader, imported: ImportedPool | None, record: Record
    ) -> None:
        self._spec, self._prompts, self._reader = spec, prompts, reader
        self._imported, self._record = imported, record

    def size(self, problem: Problem) -> int:
        return len(self._imported.samples[problem]) if self._imported else self._spec.pool.samples or 0

    def sources(self, problem: Problem) -> list[str | None]:
        """The model of each sample, as far as it is known."""
        if self._imported:
            return [facts.model and last_part(facts.model) for facts in self._imported.details[problem]]
        labels: list[str | None] = [self._spec.model_label(name) for name in self._spec.pool_models]
        return labels * (self.size(problem) // len(labels))

    async def run(self, problem: Problem, asker: Asker) -> ProblemRun | None:
        """The pool and its sets, with no arm run yet; None if a sample is missing."""
        if (candidates := await self.candidates(problem, asker)) is None:
            return None
        self._check_votes(problem, candidates)
        correct = [candidate.is_correct(self._spec.scoring) for candidate in candidates]
        if recorded := self._record.get((problem.benchmark, problem.id)):
            sets, drawn_by = _recorded_sets(recorded, candidates), recorded.correct
        else:
            sets, drawn_by = self._draw_sets(problem, candidates, correct), correct
        return ProblemRun(problem, candidates, correct, sets, self._fresh_solves(problem, drawn_by))

    def _fresh_solves(self, problem: Problem, correct: list[bool]) -> FreshSolves | None:
        spec = self._spec
        if spec.pool_control is None:
            return None
        controls = {
            (k, stratum): control
            for k, stratum in product(spec.sets.sizes, spec.sets.strata)
            if (control := pool_control(correct, k, stratum, identity_of(spec, problem)))
        }
        return FreshSolves(spec.pool_control, controls)

    async def candidates(self, problem: Problem, asker: Asker) -> list[Candidate] | None:
        async def generated(request: Request) -> Candidate | None:
            reply = await asker.generate(problem, "pool", request)
            return reply and await self._reader.sample(problem, reply, None, asker)

        if self._imported:
            samples = zip(self._imported.samples[problem], self._imported.details[problem], strict=True)
            return await all_of(
                asker, (self._reader.sample(problem, Reply("", made), facts, asker) for made, facts in samples)
            )
        return await all_of(asker, map(generated, self._requests(problem)))

    def _check_votes(self, problem: Problem, candidates: list[Candidate]) -> None:
        voting = [arm.name for arm in self._spec.arms if arm.counts_votes(self._spec)]
        answers = [candidate.final for candidate in candidates]
        if voting and not tally(answers) and any(answer and answer.correct for answer in answers):
            raise InputError(
                f"{self._spec.place('arms')}: '{voting[0]}' takes a vote, but the samples of problem '{problem.id}' "
                "are judged as whole outputs, with no answer to vote for. Remove that arm, set answers.regex to read "
                "an answer, or have the grader's function return (verdict, vote_key)."
            )

    def _requests(self, problem: Problem) -> list[Request]:
        spec = self._spec
        messages = self._prompts.messages(solving_template(spec), problem, ())
        identity = identity_of(spec, problem, "pool")
        stop, logprob = spec.rule.stop if spec.pool.cut else None, "logprob" in spec.pool.scores
        samplings = {model: spec.sampling_of_pool(model) for model in spec.pool_models}
        # Each model's part has the seeds of a pool of its own, so that such a study shares these samples.
        return [
            Request(messages, sampling, seed(identity, sample), stop, model=model, logprob=logprob)
            for sample in range(self.size(problem) // len(samplings))
            for model, sampling in samplings.items()
        ]

    def _draw_sets(self, problem: Problem, candidates: list[Candidate], correct: list[bool]) -> list[SetRun]:
        spec, sets = self._spec, []
        strata = [stratum for stratum in STRATA if stratum in spec.sets.strata]
        injects = any(arm.shows == "substituted" for arm in spec.arms)
        for k, stratum in product(spec.sets.sizes, strata):
            identity = identity_of(spec, problem, "sets", k, stratum)
            for index, members in enumerate(islice(draw_sets(correct, k, stratum, identity), spec.sets.per_stratum)):
                chosen = SetRun(k, stratum, index, members, [candidates[member] for member in members])
                if injects:
                    answers = [candidate.shown.answer for candidate in chosen.candidates]
                    chosen.injected = views.injected_values(answers, problem.answer, (*identity, index, "inject"))
                sets.append(chosen)
        return sets


def _recorded_sets(recorded: RecordedProblem, candidates: list[Candidate]) -> list[SetRun]:
    """The run's own sets. Their candidates have today's grades, and are shown as the run showed them."""
    as_shown = [
        candidate
        if candidate.shown.answer == answer
        else replace(candidate, shown=replace(candidate.shown, answer=answer))
        for candidate, answer in zip(candidates, recorded.answers, strict=True)
    ]
    return [
        SetRun(
            drawn.k,
            drawn.stratum,
            drawn.number,
            tuple(drawn.members),
            [as_shown[member] for member in drawn.members],
            tuple(drawn.injected),
            recorded_calls=drawn.calls,
        )
        for drawn in recorded.sets
    ]

"""Refuse, before any model loads, a study whose prompts or problems already show that its figures would be false."""

import re
from collections.abc import Sequence

from freshsolve.data.problems import gold_columns
from freshsolve.data.records import ImportedPool, Problem
from freshsolve.data.repeats import squeezed
from freshsolve.design.arms import GeneratingArm
from freshsolve.design.arms.base import stand_in
from freshsolve.design.prompts import Prompts, solving_template
from freshsolve.errors import InputError, suggest
from freshsolve.paths import same_model
from freshsolve.spec import Model, Spec


def refuse_unsound(
    spec: Spec, problems: Sequence[Problem], prompts: Prompts, callers: Sequence[GeneratingArm | None]
) -> None:
    """It renders every template, so a fault in one shows here too."""
    if not callers:
        return
    _check_columns(spec, problems)
    for arm in callers:
        _check_template(spec, problems[0], prompts, arm)
    _check_examples(spec, problems)
    _check_gold_is_hidden(spec, problems)


def refuse_unlike_pool(spec: Spec, pool: ImportedPool, control: Model) -> None:
    """The spec says that the file's samples are fresh solves of this model. The file may say otherwise."""
    made_by = {facts.model for samples in pool.details.values() for facts in samples} | {pool.model}
    unlike = [f"its model is {name}" for name in sorted(filter(None, made_by)) if not same_model(name, control.name)]
    unlike += [
        f"its {name} is {value:g}" for name, value in pool.sampling.items() if value != getattr(control.sampling, name)
    ]
    if unlike:
        raise InputError(
            f"{spec.place('sets', 'fresh_from_pool')}: {spec.pool.file} was not made as the control is: {unlike[0]}. "
            "Give the spec's model the pool's settings, or remove sets.fresh_from_pool."
        )


def _check_template(spec: Spec, problem: Problem, prompts: Prompts, arm: GeneratingArm | None) -> None:
    k = min(spec.sets.sizes)
    if arm is None or arm.is_control:
        template = arm.template(spec) if arm else solving_template(spec)
        another = problem._replace(text=f"Not {problem.text}?")
        shows_it = prompts.messages(template, problem, ()) != prompts.messages(template, another, ())
        if not (shows_it or spec.template_columns):
            raise InputError(
                f"{template}: it never shows the problem, so every answer is a guess. Add {{{{ problem }}}}."
            )
        return
    one, other = (arm.example_messages(spec, prompts, problem, stand_in(spec, f"Solution {n}.", n), k) for n in "12")
    if one == other:
        raise InputError(
            f"{arm.template(spec)}: it never shows the candidates, so '{arm.name}' is only another fresh solve. "
            "Use 'candidates' in it, or give the arm view: none."
        )


def _check_columns(spec: Spec, problems: Sequence[Problem]) -> None:
    if spec.pool.file and (blank := [problem for problem in problems if not problem.text]):
        raise InputError(
            f"{spec.pool.file}: problem '{blank[0].id}' has no text, and an arm that generates must show it. "
            "Add a 'problem' column, or give the problems under benchmarks."
        )
    with_rows = [problem for problem in problems if problem.text]  # a plan has blanks for problems not yet fetched
    if not (spec.template_columns and with_rows):
        return
    place, hidden = spec.place("template_columns"), gold_columns(with_rows)
    for problem in with_rows:
        row = problem.row
        for name in spec.template_columns:
            if name in hidden:
                raise InputError(f"{place}: the column '{name}' gives the answer away, so no prompt may show it.")
            if name not in row:
                raise InputError(f"{place}: problem '{problem.id}' has no column '{name}'. {suggest(name, row)}")


def _check_examples(spec: Spec, problems: Sequence[Problem]) -> None:
    examples = {squeezed(example.problem): index for index, example in enumerate(spec.examples)}
    for problem in problems if examples else ():
        if (index := examples.get(squeezed(problem.text))) is not None and not _is_generated(spec, problem):
            raise InputError(
                f"{spec.place('examples', index)}: this example is problem '{problem.benchmark}/{problem.id}', "
                "so every prompt gives that answer away. Take another example."
            )


def _is_generated(spec: Spec, problem: Problem) -> bool:
    """A generator may meet an example by chance, and nobody can take that problem out."""
    benchmark = spec.benchmarks.get(problem.benchmark)
    return benchmark is not None and not (benchmark.file or benchmark.hub)


def _check_gold_is_hidden(spec: Spec, problems: Sequence[Problem]) -> None:
    def gives_it_away(problem: Problem) -> bool:
        gold = re.escape(problem.answer)
        return bool(re.search(rf"\\boxed\{{{gold}\}}|(?:####|[Aa]nswer(?: is|:))\s*{gold}\W*$", problem.text))

    possible = [problem for problem in problems if problem.answer and problem.answer in problem.text]
    if len(possible) <= len(problems) / 2:
        return
    if len(telling := list(filter(gives_it_away, possible))) > len(problems) / 2:
        raise InputError(
            f"{spec.place('benchmarks')}: {len(telling):,} of {len(problems):,} problems state their gold answer, "
            f"such as '{telling[0].id}', so accuracy would measure copying. Name the column that holds the question "
            "alone, with columns: {problem: NAME}."
        )

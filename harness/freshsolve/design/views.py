"""What an arm is shown of its candidates."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from freshsolve.answers import Rule, canonical, find_all, matches_gold
from freshsolve.design.asking import Shown
from freshsolve.design.candidates import Candidate
from freshsolve.design.runs import SetRun
from freshsolve.design.seeds import Identity, draw

MASK = "[hidden]"
GRADED_VIEWS = ("masked", "substituted", "placebo")  # the grader has a hand in their texts


def show(view: str, chosen: SetRun, read: Sequence[Candidate], rule: Rule) -> list[Shown]:
    match view:
        case "none":
            return []
        case "answers":
            return [Shown("", candidate.shown.answer, candidate.shown.scores) for candidate in read]
        case "masked":
            return [_with_answer(candidate.shown, MASK, rule) for candidate in read]
        case "substituted":
            pairs = zip(read, chosen.injected, strict=True)
            return [_with_answer(candidate.shown, value, rule) for candidate, value in pairs]
        case "placebo":
            return [candidate.shown for candidate in chosen.placebo]
    return [candidate.shown for candidate in read]


def _with_answer(candidate: Shown, value: str | None, rule: Rule) -> Shown:
    """The candidate with `value` in its answer field and in every one of its boxes."""
    if value is None:
        return replace(candidate, answer=None)
    pieces, position = [], 0
    for answer in find_all(candidate.text, rule._replace(after_think=False)):
        pieces += [candidate.text[position : answer.text_start], value]
        position = answer.text_start + len(answer.text)
    return replace(candidate, text="".join([*pieces, candidate.text[position:]]), answer=value)


def injected_values(answers: Sequence[str | None], gold: str, identity: Identity) -> tuple[str | None, ...]:
    """For each answer a wrong one that no candidate gave. Candidates that agreed still do, and only they."""
    taken = {canonical(answer) for answer in answers if answer is not None}
    values: dict[Hashable, str] = {}
    for answer in filter(None, answers):
        if canonical(answer) not in values:
            options = _lookalikes(answer, (*identity, len(values)))
            value = next(v for v in options if canonical(v) not in taken and not matches_gold(v, gold))
            values[canonical(answer)] = value
            taken.add(canonical(value))
    return tuple(None if answer is None else values[canonical(answer)] for answer in answers)


def _lookalikes(answer: str, identity: Identity) -> Iterator[str]:
    """The answer with its first number, or its choice, drawn anew. Failing that, ever longer integers."""
    number = re.search(r"[0-9]{1,18}", answer)
    for attempt in range(50):
        if number:
            low = 10 ** (len(number[0]) - 1)
            yield f"{answer[: number.start()]}{low + draw(*identity, attempt) % (9 * low)}{answer[number.end() :]}"
        elif re.fullmatch("[A-J]", answer):
            yield "ABCDEFGHIJ"[draw(*identity, attempt) % (4 + attempt // 8)]
    for digits in count(2):
        yield str(draw(*identity, digits) % 10**digits)


def placebo(own: Sequence[Candidate], donors: Sequence[Candidate], gold: str) -> list[Candidate]:
    """For each candidate, the other problems' sample nearest in length. None happens to give this gold."""
    free = [donor for donor in donors if not matches_gold(donor.shown.answer or "", gold)]
    chosen = []
    for candidate in own[: len(free)]:
        distances = [abs(len(donor.shown.text) - len(candidate.shown.text)) for donor in free]
        chosen.append(free.pop(distances.index(min(distances))))
    return chosen

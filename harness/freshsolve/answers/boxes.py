r"""The first and the final boxed answer. Boxes in a list, as in `\boxed{-8} and \boxed{8}`, are one answer."""

import re
from collections.abc import Iterable, Iterator

from freshsolve.answers.equivalence import equivalent
from freshsolve.answers.rules import BOXED, Answer, Extraction
from freshsolve.answers.scanner import BOX_OPEN, UNESCAPED_BOX, scan

_LONGEST_GAP = 80
_LAYOUT = r"(?:[\s$*~{}]|\\[ ,;:!()\[\]]|\\(?:text|textbf|mathrm|mbox|displaystyle)\b)*+"
_NAME = r"(?<![\w\\])[a-zA-Z](?:_\w|_\{\w+\})? ?= ?"
# Space alone joins nothing: that is how a model repeats or corrects itself.
_JOINT = re.compile(rf"(?:{_LAYOUT}(?:[,;]|and\b|or\b|\\q?quad\b))++{_LAYOUT}(?:{_NAME}{_LAYOUT})?")
_JOINT_BEFORE = re.compile(rf"\}}{_JOINT.pattern}\Z")
_NAME_BEFORE = re.compile(rf"({_NAME}){_LAYOUT}\Z")


def boxed_answers(text: str, start: int = 0) -> Extraction:
    opening = _listed_together(text, _while_joints_follow(text, scan(text, BOXED, start)))
    if not opening:
        return Extraction(None, None)
    first = _as_one(text, opening)
    closing = _last_list(text, first.end)
    return Extraction(first, _as_one(text, closing) if closing else first)


def _while_joints_follow(text: str, boxes: Iterable[Answer]) -> Iterator[Answer]:
    """The next box may be far off, so it is looked for only if it could be joined to this one."""
    for box in boxes:
        yield box
        if not _JOINT.match(text, box.end, box.end + _LONGEST_GAP + 1):
            return


def _listed_together(text: str, boxes: Iterable[Answer]) -> list[Answer]:
    """The first box and those that are joined to it. The boxes may come in either direction."""
    listed: list[Answer] = []
    for box in boxes:
        if listed:
            gap_start, gap_end = min(box.end, listed[-1].end), max(box.start, listed[-1].start)
            if gap_end - gap_start > _LONGEST_GAP or not _JOINT.fullmatch(text, gap_start, gap_end):
                break
        listed.append(box)
    return listed


def _last_list(text: str, after: int) -> list[Answer]:
    """From the last box and then ever longer tails, since a capped response may repeat its box hundreds of times.

    A box that opens makes the scanner forget all before it, so a tail read from there reads as the whole does.
    """
    last_mark = max(text.rfind("\\boxed", after), after)
    start, reach = len(text), len(text) - last_mark
    listed: list[Answer] = []
    while start > after:
        start, reach = max(after, len(text) - reach), reach * 4
        if opening := (UNESCAPED_BOX if start > after else BOX_OPEN).search(text, start):
            boxes = list(scan(text, BOXED, opening.start()))
            listed = _listed_together(text, reversed(boxes))
            if len(listed) < len(boxes) or (listed and not _may_follow_a_box(text, listed[-1])):
                break
    return listed[::-1]


def _may_follow_a_box(text: str, box: Answer) -> bool:
    """Whether a list could go on before it."""
    return _JOINT_BEFORE.search(text, max(0, box.start - _LONGEST_GAP - 1), box.start) is not None


def _as_one(text: str, boxes: list[Answer]) -> Answer:
    first, last = boxes[0], boxes[-1]
    if len(boxes) == 1:
        return first
    names = [_NAME_BEFORE.search(text, max(0, box.start - 20), box.start) for box in boxes]
    values = [box.text for box in boxes]
    if all(names):
        values = [name[1] + value for name, value in zip(names, values, strict=True) if name]
    several_names = len({name[1].rstrip("= ") for name in names if name}) > 1
    if not several_names and all(equivalent(first.text, box.text) for box in boxes):
        return first._replace(end=last.end)  # one value said twice, as in "1/2, or 0.5"
    separator = " or " if re.search(r"\bor\b", text[boxes[-2].end : last.start]) else ", "
    return Answer(separator.join(values), first.start, last.end, first.text_start)

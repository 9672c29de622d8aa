"""Jinja's sandbox, with a bound on the work and the memory that a template may take."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from types import FrameType
from typing import Any

from jinja2 import Environment, StrictUndefined, Template
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

MOST_STEPS = 200_000
MOST_CHARACTERS = 32_000_000
_WIDE_FIELD = re.compile(r"(?:%|\{[^{}:]*:)[^\s%{}\d]{0,3}(?:\d*\.)?\d{8}")  # as in "%999999999s"
_MULTIPLYING = ("center", "ljust", "rjust", "zfill", "indent", "expandtabs", "replace", "join", "batch", "slice")


class TooMuchWork(Exception):
    def __init__(self) -> None:
        super().__init__(f"a template may take {MOST_STEPS:,} steps and make {MOST_CHARACTERS:,} characters")


def _size(value: object) -> int:
    if isinstance(value, int):
        return abs(value)
    return len(value) if isinstance(value, str | list | tuple) else 1


def _check_call(name: str, values: Iterable[object]) -> None:
    """Before it runs, since one call can ask for any amount of memory."""
    sizes = sorted(map(_size, values))
    if name in _MULTIPLYING and sizes and (sizes[-1] > MOST_CHARACTERS or math.prod(sizes[-2:]) > 32 * MOST_CHARACTERS):
        raise TooMuchWork


def _bounded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def checked(*values: Any, **named: Any) -> Any:
        _check_call(name, [*values, *named.values()])
        if name == "format" and _WIDE_FIELD.search(str(values[0])):
            raise TooMuchWork
        return function(*values, **named)

    return checked


class _Bounded(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(["*", "**", "%"])

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if isinstance(left, int) and isinstance(right, int):
            bits = left.bit_length() * abs(right) if operator == "**" else left.bit_length() + right.bit_length()
            too_much = bits > 10_000
        elif operator == "%":
            too_much = isinstance(left, str) and bool(_WIDE_FIELD.search(left))
        else:
            too_much = _size(left) * _size(right) > MOST_CHARACTERS
        if too_much:
            raise TooMuchWork
        return super().call_binop(context, operator, left, right)

    def call(self, context: Context, function: Any, /, *values: Any, **named: Any) -> Any:
        name, owner = getattr(function, "__name__", ""), getattr(function, "__self__", None)
        _check_call(name, [owner, *values, *named.values()])
        return super().call(context, function, *values, **named)

    def getattr(self, owner: Any, attribute: str) -> Any:
        if attribute.startswith("format") and isinstance(owner, str) and _WIDE_FIELD.search(owner):
            raise TooMuchWork
        value = super().getattr(owner, attribute)
        if isinstance(value, str | list) and len(value) > MOST_CHARACTERS:
            raise TooMuchWork
        return value


_OPTIONS: dict[str, Any] = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
TRUSTED = Environment(**_OPTIONS)  # for the built-in templates: guarding one takes longer than rendering it
SANDBOX = _Bounded(**_OPTIONS)
SANDBOX.filters |= {
    name: _bounded(name, SANDBOX.filters[name]) for name in (*_MULTIPLYING, "format") if name in SANDBOX.filters
}
TRUSTED.globals.clear()  # they use none, and each is copied for every prompt
del SANDBOX.globals["lipsum"]  # random text, of any length


def render_within_bounds(template: Template, values: Mapping[str, Any]) -> str:
    """Steps are counted, not timed, so that a template passes or fails alike on every machine."""
    steps = 0

    def step(frame: FrameType, event: str, _: object) -> Any:
        nonlocal steps
        if frame.f_code.co_filename != "<template>":
            return None
        steps += 1
        longest = max((len(v) for v in frame.f_locals.values() if isinstance(v, str | list)), default=0)
        if steps > MOST_STEPS or longest > MOST_CHARACTERS:
            raise TooMuchWork
        return step

    pieces, length, previous = [], 0, sys.gettrace()
    sys.settrace(step)
    try:
        for piece in template.generate(values):
            pieces.append(piece)
            if (length := length + len(piece)) > MOST_CHARACTERS:
                raise TooMuchWork
    finally:
        sys.settrace(previous)
    return "".join(pieces)

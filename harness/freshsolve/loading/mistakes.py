"""pydantic's errors, in the words of a spec."""

import re
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from freshsolve.design.arms import ARMS
from freshsolve.design.graders import GRADERS
from freshsolve.errors import suggest
from freshsolve.loading.places import Keys
from freshsolve.spec import ArmSettings, GraderSettings, OutcomesSpec, Spec
from freshsolve.spec.base import Section

_PATTERNS = {
    "engine": "use vllm, transformers, or a URL such as http://localhost:8000/v1",
    "function": "write file.py:name",
    "api_key_env": "give the name of an environment variable, not the key",
}
_REQUIRED: dict[Keys, str] = {
    ("pool",): "this is required, unless 'outcomes' gives results made elsewhere. Add pool: {samples: 24}.",
    ("arms",): "this is required. Add arms: [aggregate, no_candidate, vote].",
}


def mistakes(error: ValidationError) -> list[tuple[Keys, str]]:
    # A misspelt key is also a missing one; the first message is the useful one.
    details = sorted(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
    return [(_keys(detail), _explain(detail)) for detail in details if not _follows(detail, details)]


def _keys(detail: ErrorDetails) -> Keys:
    """Without the names that pydantic gives to the branches of a union."""
    return tuple(key for key in detail["loc"] if not re.search(r"\[|^constrained-", str(key)))


def _follows(detail: ErrorDetails, details: list[ErrorDetails]) -> bool:
    """A list is not also too short because its only item is wrong."""
    keys = detail["loc"]
    return detail["type"] == "too_short" and any(d is not detail and d["loc"][: len(keys)] == keys for d in details)


def _sections(annotation: Any) -> Iterator[type[Section]]:
    if annotation is ArmSettings:
        yield from ARMS
    elif annotation is GraderSettings:
        yield from GRADERS
    elif isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections(argument)


def _valid_keys(keys: Keys) -> list[str]:
    sections: list[type[Section]] = [Spec, OutcomesSpec]
    for key in keys[:-1]:
        fields = [section.model_fields[str(key)] for section in sections if key in section.model_fields]
        if fields:  # otherwise it is the name or the position of an entry
            sections = [inner for field in fields for inner in _sections(field.annotation)]
    return list(dict.fromkeys(name for section in sections for name in section.model_fields))


def _explain(detail: ErrorDetails) -> str:
    keys = _keys(detail)
    match detail["type"]:
        case "extra_forbidden" if keys[-1] in _valid_keys(keys):
            return "this does not go with the name or the other keys here. Remove it, or choose another name."
        case "extra_forbidden":
            return f"unknown key. {suggest(keys[-1], _valid_keys(keys))}"
        case "missing":
            return _REQUIRED.get(keys, "this is required. Add it.")
        case "literal_error":
            valid = re.findall(r"'([^']+)'", detail["ctx"]["expected"])
            return f"unknown value '{detail['input']}'. {suggest(detail['input'], valid)}"
        case "string_pattern_mismatch":
            return _PATTERNS.get(str(keys[-1]), "a name may have letters, digits and _ . + - only") + "."
        case "model_type" | "dict_type":
            return "this must be a mapping, such as {key: value}."
        case "tuple_type":
            return "this must be a list, such as [a, b]."
        case "value_error":
            return f"{detail['ctx']['error']}."
    return f"{detail['msg'].replace('Input should', 'this must')}, not {str(detail['input'])[:60]!r}."

"""Claims as the store records them, to tell later which were declared before their data existed."""

from pathlib import Path
from typing import Any

from freshsolve.generation.keys import digest
from freshsolve.spec import Spec

Declared = dict[str, tuple[str, dict[str, Any]]]


def declarations(spec: Spec) -> Declared:
    """Each claim's digest and content: all that decides its verdict, given the data.

    Defaults are left out, so that a field added in a later version changes no digest.
    """
    answers = spec.answers.model_dump(exclude={"instruction"}, exclude_defaults=True)
    grading: dict[str, Any] = {"answers": answers | {"pattern": spec.answers.pattern}}
    if spec.grader.name != "answers":
        grading["grader"] = [spec.grader.name, spec.grader.code and Path(spec.grader.code).name]
    declared = {}
    for name, claim_id, claim in spec.claims():
        content = claim.model_dump(exclude={"published", "assume"}, exclude_defaults=True) | grading
        content["scoring"] = claim.scoring or spec.scoring
        content["family"] = {"name": name} | spec.families[name].model_dump(exclude={"claims"}, exclude_defaults=True)
        declared[claim_id] = (digest(content), content)
    return declared


def digests_of(claims: Declared) -> dict[str, str]:
    return {claim_id: its_digest for claim_id, (its_digest, _) in claims.items()}


def digest_in_format_1(content: dict[str, Any]) -> str:
    """It left out the default pattern, which was `boxed` then and is `auto` now."""
    answers = dict(content["answers"])
    if answers["pattern"] in ("auto", "boxed"):
        del answers["pattern"]
    return digest(content | {"answers": answers})

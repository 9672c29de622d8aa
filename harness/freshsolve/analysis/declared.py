"""Which claims were declared before their data existed."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from freshsolve.artifacts import Evidence, RunEvidence
from freshsolve.generation import history
from freshsolve.generation.declarations import declarations, digest_in_format_1, digests_of
from freshsolve.generation.study_records import ClaimList
from freshsolve.spec import Claim


def _digests_in_force(lists: list[ClaimList], generation: int) -> dict[str, str]:
    """Of the claims as they stood when this generation arrived."""
    in_force: dict[str, str] = {}
    for listed in lists:
        if listed.last_generation >= generation:
            break
        if listed.whole:
            in_force.clear()
        in_force |= digests_of(listed.claims)
    return in_force


def late_claims(evidence: RunEvidence) -> set[str]:
    """Those that did not stand as they now do when the first generation of their arms was stored."""
    firsts = evidence.first_arrival
    current, late = declarations(evidence.spec), set()
    for _, claim_id, claim in evidence.spec.claims():
        first = min((firsts[arm] for arm in claim.arms if arm in firsts), default=firsts.get("pool"))
        if first is None:
            continue
        its_digest, content = current[claim_id]
        if _digests_in_force(evidence.claim_lists, first).get(claim_id) not in (
            its_digest,
            digest_in_format_1(content),
        ):
            late.add(claim_id)
    return late


def _lists_since_the_data(evidence: RunEvidence) -> list[ClaimList]:
    """From the one that stood when the data began. Earlier runs, on other generations, had their own claims."""
    if not evidence.first_arrival:
        return []
    first = min(evidence.first_arrival.values())
    before = sum(listed.last_generation < first for listed in evidence.claim_lists)
    return evidence.claim_lists[max(0, before - 1) :]


def withdrawn_claims(evidence: RunEvidence) -> list[str]:
    current = {claim_id for _, claim_id, _ in evidence.spec.claims()}
    return sorted({claim_id for listed in _lists_since_the_data(evidence) for claim_id in listed.claims} - current)


def _question(content: Mapping[str, Any]) -> str:
    fields = {name: value for name, value in content.items() if name in Claim.model_fields}
    return history.question_of(Claim.model_validate(fields))


def _withdrawn_from(evidence: RunEvidence, family: str) -> int:
    """Taking a claim out of a family, or swapping it for a surer one, would make Holm easier on the rest."""
    claims = evidence.spec.families[family].claims
    largest, asked = len(claims), set[str]()
    for listed in _lists_since_the_data(evidence):
        by_family: dict[str, dict[str, Any]] = {}
        for claim_id, (_, content) in listed.claims.items():
            by_family.setdefault(content["family"]["name"], {})[claim_id] = content
        for name, members in by_family.items():
            if name == family or not members.keys().isdisjoint(claims):
                largest = max(largest, len(members))
                asked.update(() if listed.trial else map(_question, members.values()))
    return max(largest - len(claims), len(asked.difference(map(history.question_of, claims.values()))))


class Corrections(NamedTuple):
    """For what the study tried before."""

    tries: Mapping[str, int]  # by claim
    withdrawn: int = 0  # claims that the family has had since its data began, and has no longer


def corrections_of(evidence: Evidence, family: str, now: history.RunSummary) -> Corrections:
    claims = evidence.spec.families[family].claims
    return Corrections(
        tries={claim_id: history.tries(claim_id, now, evidence.history) for claim_id in claims},
        withdrawn=_withdrawn_from(evidence, family) if isinstance(evidence, RunEvidence) else 0,
    )

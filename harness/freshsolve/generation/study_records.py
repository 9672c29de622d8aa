"""What the store keeps of each study: its claims at the start of each run, and its completed runs."""

from typing import Any, NamedTuple

import orjson

from freshsolve.generation.database import Database, now
from freshsolve.generation.declarations import Declared, digests_of
from freshsolve.generation.keys import digest


class ClaimList(NamedTuple):
    """A study's claims at the start of a run."""

    position: int  # among the study's lists
    claims: Declared
    time: str
    last_generation: int  # the newest one that existed then
    whole: bool  # formats 1 and 2 listed only the claims that were new or changed
    trial: bool = False  # whether the run was one, and so gave no verdicts


class StudyRecords(Database):
    def _newest_generation(self) -> int:
        return int(self._rows("SELECT IFNULL(MAX(id), 0) FROM generations")[0][0])

    def declare(self, study: str, claims: Declared, trial: bool) -> None:
        """Keeps the claims as they are now, unless they are as they were last time."""
        with self._transaction():
            earlier = self.claim_lists(study)
            last = earlier[-1] if earlier else None
            if last and last.whole and last.trial == trial and digests_of(last.claims) == digests_of(claims):
                return
            position = 1 + max([0, *(listed.position for listed in earlier)])
            self._put_claim_list(study, ClaimList(position, claims, now(), self._newest_generation(), True, trial))

    def _put_claim_list(self, study: str, listed: ClaimList) -> None:
        position, claims, *rest = listed
        row = (study, position, orjson.dumps(claims, option=orjson.OPT_SORT_KEYS).decode(), *rest)
        self._db.execute("INSERT OR IGNORE INTO claim_lists VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def claim_lists(self, study: str) -> list[ClaimList]:
        """The earliest first."""
        lists = self._partial_claim_lists(study)
        query = "SELECT position, claims, time, last_generation, whole, trial FROM claim_lists WHERE study = ?"
        for position, stored, time, last_generation, whole, trial in self._rows(query, study):
            claims = {claim: (its_digest, content) for claim, (its_digest, content) in orjson.loads(stored).items()}
            lists.append(ClaimList(position, claims, time, last_generation, bool(whole), bool(trial)))
        return sorted(lists, key=lambda listed: (listed.last_generation, listed.position))

    def _partial_claim_lists(self, study: str) -> list[ClaimList]:
        """From the table of formats 1 and 2. Their positions are below those of any whole list."""
        query = "SELECT claim, digest, time, last_generation, declared FROM declarations WHERE study = ? ORDER BY rowid"
        rows = self._rows(query, study)
        lists: dict[int, ClaimList] = {}
        for position, (claim, its_digest, time, last_generation, content) in enumerate(rows, -len(rows)):
            listed = lists.setdefault(last_generation, ClaimList(position, {}, time, last_generation, whole=False))
            listed.claims[claim] = (its_digest, orjson.loads(content))
        return list(lists.values())

    def studies_with_claims(self) -> list[str]:
        return [study for (study,) in self._rows("SELECT study FROM claim_lists UNION SELECT study FROM declarations")]

    def record_run(self, study: str, summary: object) -> None:
        with self._transaction():
            row = (study, digest(summary), now(), orjson.dumps(summary).decode())
            self._db.execute("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?)", row)

    def runs(self, study: str) -> list[Any]:
        """The summaries of the study's completed runs, the earliest first."""
        rows = self._rows("SELECT summary FROM runs WHERE study = ? ORDER BY rowid", study)
        return [orjson.loads(summary) for (summary,) in rows]

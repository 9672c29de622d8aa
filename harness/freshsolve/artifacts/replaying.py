"""Turn what the store holds of an experiment into evidence, each problem once."""

from collections import Counter
from pathlib import Path

from freshsolve.artifacts.evidence import RunEvidence
from freshsolve.artifacts.regrading import Regrading
from freshsolve.artifacts.scoring import Scorer
from freshsolve.artifacts.tables import Tables
from freshsolve.artifacts.texts import Texts
from freshsolve.data.records import Problem
from freshsolve.design import Experiment, ProblemRun
from freshsolve.design.asking import Refusal
from freshsolve.design.record import Record, record_of
from freshsolve.errors import IncompleteError
from freshsolve.generation import Keys, Manifest, Replay, Store, walk
from freshsolve.generation.changes import changed
from freshsolve.generation.health.log import ReplyLog
from freshsolve.generation.refusals import TRY_AGAIN


def _refused(experiment: Experiment, replay: Replay) -> dict[Problem, Refusal]:
    """Of the problems that are in. Others may have been asked for, to lend their samples to a placebo."""
    return {problem: refusal for problem in experiment.problems if (refusal := replay.refusal(problem))}


def _check_whole(experiment: Experiment, source: Path, manifest: Manifest | None, replay: Replay, pools: int) -> None:
    spec, refused = experiment.spec, _refused(experiment, replay)
    if manifest and manifest.complete:
        of_the_run = set(manifest.keys)
        if replay.missing.keys() - of_the_run:
            raise changed(spec, source, f"it lacks {replay.describe_missing()}")
        others = Counter(role for key, role in replay.roles.items() if key not in of_the_run)
        for role in (*others, *replay.reworded_roles()):
            raise changed(spec, source, f"the requests of {role} are not those that it made")
        for problem, refusal in refused.items():
            if (problem.benchmark, problem.id) in (manifest.record or {}):
                raise changed(spec, source, f"the requests of {refusal.role} are not those that it made")
    if len(refused) == len(experiment.problems):
        raise IncompleteError(
            f"{spec.folder(source)} has no verdicts: the server refused every problem, as with "
            f"{min(refused.values()).reason}. Mend the prompt or the server's filter; {TRY_AGAIN}."
        )
    if replay.missing:
        raise IncompleteError(
            f"{spec.folder(source)} is incomplete, so it has no verdicts: {len(replay.found):,} generations are "
            f"stored, and {pools} of {len(experiment.problems)} pools are whole. "
            f"Missing: {replay.describe_missing()}. "
            f"If no run is under way, resume it with `freshsolve run {spec.path}`."
        )


class Replaying:
    def __init__(
        self, experiment: Experiment, store: Store, source: Path, manifest: Manifest | None, earlier_record: Record
    ) -> None:
        self._experiment, self._spec = experiment, experiment.spec
        self._store, self._source, self._manifest = store, source, manifest
        self._earlier_record, self._record = earlier_record, dict(earlier_record)
        self._texts, self._regrading = Texts(source, experiment.imported), Regrading()
        self._log = ReplyLog(self._spec.scoring)
        self._replay = Replay(store, Keys(manifest.identities if manifest else {}), self._log)
        self._scorer = Scorer(experiment, self._replay)
        self._walked = 0

    async def _visit(self, problem: Problem, run: ProblemRun | None) -> None:
        if run is None:
            return
        ids = (problem.benchmark, problem.id)
        self._log.add_pool(run)
        self._log.add_arms(run)
        if ids in self._earlier_record:
            run = self._regrading.still_in_their_strata(run, self._earlier_record[ids], self._spec.scoring)
        else:
            self._record[ids] = record_of(run, self._spec.scoring)
        await self._scorer.add(run)
        self._texts.add(run)

    async def up_to(self, reached: int | None) -> RunEvidence:
        """Of the first so many problems, or of all. It says nothing of the input files.

        It can be asked again for more, which outdates its last answer. Once it has raised, it is of no further use.
        """
        experiment, replay, scorer = self._experiment.up_to(reached), self._replay, self._scorer
        timed = await walk(experiment, replay, self._visit, start=self._walked)
        self._walked = len(experiment.problems)
        _check_whole(experiment, self._source, self._manifest, replay, len(scorer.rows["problems"]))
        starts = self._store.starts()
        scorer.add_timed(timed, starts)
        return RunEvidence(
            spec=self._spec,
            tables=Tables.from_rows(scorer.rows),
            texts=self._texts,
            source=self._source,
            manifest=self._manifest,
            problems=list(experiment.all_problems),
            imported_digest=None,
            history=self._store.runs(self._spec.name),
            schedule=experiment.schedule,
            input_notes=(),
            replies=self._log,
            refused=_refused(experiment, replay),
            refused_keys=replay.refusals.keys,
            imported=experiment.imported,
            function_results=replay.results,
            keys=sorted(replay.found),
            engines=[starts[start] for start in sorted({stored.start for stored in replay.found.values()})],
            claim_lists=self._store.claim_lists(self._spec.name),
            record=self._record,
            regrading=self._regrading,
            first_arrival=scorer.first_arrival,
            seconds=scorer.seconds,
        )

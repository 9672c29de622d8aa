"""Generation against the simulated server. Usage: generation.py ROLLOUTS [overhead] [faults] [kills] [throughput]"""

import asyncio
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from common import FRESHSOLVE, paper_spec, server, server_figures

from freshsolve import study
from freshsolve.calls import Request
from freshsolve.data.records import Problem
from freshsolve.design import Experiment, Reply
from freshsolve.engines.http import HttpEngine
from freshsolve.generation import prepare
from freshsolve.loading import load
from freshsolve.study.generating import generate
from freshsolve.tasks import together

WHOLE = {"cut": None}


def run(spec: Path) -> None:
    assert not generate([load(spec)], spec.parent)


def same_tables(*specs: Path) -> bool:
    a, b = (study.audit(spec, spec.parent).evidence.tables for spec in specs)
    return a.agree_with(b)


def query(folder: Path, sql: str) -> list[Any]:
    with closing(sqlite3.connect(folder / "store.sqlite", timeout=60)) as database:
        return database.execute(sql).fetchall()


def overhead(rollouts: Path, folder: Path) -> None:
    for mode, problems, pool in (("whole", 60, WHOLE), ("tokens", 6, WHOLE), ("tokens", 6, {})):
        with server(rollouts, "--mode", mode, "--long-aggregates") as url:
            spec = paper_spec(folder / f"{mode}{len(pool)}", rollouts, url, problems, pool=pool)
            began = time.process_time()
            run(spec)
            cpu = time.process_time() - began
        ((calls, size, tokens),) = query(
            spec.parent, "SELECT COUNT(*), AVG(LENGTH(text)), SUM(output_tokens) FROM generations"
        )
        if mode == "whole":
            print(f"{calls} replies of {size / 1000:.0f} KB in one event: {1000 * cpu / calls:.2f} ms of CPU each")
        else:
            print(f"one event a token, pool {'whole' if pool else 'cut'}: {tokens / cpu:,.0f} tokens a CPU second")


def faults(rollouts: Path, folder: Path) -> None:
    specs, counts = [], []
    for share in (0, 0.2):
        with server(rollouts, "--mode", "whole", "--faults", share) as url:
            specs.append(paper_spec(folder / str(share), rollouts, url))
            run(specs[-1])
            counts.append(len(server_figures(url)["seeds"]))
    print(f"20% faulted: {counts[1]} requests against {counts[0]}; tables equal: {same_tables(*specs)}")


def kills(rollouts: Path, folder: Path) -> None:
    settings, dice = {"problems": 30, "pool": WHOLE}, random.Random(0)
    with server(rollouts, "--mode", "whole") as url:
        run(clean := paper_spec(folder / "clean", rollouts, url, **settings))
        total = len(server_figures(url)["seeds"])
    with server(rollouts, "--speed", 400) as url:
        spec, safe, asked_again = (
            paper_spec(folder / "killed", rollouts, url, model={"concurrency": 16}, **settings),
            set(),
            0,
        )
        for moment in sorted(dice.sample(range(1, total), 20)):
            sent = len(server_figures(url)["seeds"])
            with subprocess.Popen(
                [FRESHSOLVE, "run", spec, "--out", spec.parent], stderr=subprocess.DEVNULL
            ) as process:
                while len(seeds := server_figures(url)["seeds"]) <= sent or len(set(seeds)) < moment:
                    time.sleep(0.02)
                time.sleep(dice.random() / 10)
                process.kill()
            asked_again += len(safe & set(server_figures(url)["seeds"][sent:]))
            stored = {seed for (seed,) in query(spec.parent, "SELECT seed FROM generations")}
            assert safe <= stored
            safe = stored
        run(spec)
        repeats = len(server_figures(url)["seeds"]) - total
    print(f"20 kills with 16 in flight: {repeats} of {total} requests repeated, {asked_again} of them committed ones")
    print(f"tables equal: {same_tables(clean, spec)}")


class Script:
    """What one would write without a harness: each phase to its end, with as many requests in flight."""

    def __init__(self, engine: HttpEngine) -> None:
        self.engine, self.slots = engine, asyncio.Semaphore(engine.concurrency)
        self.together = together

    async def generate(self, problem: Problem, role: str, request: Request, made: str | None = None) -> Reply:
        async with self.slots:
            return Reply("", await self.engine.generate(request, lambda count: None))


async def phase_by_phase(path: Path) -> None:
    experiment = prepare(spec := load(path), None)
    await (engine := HttpEngine(spec.model)).identify()
    await engine.start()
    script = Script(engine)
    pools = await asyncio.gather(*(experiment.pools.run(problem, script) for problem in experiment.problems))
    for arm in spec.arms:
        phase = Experiment(spec.model_copy(update={"arms": (arm,)}), experiment.problems)
        await asyncio.gather(*(phase.run_arms(pool, script) for pool in pools))
    await engine.close()


def throughput(rollouts: Path, folder: Path) -> None:
    shared, baseline = {"share_fresh": True}, 0.0
    for name, changes in {
        "phase by phase": {"pool": WHOLE},
        "overlap": {"pool": WHOLE},
        "overlap, first-answer stop": {},
        "overlap, shared fresh solves": {"pool": WHOLE, "sets": shared},
        "all three": {"sets": shared},
    }.items():
        with server(rollouts) as url:
            spec = paper_spec(folder / name, rollouts, url, **changes)
            run(spec) if baseline else asyncio.run(phase_by_phase(spec))
            found = server_figures(url)
        baseline = baseline or found["seconds"]
        print(
            f"{name}: {found['seconds'] / 3600:.2f} simulated hours ({baseline / found['seconds']:.2f}×), "
            f"{found['tokens'] / 1e6:.1f}M tokens, {len(found['seeds'])} calls, {found['full']:.1%} full"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (overhead, faults, kills, throughput)}
    for chosen in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[chosen](Path(sys.argv[1]), Path(scratch))

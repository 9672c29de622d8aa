"""A simulated inference server on loopback. Its texts and lengths are real rollouts'; its speed is a model.

The model is of Qwen3-4B on an A100 80 GB: each step reads the weights and the whole cache from memory.
"""

import argparse
import asyncio
import random
import re
import socket
import time
from collections import deque
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import orjson
from aiohttp import web
from common import rows

STEP, PER_CACHED_TOKEN, PER_PROMPT_TOKEN = 0.006, 147_456 / 1.6e12, 1 / 20_000  # seconds
SLOTS, CACHE_TOKENS = 128, 440_000
STEPS_AN_EVENT = 48
AGGREGATE_TOKENS = 1737  # the paper's mean


@dataclass(eq=False)
class Job:
    prompt: int
    tokens: int
    written: int = 0
    progress: asyncio.Queue[int] = field(default_factory=asyncio.Queue)


class Batching:
    """Continuous batching. When the cache is full, the newest request waits and is later recomputed."""

    def __init__(self, speed: float) -> None:
        self.speed, self.waiting, self.running = speed, deque[Job](), list[Job]()
        self.busy = self.busy_at_last_request = 0.0  # real seconds, weighted by how full it was
        self.tokens = 0

    def drop(self, job: Job) -> None:
        for place in (self.waiting, self.running):
            if job in place:
                place.remove(job)

    async def run(self) -> None:
        clock = time.perf_counter()
        while True:
            used, prefill = sum(job.prompt + job.written for job in self.running), 0
            while used > CACHE_TOKENS:
                self.waiting.appendleft(job := self.running.pop())
                used -= job.prompt + job.written
            while self.waiting and len(self.running) < SLOTS:
                if used + (size := self.waiting[0].prompt + self.waiting[0].written) > 0.97 * CACHE_TOKENS:
                    break
                self.running.append(self.waiting.popleft())
                used, prefill = used + size, prefill + size
            batch, full = list(self.running), 1 if self.waiting else len(self.running) / SLOTS
            cost = (STEPS_AN_EVENT * (STEP + used * PER_CACHED_TOKEN) + prefill * PER_PROMPT_TOKEN) / self.speed
            clock += cost
            await asyncio.sleep(max(0, clock - time.perf_counter()))
            self.busy += full * cost
            for job in batch:
                new = min(STEPS_AN_EVENT, job.tokens - job.written)
                job.written, self.tokens = job.written + new, self.tokens + new
                job.progress.put_nowait(job.written)
                if job.written == job.tokens:
                    self.drop(job)


def event(text: str, prompt: int, written: int, finish: str | None = None) -> bytes:
    choice = {"index": 0, "delta": {"content": text}, "logprobs": None, "finish_reason": finish}
    usage = {"prompt_tokens": prompt, "total_tokens": prompt + written, "completion_tokens": written}
    head = {"id": "chatcmpl-" + "0" * 32, "object": "chat.completion.chunk", "created": 0, "model": "simulated"}
    return b"data: " + orjson.dumps(head | {"choices": [choice], "usage": usage}) + b"\n\n"


class Simulated:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.engine, self.dice = options, Batching(options.speed), random.Random(0)
        problems: dict[str, list[tuple[str, int, str]]] = {}
        for row in rows(options.rollouts):
            problems.setdefault(row["problem"], []).append((row["text"], row["output_tokens"], row["finish_reason"]))
        self.rollouts, self.seeds, self.arrivals = list(problems.values()), list[int](), list[float]()

    def reply(self, prompt: str, seed: int) -> tuple[str, int, str]:
        own = self.rollouts[int(re.findall(r"\d+", prompt[:12])[0]) % len(self.rollouts)]
        text, tokens, finish = random.Random(seed).choice(own)
        if "### Attempt" in prompt and tokens > AGGREGATE_TOKENS and not self.options.long_aggregates:
            return text[-len(text) * AGGREGATE_TOKENS // tokens :], AGGREGATE_TOKENS, "stop"
        return text, tokens, finish

    @staticmethod
    @cache
    def token_by_token(text: str, read: int, tokens: int, finish: str) -> bytes:
        ends = [len(text) * n // tokens for n in range(tokens + 1)]
        events = [event(text[ends[n - 1] : ends[n]], read, n) for n in range(1, tokens + 1)]
        return b"".join([*events, event("", read, tokens, finish)])

    async def chat(self, request: web.Request) -> web.StreamResponse:
        body = orjson.loads(await request.read())
        self.seeds.append(body["seed"])
        self.arrivals.append(time.perf_counter())
        self.engine.busy_at_last_request = self.engine.busy
        prompt = body["messages"][-1]["content"]
        (text, tokens, finish), read = self.reply(prompt, body["seed"]), len(prompt) // 3
        fault = (
            self.dice.choice(["429", "503", "reset", "cut", "abort"])
            if self.dice.random() < self.options.faults
            else ""
        )
        if fault.isdigit():
            return web.Response(status=int(fault))
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        if fault:
            await response.write(event(text[:100], read, 30, "abort" if fault == "abort" else None))
            if fault == "reset" and request.transport:
                request.transport.abort()
        elif self.options.mode == "tokens":
            await response.write(self.token_by_token(text, read, tokens, finish))
        elif self.options.mode == "whole":
            await response.write(event(text, read, tokens, finish))
        else:
            self.engine.waiting.append(job := Job(read, tokens))
            try:
                sent = 0
                while sent < tokens:
                    written = await job.progress.get()
                    piece, sent = text[len(text) * sent // tokens : len(text) * written // tokens], written
                    await response.write(event(piece, read, sent, finish if sent == tokens else None))
            except ConnectionError:  # the client has its answer
                pass
            finally:
                self.engine.drop(job)
        return response

    async def models(self, request: web.Request) -> web.Response:
        # Without a root, a model is known by its server's address, and two servers' keys would differ.
        card = {"id": "simulated", "root": "simulated", "owned_by": "vllm", "max_model_len": 262_144}
        return web.json_response({"data": [card]})

    async def figures(self, request: web.Request) -> web.Response:
        span = self.arrivals[-1] - self.arrivals[0] if self.arrivals else 0
        full = self.engine.busy_at_last_request / span if span else 0
        wall = time.perf_counter() - self.arrivals[0] if self.arrivals else 0
        return web.json_response(
            {"seeds": self.seeds, "tokens": self.engine.tokens, "full": full, "seconds": wall * self.engine.speed}
        )


async def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("rollouts", type=Path)
    parser.add_argument(
        "--mode", choices=["batching", "whole", "tokens"], default="batching", help="the last two take no time"
    )
    parser.add_argument("--speed", type=float, default=200, help="simulated seconds in a real one")
    parser.add_argument("--faults", type=float, default=0)
    parser.add_argument("--long-aggregates", action="store_true")
    simulated, app = Simulated(parser.parse_args()), web.Application(client_max_size=2**26)
    app.add_routes([web.post("/v1/chat/completions", simulated.chat)])
    app.add_routes([web.get("/v1/models", simulated.models), web.get("/v1/figures", simulated.figures)])
    await (runner := web.AppRunner(app, handler_cancellation=True)).setup()
    listener = socket.create_server(("127.0.0.1", 0))
    await web.SockSite(runner, listener, backlog=1024).start()
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    await simulated.engine.run()


if __name__ == "__main__":
    asyncio.run(main())

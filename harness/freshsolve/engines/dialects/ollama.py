"""Ollama, through its own API. Its OpenAI endpoint has no top_k and no context size, and cuts long prompts."""

from collections.abc import Iterator, Mapping
from typing import Any

import orjson

from freshsolve.calls import Message, Request
from freshsolve.engines.connection import Connection
from freshsolve.engines.dialects.base import Card, Dialect, Served, named
from freshsolve.engines.failures import ErrorReply
from freshsolve.errors import InputError
from freshsolve.spec import Model, Sampling
from freshsolve.spec.model import SERVER

_SMALLEST_CONTEXT = 2048


async def _digest(connection: Connection, card: Card) -> str:
    """Of the weights, the template and the parameters together."""
    digests = {entry["name"]: entry["digest"] for entry in (await connection.json("/api/tags"))["models"]}
    return str(digests[card["id"]])


class Ollama(Dialect):
    async def recognises(self, connection: Connection, cards: Mapping[str, Card]) -> bool:
        every_name_has_a_tag = all(":" in name for name in cards)
        return every_name_has_a_tag and "models" in await connection.optional("/api/tags")

    def listed_name(self, name: str) -> str:
        return name if ":" in name else f"{name}:latest"

    async def inspect(self, connection: Connection, model: Model, card: Card, context_needed: int) -> Served:
        digest = await _digest(connection, card)
        about = (await connection.json("/api/show", {"model": model.name})).get("model_info") or {}
        context = model.context or max(context_needed, _SMALLEST_CONTEXT)
        trained_for = about.get(f"{about.get('general.architecture')}.context_length") or context
        version = (await connection.json("/api/version"))["version"]
        return Served(weights=digest, context=min(context, trained_for), version=version)

    async def has_changed(self, connection: Connection, before: Card, now: Card, served: Served) -> bool:
        return await _digest(connection, now) != served.weights

    async def prepare(self, connection: Connection, model: Model, served: Served) -> None:
        """Both of these differ by release and by model, and Ollama reports neither. So they are tried."""

        async def ask(text: str, sampling: Sampling, seed: int) -> str:
            request = Request((Message(role="user", content=text),), sampling, seed)
            body = self.body(model, request, served) | {"stream": False}
            message = (await connection.json(self.chat_path, body, model.timeout))["message"]
            return str(message.get("thinking", "") + message["content"])

        assert served.context
        try:
            await ask("1 " * (served.context + 1), Sampling(max_tokens=1), 0)
        except ErrorReply as error:
            if not error.too_long:
                raise
        else:
            raise InputError(f"Ollama {served.version} cuts a prompt that exceeds its context. Update Ollama.")
        # A tiny top_p keeps one token, unless the temperature has flattened the distribution first.
        flat = Sampling(max_tokens=6, temperature=10, top_p=0.01)
        texts = {await ask("Say hi.", flat, seed) for seed in range(4)}
        served.cuts_before_temperature = len(texts) < 3

    def obstacles(self, sampling: Sampling, served: Served) -> Iterator[tuple[str, str]]:
        yield from super().obstacles(sampling, served)
        for setting in ("presence_penalty", "frequency_penalty", "repetition_penalty"):
            if getattr(sampling, setting) != SERVER and not sampling.is_neutral(setting):
                yield setting, "it ignores penalties for some models, and limits them to recent tokens for others"

    def _own_body(self, model: Model, request: Request, served: Served) -> dict[str, Any]:
        options = self.sampling_fields(request) | {"num_ctx": served.context, "typical_p": 1}
        body = {**self.chat(model, request), **self.always, "stream": True, "options": options}
        if effort := options.pop("think", None):
            body["think"] = False if effort == "none" else effort
        return body

    def event(self, line: bytes) -> Any:
        if not line.strip() or line.startswith(b":"):
            return None
        event = orjson.loads(line)
        if not isinstance(event, dict) or not isinstance(message := event.get("message"), dict):
            if "token repeat limit" in str(event):  # earlier releases just hang up
                return {"choices": [{"finish_reason": "repetition"}]}
            return event  # an error, which is read like any server's
        choice = {
            "delta": {"content": message.get("content"), "reasoning": message.get("thinking")},
            "finish_reason": event.get("done_reason"),
            "logprobs": {"content": event.get("logprobs")},
        }
        usage = {"prompt_tokens": event.get("prompt_eval_count"), "completion_tokens": event.get("eval_count")}
        return {"model": event.get("model"), "choices": [choice], "usage": usage if event.get("done") else None}


OLLAMA = Ollama(
    name="ollama",
    fields=named(
        *("seed", "temperature", "top_p", "top_k", "min_p", "presence_penalty", "frequency_penalty"),
        max_tokens="num_predict",
        repetition_penalty="repeat_penalty",
        reasoning_effort="think",
    ),
    always={"truncate": False, "shift": False},
    logprob_fields={"logprobs": True},
    chat_path="/api/chat",
    repeats_before_hanging_up=30,
)

"""What a kind of server takes, under which names, and what it reports. The defaults are OpenAI's wire format."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from freshsolve.calls import Request
from freshsolve.engines.connection import Connection
from freshsolve.engines.weights import folder_digest
from freshsolve.errors import InputError
from freshsolve.spec import Model, Sampling
from freshsolve.spec.model import NEUTRAL, SERVER

LEFT_TO_THE_SERVER = "left to the server"
Card = Mapping[str, Any]  # a model's entry in /models
# Each of these would change what a reply is, or which model gives it.
_NEVER_EXTRA = {"model", "models", "messages", "n", "best_of", "stream", "max_tokens", "max_completion_tokens", "seed"}
_NEVER_EXTRA |= {"provider", "logprobs", "chat_template_kwargs", "truncate_prompt_tokens", "transforms"}


def named(*settings: str, **renamed: str) -> dict[str, str]:
    """For `Dialect.fields`: settings that keep their names, and those that have another."""
    return {setting: setting for setting in settings} | renamed


@dataclass
class Served:
    """What a server says of its model. None stands for what it does not say."""

    root: str | None = None
    weights: object = None
    context: int | None = None
    version: str | None = None
    file: str | None = None  # the path of the one file that holds it
    facts: dict[str, Any] = field(default_factory=dict)  # more for the model's identity
    cuts_before_temperature: bool = False  # top_p and min_p see the distribution before temperature does


@dataclass(frozen=True, kw_only=True)
class Dialect:
    name: str
    hosts: tuple[str, ...] = ()  # it is detected at these hosts and under them,
    owner: str | None = None  # or by `owned_by` in /models, or by `recognises`
    fields: Mapping[str, str]  # each setting that it applies as the spec means it, and its name for it
    neutral_if_omitted: tuple[str, ...] = ()  # these are not sent at their neutral value
    highest: Mapping[str, float] = field(default_factory=dict)  # above this a setting is silently capped
    top_k_off: int | None = 0  # None if top_k has a default that cannot be turned off
    always: Mapping[str, Any] = field(default_factory=dict)  # in every request
    stream_options: tuple[str, ...] = ("include_usage",)
    logprob_fields: Mapping[str, Any] | None = None  # None if it gives no log-probabilities
    takes_template_kwargs: bool = False
    takes_provider: bool = False
    counts_as_it_goes: bool = False  # so a reply that is stopped at its first answer has token counts
    hosted: bool = False  # it may reason unseen, and a seed does not bring the same sample again
    lists_models: bool = True
    root_was_loaded: bool = False  # `root` in /models is the path or Hub id that it loaded, under whatever name
    replies_name_the_model: bool = True  # and not whatever an alias stands for
    key_header: str = "Authorization"
    chat_path: str = "chat/completions"
    concurrency: int = 32
    repeats_before_hanging_up: int | None = None  # it ends a stream, with no reason, after so many of one token

    async def recognises(self, connection: Connection, cards: Mapping[str, Card]) -> bool:
        return self.owner is not None and any(card.get("owned_by") == self.owner for card in cards.values())

    def listed_name(self, name: str) -> str:
        return name

    async def inspect(self, connection: Connection, model: Model, card: Card, context_needed: int) -> Served:
        """Must not load the model."""
        root = str(card["root"]) if card.get("root") else None
        folder = Path(root or model.name)
        is_here = folder.is_absolute() and os.access(folder / "config.json", os.R_OK)
        weights = folder_digest(folder) if is_here else card.get("meta")
        context = card.get("max_model_len") or card.get("context_length")
        return Served(root, weights, context if isinstance(context, int) else None)

    async def prepare(self, connection: Connection, model: Model, served: Served) -> None:
        """Adds to `served` what only generating needs."""

    async def has_changed(self, connection: Connection, before: Card, now: Card, served: Served) -> bool:
        """Whether the name stands for other weights than when it was inspected."""
        return now.get("root") != before.get("root")

    def sampling_facts(self, sampling: Sampling) -> dict[str, Any]:
        """Facts for the identity, where release 0.1.0 sent this sampling and the server applied another."""
        return {}

    async def count_prompt(self, connection: Connection, model: Model, request: Request) -> int | None:
        return None

    def obstacles(self, sampling: Sampling, served: Served) -> Iterator[tuple[str, str]]:
        """Each setting that would not be applied as the spec means it, and why."""
        for setting in NEUTRAL:
            value = getattr(sampling, setting)
            if value == SERVER or self._omits(sampling, setting):
                continue
            if setting not in self.fields:
                yield setting, "it has no such setting, or means another thing by it"
            elif setting == "top_k" and self.top_k_off is None and sampling.is_neutral(setting):
                yield setting, "it documents no way to turn that off"
            elif value > self.highest.get(setting, value):
                yield setting, f"it goes no higher than {self.highest[setting]:g}"
            elif setting in ("top_p", "min_p") and served.cuts_before_temperature and order_matters(sampling, setting):
                yield setting, "for this model it applies that before the temperature, and so keeps other tokens"

    def check(self, model: Model, request: Request, served: Served) -> dict[str, Any]:
        """What would be in force for such a request. Raises if that is not what the spec says."""
        sampling = request.sampling
        faults = [
            f"It cannot apply {setting}: {getattr(sampling, setting)} ({why}). "
            f"Change it, or write `{setting}: server` to take the server's own."
            for setting, why in self.obstacles(sampling, served)
        ]
        if sampling.reasoning_effort and "reasoning_effort" not in self.fields:
            faults.append("It ignores reasoning_effort. Remove it; extra_body can hold the server's own field.")
        if model.chat_template_kwargs and not self.takes_template_kwargs:
            faults.append("It ignores chat_template_kwargs. Remove them; extra_body can hold the server's own field.")
        if model.provider and not self.takes_provider:
            faults.append("It has no providers to choose from. Remove model.provider.")
        if self.takes_provider and not model.provider:
            faults.append("It mixes providers and quantisations. Name one in model.provider, such as deepinfra/bf16.")
        if request.logprob and self.logprob_fields is None:
            faults.append("It gives no log-probabilities. Use another score, or another server.")
        for name in self._overridden(model, sampling, served):
            faults.append(f"extra_body cannot hold '{name}', which freshsolve or another key of the spec decides.")
        if faults:
            raise InputError(f"The server ({self.name}) cannot do what the model section asks. {' '.join(faults)}")
        settings = settings_in_force(sampling) | {"dialect": self.name}
        if request.stop:
            settings["counts_at_first_answer"] = self.counts_as_it_goes
        return settings

    def _overridden(self, model: Model, sampling: Sampling, served: Served) -> list[str]:
        ours = self._own_body(model, Request((), sampling, 0), served)
        decided = {setting for setting in NEUTRAL if getattr(sampling, setting) != SERVER} | _NEVER_EXTRA
        found = []
        for name, value in sampling.extra_body.items():
            if isinstance(value, dict) and isinstance(ours.get(name), dict):
                found += [f"{name}.{inner}" for inner in value if inner in ours[name]]
            elif name in ours or name in decided:
                found.append(name)
        return found

    def _omits(self, sampling: Sampling, setting: str) -> bool:
        return setting in self.neutral_if_omitted and sampling.is_neutral(setting)

    def sampling_fields(self, request: Request) -> dict[str, Any]:
        """Under the server's names."""
        sampling = request.sampling
        values = vars(sampling) | {"seed": request.seed}
        if sampling.is_neutral("top_k"):
            values["top_k"] = self.top_k_off
        return {
            theirs: values[ours]
            for ours, theirs in self.fields.items()
            if values.get(ours) not in (None, SERVER) and not self._omits(sampling, ours)
        }

    def chat(self, model: Model, request: Request) -> dict[str, Any]:
        chat: dict[str, Any] = {"model": model.name, "messages": request.messages}
        if model.chat_template_kwargs:
            chat["chat_template_kwargs"] = model.chat_template_kwargs
        return chat

    def uncached(self) -> dict[str, Any]:
        """Fields that keep a timed request from reusing a cached prefix."""
        return {}

    def _own_body(self, model: Model, request: Request, served: Served) -> dict[str, Any]:
        body = {**self.chat(model, request), **self.sampling_fields(request), **self.always, "stream": True}
        if self.stream_options:
            body["stream_options"] = dict.fromkeys(self.stream_options, True)
        return body

    def body(self, model: Model, request: Request, served: Served) -> dict[str, Any]:
        body = self._own_body(model, request, served)
        if request.logprob:
            body |= self.logprob_fields or {}
        if request.timed:
            body |= self.uncached()
        for name, value in request.sampling.extra_body.items():
            body[name] = body[name] | value if name in body and isinstance(value, dict) else value
        return body

    def event(self, line: bytes) -> Any:
        """One line of a stream as an event in OpenAI's form, or None if the line holds none."""
        data = line[5:].strip() if line.startswith(b"data:") else b""
        return orjson.loads(data) if data and data != b"[DONE]" else None


def order_matters(sampling: Sampling, cut: str) -> bool:
    """Whether top_p or min_p keeps other tokens before the temperature than after it."""
    is_set = getattr(sampling, cut) != SERVER and not sampling.is_neutral(cut)
    return is_set and sampling.temperature not in (0, 1) and sampling.top_k != 1


def settings_in_force(sampling: Sampling) -> dict[str, Any]:
    settings = {name: LEFT_TO_THE_SERVER if value == SERVER else value for name, value in sampling}
    settings.setdefault("reasoning_effort", LEFT_TO_THE_SERVER)
    return settings

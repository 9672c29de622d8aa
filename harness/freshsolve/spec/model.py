"""A model, and how it is sampled and reached."""

from collections.abc import Generator
from operator import attrgetter
from typing import Annotated, Any, Final, Literal

from pydantic import Field, JsonValue, SerializerFunctionWrapHandler, model_serializer

from freshsolve.spec.base import Count, Section, Share

SERVER: Final = "server"  # in place of a setting's value: send nothing, and take the server's own
Server = Literal["server"]

# The value at which each setting leaves the model's distribution as it is.
NEUTRAL: Final = {
    "temperature": 1.0,
    "top_p": 1.0,
    "top_k": 0,
    "min_p": 0.0,
    "presence_penalty": 0.0,
    "frequency_penalty": 0.0,
    "repetition_penalty": 1.0,
}
_ALWAYS_LISTED = ("max_tokens", *NEUTRAL)

Penalty = Annotated[float, Field(ge=-2, le=2)]


class Sampling(Section):
    """Set once, for the model. Each setting is applied or refused, unless its value is `server`."""

    max_tokens: Count
    temperature: Annotated[float, Field(ge=0, le=10)] | Server = 1.0
    top_p: Annotated[float, Field(gt=0, le=1)] | Server = 1.0
    top_k: Annotated[int, Field(ge=-1)] | Server = 0
    """0 or -1 turns it off."""
    min_p: Share | Server = 0.0
    presence_penalty: Penalty | Server = 0.0
    frequency_penalty: Penalty | Server = 0.0
    repetition_penalty: Annotated[float, Field(gt=0)] | Server = 1.0
    reasoning_effort: str | None = Field(None, min_length=1)
    """For a server's reasoning model, such as low or high. By default it is left to the server."""
    extra_body: dict[str, JsonValue] = {}
    """Further fields for each request to a server, such as {thinking: {type: disabled}}."""

    def __iter__(self) -> Generator[tuple[str, Any]]:
        """The eight basic settings, and any other only if it is set, so that adding one changes no key."""
        for name, value in super().__iter__():
            if name in _ALWAYS_LISTED or value:
                yield name, value

    @model_serializer(mode="wrap")
    def _as_listed(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in serialize(self).items() if name in _ALWAYS_LISTED or value}

    def __hash__(self) -> int:
        return hash(attrgetter(*_ALWAYS_LISTED)(self))  # a mapping has no hash

    def is_neutral(self, setting: str) -> bool:
        value = getattr(self, setting)
        return bool(value == NEUTRAL[setting] or (setting == "top_k" and value == -1))


class Price(Section):
    """Dollars a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)

    def dollars(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class Model(Section):
    name: str = Field(min_length=1)
    """A Hub id, a folder, or the name that a server gives its model."""
    engine: str = Field("transformers", pattern=r"^(vllm|transformers|https?://\S+)$")
    """vllm, transformers, or the base URL of an OpenAI-compatible server, which usually ends in /v1."""
    dialect: str | None = None
    """The kind of server at that URL, such as vllm, ollama or openai. By default it is detected."""
    provider: str | None = Field(None, min_length=1)
    """The one provider that OpenRouter may use, such as deepinfra/bf16."""
    price: Price | None = None
    sampling: Sampling
    revision: str | None = None
    dtype: Literal["auto", "bfloat16", "float16", "float32"] = "auto"
    chat_template_kwargs: dict[str, JsonValue] = {}
    """Passed to the chat template, such as {enable_thinking: false}."""
    context: Count | None = None
    """Context length in tokens. By default it is worked out from the spec, or asked of the server."""
    options: dict[str, JsonValue] = {}
    """Passed to `vllm serve`, such as {tensor_parallel_size: 2}."""
    concurrency: int | None = Field(None, ge=1, le=65_536)
    """Requests in flight."""
    timeout: float = Field(300.0, gt=0)
    """Seconds of silence after which a request is retried."""
    retries: int = Field(8, ge=0, le=100)
    api_key_env: str | None = Field(None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    """The environment variable that holds the server's key. OpenAI and OPENAI_BASE_URL get OPENAI_API_KEY."""

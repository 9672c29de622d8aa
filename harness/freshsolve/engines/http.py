"""A model on a server. What differs from one kind of server to the next is in `dialects`."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import aiohttp
import tenacity

from freshsolve.answers import Rule
from freshsolve.calls import Generation, Message, Request
from freshsolve.engines import dialects
from freshsolve.engines.base import ContextTooSmall, EngineLost, RequestFailed, RequestRefused
from freshsolve.engines.connection import Connection
from freshsolve.engines.dialects import Card, Served
from freshsolve.engines.failures import FAILURES, BadReply, ErrorReply, is_temporary
from freshsolve.engines.negotiation import Negotiation
from freshsolve.engines.replies import check_fits, check_reply, may_be_one_model, name_of_weights
from freshsolve.engines.retries import retrying, with_retries
from freshsolve.engines.silence import SilenceWatch
from freshsolve.engines.stream import Assembler
from freshsolve.errors import InputError, suggest
from freshsolve.identity import ModelIdentity
from freshsolve.paths import last_part
from freshsolve.spec import Model, Sampling

_TEMPLATE_TOKENS = 2048  # far more than a chat template adds


def _form(request: Request) -> object:
    """All of a request that a server could object to, but for its words."""
    return request.sampling, request.logprob, tuple(message["role"] for message in request.messages)


@dataclass(eq=False)
class _Tries:
    """What the failed tries at one request threw away."""

    texts: list[str] = field(default_factory=list)
    unseen: int = 0  # tries that may have held a sample of which nothing can be compared

    def broken(self, final_text: str) -> int:
        """A try that the final reply continues was the same sample, as far as it went."""
        return self.unseen + sum(not final_text.startswith(text) for text in self.texts)


class HttpEngine:
    def __init__(self, model: Model, key: str | None = None, context: int = 0) -> None:
        self._model, self._context_needed = model, context
        self._connection = Connection(model, key)
        self._url = self._connection.address.base
        known = dialects.by_name(model.dialect) if model.dialect else dialects.by_host(self._connection.address.host)
        self._must_detect = known is None
        self._dialect = known or dialects.UNKNOWN
        self._connection.key_header = self._dialect.key_header
        self._silence = SilenceWatch(model.timeout)
        self._served = Served()
        self._is_identified = False
        self._card: Card = {}
        self._own_names = {model.name}  # under which replies have come, or may come
        self._checked: set[tuple[Sampling, bool]] = set()
        self._accepted: set[object] = set()  # forms of request that the server has taken
        self._can_count = True
        self._troubles: dict[_Tries, str] = {}
        self.concurrency = model.concurrency or self._dialect.concurrency

    @property
    def trouble(self) -> str | None:
        reasons = list(self._troubles.values())
        return reasons[-1] if reasons else None

    async def _fetch_cards(self) -> dict[str, Card]:
        listing = await self._connection.json("models")
        try:
            cards = listing if isinstance(listing, list) else listing["data"] or []
            return {str(card["id"]): card for card in cards}
        except (KeyError, TypeError):
            raise BadReply("it does not list models as an OpenAI-compatible server does") from None

    def _own_card(self, cards: Mapping[str, Card]) -> Card:
        name = self._dialect.listed_name(self._model.name)
        if name not in cards:
            hint = suggest(name, cards)
            raise InputError(f"The server at {self._url} does not have the model '{self._model.name}'. {hint}")
        return cards[name]

    async def is_up(self) -> bool:
        with suppress(*FAILURES):
            return bool(await self._fetch_cards())
        return False

    async def _inspect(self) -> None:
        if self._dialect.lists_models:
            cards = await self._fetch_cards()
            if self._must_detect:
                self._dialect = await dialects.by_listing(self._connection, cards)
            self._card = self._own_card(cards)
            if root := self._card.get("root"):  # vLLM answers under the first of a model's names
                self._own_names |= {str(root), *(name for name, card in cards.items() if card.get("root") == root)}
        try:
            self._served = await self._dialect.inspect(self._connection, self._model, self._card, self._context_needed)
        except (AttributeError, KeyError, TypeError):
            raise BadReply(f"it does not describe its model as {self._dialect.name} does") from None
        self._served.context = self._served.context or self._model.context
        self._negotiation = Negotiation(server_is_known=self._dialect is not dialects.UNKNOWN)
        self.concurrency = self._model.concurrency or self._dialect.concurrency

    async def identify(self, sampling: Sampling | None = None) -> ModelIdentity:
        if not self._is_identified:
            try:
                briefly = retrying(4).copy(stop=tenacity.stop_after_attempt(5) | tenacity.stop_after_delay(5))
                await briefly(self._inspect)
            except FAILURES as error:
                remedy = "Check that the server is up and that the URL ends in /v1."
                if getattr(error, "status", None) in (401, 403):
                    remedy = self._connection.key_advice
                raise InputError(f"{self._url}/models: {self._connection.describe(error)}. {remedy}") from None
            self._is_identified = True
        sampling = sampling or self._model.sampling
        self.check(sampling)
        facts = self._served.facts | self._dialect.sampling_facts(sampling)
        if self._model.provider:
            facts["provider"] = self._model.provider
        return ModelIdentity.of_server(
            self._model, self._served.root, self._served.weights, root_was_loaded=self._dialect.root_was_loaded, **facts
        )

    def check(self, sampling: Sampling, stop: Rule | None = None, logprob: bool = False) -> dict[str, Any]:
        settings = self._dialect.check(self._model, Request((), sampling, 0, stop, logprob=logprob), self._served)
        self._checked.add((sampling, logprob))
        return settings

    async def start(self) -> Mapping[str, Any]:
        try:
            await retrying(min(self._model.retries, 2))(
                self._dialect.prepare, self._connection, self._model, self._served
            )
        except FAILURES as error:
            raise InputError(
                f"{self._url} could not run the model: {self._connection.describe(error)}. "
                "If memory ran out, set a smaller model.context."
            ) from None
        self._checked.clear()  # more is known of the server now
        name, version = self._dialect.name, self._served.version
        return {
            "engine": f"server ({name})",
            "versions": {name: version} if version else {},
            "hardware": None,
            "settings": self.check(self._model.sampling),
        }

    async def close(self) -> None:
        await self._connection.close()

    async def generate(self, request: Request, on_tokens: Callable[[int], None]) -> Generation:
        if (request.sampling, request.logprob) not in self._checked:
            self.check(request.sampling, request.stop, request.logprob)
        tries = _Tries()
        try:
            reply = await self._with_retries(request, on_tokens, tries)
        except RequestFailed as failure:
            failure.broken_attempts = tries.broken(final_text="")
            raise
        check_reply(request, reply, self._served.context, self._dialect.hosted)
        return reply

    async def _with_retries(self, request: Request, on_tokens: Callable[[int], None], tries: _Tries) -> Generation:
        async def one_try(again: bool) -> Generation:
            try:
                if again:
                    await self._check_same_model()
                check_fits(request, await self._count_prompt(request), self._served.context)
                return await self._attempt(request, on_tokens, tries)
            except FAILURES as error:
                self._troubles[tries] = self._connection.describe(error)
                raise

        try:
            return await with_retries(one_try, self._model.retries)
        except FAILURES as error:
            raise await self._diagnose(error, request) from None
        finally:
            self._troubles.pop(tries, None)

    async def _count_prompt(self, request: Request) -> int | None:
        """Only where it could matter: no token is shorter than a byte."""
        if not (self._can_count and self._served.context):
            return None
        most = sum(len(message["content"].encode()) for message in request.messages) + _TEMPLATE_TOKENS
        if most + request.sampling.max_tokens <= self._served.context:
            return None
        count = await self._dialect.count_prompt(self._connection, self._model, request)
        self._can_count = count is not None  # if not, the reply's own counts are checked
        return count

    async def _open(self, request: Request) -> aiohttp.ClientResponse:
        while True:
            body = self._negotiation.adapt(self._dialect.body(self._model, request, self._served))
            try:
                response = await self._connection.send(self._dialect.chat_path, body)
            except ErrorReply as error:
                if not self._negotiation.concede(body, error):
                    raise
            else:
                self._negotiation.note_accepted(body)
                return response

    async def _attempt(self, request: Request, on_tokens: Callable[[int], None], tries: _Tries) -> Generation:
        assembler, started, began = Assembler(request), time.perf_counter(), False
        try:
            async with self._silence.request() as heard, await self._open(request) as response:
                began = True
                self._troubles.pop(tries, None)
                await assembler.follow(response, self._dialect.event, heard, on_tokens)
            if repeats := self._dialect.repeats_before_hanging_up:
                assembler.end_if_repeating(repeats)
            reply = assembler.result(time.perf_counter() - started)
        except (*FAILURES, RequestRefused) as error:
            if self._hides_a_sample(error, began):
                tries.unseen += 1
            elif assembler.text:
                tries.texts.append(assembler.text)
            raise
        self._accepted.add(_form(request))
        self._check_name(assembler.model)
        digest = self._served.facts.get("file") or self._served.weights
        served_by = name_of_weights(digest) if isinstance(digest, str) else reply.served_by
        return replace(reply, served_by=served_by, broken_attempts=tries.broken(assembler.text))

    def _hides_a_sample(self, error: Exception, began: bool) -> bool:
        """A time limit falls on long samples. A hosted model draws its unseen reasoning anew, whatever text follows."""
        if isinstance(error, ErrorReply) and error.gateway_timeout:
            return True
        if isinstance(error, ErrorReply) and error.status == 429:
            return False
        went_silent = isinstance(error, TimeoutError) and not isinstance(error, aiohttp.ClientError)
        return self._dialect.hosted and (began or went_silent)

    def _check_name(self, answered: str | None) -> None:
        if not answered or answered in self._own_names or not self._dialect.replies_name_the_model:
            return
        if last_part(answered) != self._model.revision and not may_be_one_model(self._model.name, answered):
            raise EngineLost(
                f"the server was asked for '{self._model.name}' and answered as '{last_part(answered)}', so the reply "
                "was not kept. If the first is only an alias of the second, put the second in model.revision"
            )
        self._own_names.add(answered)

    async def _check_same_model(self) -> None:
        """A server that failed may have come back with other weights."""
        if self._dialect.hosted:
            return
        try:
            card = self._own_card(await self._fetch_cards())
            changed = await self._dialect.has_changed(self._connection, self._card, card, self._served)
        except InputError:
            changed = True
        except FAILURES as error:
            if isinstance(error, aiohttp.ClientConnectorError):
                raise
            return
        if changed:
            raise EngineLost(f"the server at {self._url} now has another model under the name '{self._model.name}'")

    async def _diagnose(self, error: Exception, request: Request) -> Exception:
        reason = self._connection.describe(error)
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.InvalidURL):
            return EngineLost(reason)
        if not isinstance(error, ErrorReply) or is_temporary(error):
            return RequestFailed(reason)
        if error.out_of_quota:
            return EngineLost(f"the quota is used up. The server said: {reason}")
        if error.filtered:
            return RequestRefused(reason)
        if error.too_long or error.status == 413:
            needed = error.prompt_tokens and error.prompt_tokens + request.sampling.max_tokens
            return ContextTooSmall(needed, self._served.context, reason)
        if error.status != 401 and (verdict := await self._blame_the_prompt(request, reason)):
            return verdict
        if error.status in (401, 403):
            return InputError(f"{self._url}: {reason}. {self._connection.key_advice}")
        if _form(request) in self._accepted:
            return EngineLost(f"the server now refuses every request: {reason}")
        return InputError(
            f"{self._url} refuses the request: {reason}. Check the spec's model section. "
            "To leave a sampling setting to the server, give it the value `server`."
        )

    async def _blame_the_prompt(self, request: Request, reason: str) -> RequestFailed | None:
        """Tries the same request with harmless words. None if the server refuses that too."""
        harmless = tuple(Message(role=message["role"], content="Say hi.") for message in request.messages)
        request = replace(request, messages=harmless)
        try:
            async with self._silence.request(), await self._open(request) as response:
                await Assembler(request).follow(response, self._dialect.event, lambda: None, _hang_up)
        except (_Answered, RequestRefused):  # either way, the request itself was taken
            pass
        except FAILURES as error:
            return RequestFailed(reason) if is_temporary(error) else None
        return RequestRefused(reason)


class _Answered(Exception):
    """The first token shows that a request was taken, and the rest need not be paid for."""


def _hang_up(tokens: int) -> None:
    raise _Answered

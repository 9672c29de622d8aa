"""Put a generation together from the events of a chat completion."""

import math
from collections.abc import Callable
from typing import Any

import aiohttp
import orjson

from freshsolve.answers import Scanner
from freshsolve.calls import Generation, Request
from freshsolve.endings import FINISH_REASONS
from freshsolve.engines.base import RequestRefused
from freshsolve.engines.failures import BadReply, ErrorReply
from freshsolve.paths import last_part

_FILTER_REASONS = ("content_filter", "refusal")
_MOST_TOKENS = 10_000_000
_COARSEST = 8  # tokens between known ends, on average. A cut by coarser ones would mislead


class Assembler:
    def __init__(self, request: Request) -> None:
        self._scanner = Scanner(request.stop) if request.stop else None
        self._logprobs: list[float] | None = [] if request.logprob else None
        self._pieces: list[str] = []
        self._length = 0
        self._thinking = False
        self._usage: dict[str, Any] = {}
        self._length_when_counted = 0
        self._ends_by_count: list[int] = []  # token ends, by the server's running count
        self._ends_by_event: list[int] = []  # the same, if each event was one token
        self._reason: str | None = None
        self.model: str | None = None  # as the reply names it
        self._provider: str | None = None
        self.answer_end: int | None = None  # set once the stop rule is met

    @property
    def tokens(self) -> int:
        """So far; only for showing progress."""
        return max(len(self._ends_by_count), len(self._ends_by_event))

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    async def follow(
        self,
        response: aiohttp.ClientResponse,
        read_event: Callable[[bytes], Any],
        heard: Callable[[], None],
        on_tokens: Callable[[int], None],
    ) -> None:
        """Reads a reply to its end, or to its first answer if the request stops there."""
        if response.content_type == "application/json":  # a server that does not stream
            self.add(orjson.loads(await response.read()))
            heard()
            on_tokens(self.tokens)
            return
        rest = b""
        async for data in response.content.iter_any():
            *lines, rest = (rest + data).split(b"\n")
            before = self.tokens
            for line in filter(None, lines):
                if (event := read_event(line)) is not None:
                    self.add(event)
                    if self.answer_end is not None:
                        break
                elif line.startswith(b":"):  # a comment, which is how a server says that it is still at work
                    heard()
            if new := self.tokens - before:
                heard()
                on_tokens(new)
            if self.answer_end is not None:
                response.close()  # which makes the server drop the request
                return
        if (event := read_event(rest)) is not None:  # a last line with no line break
            self.add(event)

    def add(self, event: Any) -> None:
        try:
            self._add(event)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise BadReply(f"the reply is malformed: {str(event)[:200]}") from None

    def _add(self, event: Any) -> None:
        choices, usage = event.get("choices"), event.get("usage")
        if event.get("error") or (choices is None and usage is None):
            raise _failure(event)
        if not self.model:
            self.model, self._provider = str(event.get("model") or ""), event.get("provider")
        before, piece = self._length, ""
        if choices:
            choice = choices[0]
            self._reason = choice.get("finish_reason") or self._reason
            piece = self._piece(choice.get("delta") or choice.get("message") or {})
            if self._logprobs is not None and choice.get("logprobs"):
                self._logprobs += [float(token["logprob"]) for token in choice["logprobs"].get("content") or ()]
        if piece:
            self._pieces.append(piece)
            self._length += len(piece)
            self._ends_by_event.append(self._length)
        if usage:
            self._count(usage, before)
        if self._scanner and piece and (answer := self._scanner.feed(piece)):
            self.answer_end = answer.end

    def _count(self, usage: dict[str, Any], length_before: int) -> None:
        """A server may give its counts in parts, with null or 0 for those that it does not have yet."""
        for name, count in usage.items():
            if count:
                self._usage[name] = count
        written = usage.get("completion_tokens")
        if not written:
            return
        if written > _MOST_TOKENS:
            raise ValueError
        self._length_when_counted = self._length
        new = written - len(self._ends_by_count)
        if new > 1:  # text that came with several tokens is known to be whole only at the last
            self._ends_by_count += [length_before] * (new - 1)
        if new > 0:
            self._ends_by_count.append(self._length)

    def _piece(self, delta: Any) -> str:
        """A reasoning parser splits the text in two. This joins it again."""
        text = delta.get("content") or delta.get("refusal") or ""
        if len(delta) == 1 and text and isinstance(text, str) and not self._thinking:  # as nearly every event is
            return text
        reasoning = delta.get("reasoning") or delta.get("reasoning_content") or ""
        if not isinstance(text, str):
            reasoning += "".join(_text_of(part["thinking"]) for part in text if part.get("type") == "thinking")
            text = _text_of(text)
        if reasoning and not self._thinking:
            reasoning = "<think>" + reasoning
            self._thinking = True
        if text and self._thinking:
            text = "</think>" + text
            self._thinking = False
        piece: str = reasoning + text
        return piece

    def end_if_repeating(self, repeats: int) -> None:
        """For a server that hangs up, with no reason, on a model that repeats one token."""
        last = {piece.strip() for piece in self._pieces[-repeats:]}
        if self._reason is None and len(self._pieces) >= repeats and len(last) == 1:
            self._reason = "repetition"

    def result(self, seconds: float) -> Generation:
        if str(self._reason).startswith(_FILTER_REASONS):
            raise RequestRefused(f"the server ended its reply with '{self._reason}'")
        if self._reason is not None and str(self._reason) not in FINISH_REASONS:
            raise BadReply(f"the engine ended it with '{self._reason}'")
        if self._reason is None and self.answer_end is None:
            raise BadReply("the stream was cut")
        read, written, cached = self._counts()
        return Generation(
            text=self.text[: self.answer_end],
            finish_reason="answer" if self.answer_end is not None else FINISH_REASONS[self._reason or ""],
            input_tokens=read,
            output_tokens=written,
            cached_tokens=cached,
            seconds=seconds,
            token_ends=self._token_ends(written),
            served_by=self._served_by(),
            logprob=self._mean_logprob(written),
        )

    def _served_by(self) -> str | None:
        if not self.model:
            return None
        return f"{self.model} via {self._provider}" if self._provider else last_part(self.model)

    def _counts(self) -> tuple[int | None, int | None, int | None]:
        details = self._usage.get("prompt_tokens_details")
        cached = details.get("cached_tokens") if isinstance(details, dict) else None
        read, written, total = map(self._usage.get, ("prompt_tokens", "completion_tokens", "total_tokens"))
        if not all(count is None or (type(count) is int and count >= 0) for count in (read, written, total, cached)):
            raise BadReply(f"the token counts are malformed: {self._usage}")
        if self._length_when_counted < self._length:  # text came after the last count
            return read, None, cached
        if read and total:  # Gemini counts its reasoning only in the total
            written = max(written or 0, total - read)
        return read, written, cached

    def _token_ends(self, tokens: int | None) -> list[int] | None:
        if tokens is None:
            return None
        unseen = tokens - len(self._ends_by_event)
        if 0 <= unseen <= 1:  # one more is the end-of-text token
            return self._ends_by_event + [self._length] * unseen
        if (len(self._ends_by_event) + 1) * _COARSEST < tokens:  # too few to be fine, with no need to count
            return None
        is_fine = len(set(self._ends_by_count)) * _COARSEST >= tokens
        return self._ends_by_count if is_fine and len(self._ends_by_count) == tokens else None

    def _mean_logprob(self, tokens: int | None) -> float | None:
        """None unless nearly every token has one. Servers omit those of markers, and of parts of a character."""
        if not self._logprobs or len(self._logprobs) + 4 < 0.9 * (tokens or self.tokens):
            return None
        return math.fsum(self._logprobs) / len(self._logprobs)


def _text_of(content: Any) -> str:
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)


def _failure(event: dict[str, Any]) -> Exception:
    """Once a stream has begun with status 200, an error can only come as an event."""
    error = event.get("error")
    code = error.get("code") if isinstance(error, dict) else None
    if isinstance(code, int) and code >= 400:
        return ErrorReply(code, str(error))
    unnumbered = ErrorReply(400, str(error))
    if unnumbered.out_of_quota or unnumbered.filtered or unnumbered.too_long:
        return unnumbered
    return BadReply(f"the server sent {str(event)[:200]}")

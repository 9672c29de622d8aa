"""What a study has spent over all its runs, and the budget that holds it back."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from freshsolve.calls import Generation, Request
from freshsolve.errors import IncompleteError
from freshsolve.generation.store import Charge, Store
from freshsolve.paths import last_part
from freshsolve.spec import Spec

_TEMPLATE_TOKENS = 512  # room for a chat template


def _longest_prompt(request: Request) -> int:
    """No token is shorter than a byte."""
    return sum(len(message["content"].encode()) for message in request.messages) + _TEMPLATE_TOKENS


class Spending:
    def __init__(self, spec: Spec, store: Store) -> None:
        self._spec, self._study, self._models = spec, spec.name, spec.used_models
        self._names = {name: f"{name}:{last_part(model.name)}" for name, model in self._models.items()}
        self.dollars, self.output_tokens, self.assumed = 0.0, 0, False
        self._unsaved: list[Charge] = []
        self._in_flight = self._reserved_tokens = 0
        self._reserved_dollars = 0.0
        self._queue, self._one_ended = asyncio.Lock(), asyncio.Event()
        prices = {self._names[name]: model.price for name, model in self._models.items()}
        for charge in store.spending(spec.name):
            if price := prices.get(charge.model):  # today's, so that one may be added or corrected later
                charge = charge._replace(dollars=price.dollars(charge.input_tokens, charge.output_tokens))
            self._count(charge)

    @property
    def is_priced(self) -> bool:
        return bool(self._models) and all(model.price for model in self._models.values())

    def _count(self, charge: Charge) -> None:
        self.dollars += charge.dollars
        self.output_tokens += charge.output_tokens
        self.assumed = self.assumed or bool(charge.assumed)

    def _charge_for(self, request: Request, read: int | None = None, written: int | None = None) -> Charge:
        """An unknown count stands at its worst case: a text does not show the reasoning that was paid for."""
        assumed = read is None or written is None
        read = _longest_prompt(request) if read is None else read
        written = request.sampling.max_tokens if written is None else written
        price = self._models[request.model].price
        dollars = price.dollars(read, written) if price else 0.0
        return Charge(self._study, self._names[request.model], read, written, dollars, assumed)

    def charge(self, request: Request, broken_attempts: int, reply: Generation | None = None) -> None:
        charges = [self._charge_for(request) for _ in range(broken_attempts)]
        if reply:
            charges.append(self._charge_for(request, reply.input_tokens, reply.output_tokens))
        for charge in charges:
            self._count(charge)
        self._unsaved += charges

    def take_unsaved(self) -> list[Charge]:
        """For the store, in the commit of the generations that they paid for."""
        charges, self._unsaved = self._unsaved, []
        return charges

    def _shortfall(self, worst: Charge) -> str | None:
        """Which limit this call could pass, if those in flight came to their worst too."""
        budget, about = self._spec.budget, "up to " if self.assumed else ""
        if budget and budget.dollars and self.dollars + self._reserved_dollars + worst.dollars > budget.dollars:
            return (
                f"{about}${self.dollars:,.2f} of its ${budget.dollars:,.2f}, "
                f"and the next call could cost ${worst.dollars:,.4f}. Raise budget.dollars"
            )
        most_tokens = self.output_tokens + self._reserved_tokens + worst.output_tokens
        if budget and budget.output_tokens and most_tokens > budget.output_tokens:
            return (
                f"{about}{self.output_tokens:,} of its {budget.output_tokens:,} output tokens, "
                f"and the next call could write {worst.output_tokens:,}. Raise budget.output_tokens"
            )
        return None

    @asynccontextmanager
    async def reserved(self, request: Request) -> AsyncIterator[None]:
        """Waits until the call's worst case fits the budget. Raises only once no other call is in flight."""
        if self._spec.budget is None:
            yield
            return
        worst = self._charge_for(request)
        async with self._queue:
            while shortfall := self._shortfall(worst):
                if not self._in_flight:
                    raise IncompleteError(
                        f"{self._spec.place('budget')}: stopped at the budget. The study '{self._study}' has spent "
                        f"{shortfall} and run again. Every finished call is stored, so nothing is paid for twice."
                    )
                self._one_ended.clear()
                await self._one_ended.wait()
            self._reserve(worst, +1)
        try:
            yield
        finally:
            self._reserve(worst, -1)
            self._one_ended.set()

    def _reserve(self, worst: Charge, calls: int) -> None:
        self._in_flight += calls
        self._reserved_tokens += calls * worst.output_tokens
        self._reserved_dollars += calls * worst.dollars

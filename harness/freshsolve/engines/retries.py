"""Try a request again while its failure may pass."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import tenacity

from freshsolve.engines.failures import FAILURES, is_temporary

T = TypeVar("T")

_BACK_OFF = tenacity.wait_random_exponential(multiplier=0.25, max=30)


def _wait(state: tenacity.RetryCallState) -> float:
    asked = getattr(state.outcome and state.outcome.exception(), "wait", 0)
    return float(asked + _BACK_OFF(state))


def retrying(retries: int) -> tenacity.AsyncRetrying:
    stop = tenacity.stop_after_attempt(retries + 1)
    return tenacity.AsyncRetrying(retry=tenacity.retry_if_exception(is_temporary), stop=stop, wait=_wait, reraise=True)


async def with_retries(one_try: Callable[[bool], Awaitable[T]], retries: int) -> T:
    """`one_try` is told whether it follows a failure. tenacity, which is slow, comes in only after the first."""
    try:
        return await one_try(False)
    except FAILURES as error:
        first_failure = error
    async for attempt in retrying(retries):
        with attempt:
            if attempt.retry_state.attempt_number == 1:
                raise first_failure
            result = await one_try(True)
    return result

"""What went wrong with a request to a provider, and how often it is worth trying."""

import math
from dataclasses import dataclass

from pydantic_ai import exceptions as errors

from qwright.agents.redaction import without_keys

# These may have been paid for, or may never pass, as with a wrong address.
FEW_TRIES = 3

_KINDS: tuple[tuple[type[Exception], str, float], ...] = (
    (errors.ModelAuthenticationError, "refused the API key", 1),
    (errors.ModelNotFoundError, "is not known to the server", 1),
    (errors.ModelQuotaExceededError, "has no quota left", 1),
    (errors.ModelContextWindowExceededError, "has too small a context window for the request", 1),
    (errors.ModelRequestTimeout, "did not answer before run_seconds were spent", 1),
    (errors.ModelRateLimitError, "was rate-limited", math.inf),
    (errors.ModelServerError, "had a server error", math.inf),
    (errors.ModelUnavailableError, "was unavailable", math.inf),
    (errors.ModelTimeoutError, "timed out (see request_seconds)", FEW_TRIES),
    (errors.ModelConnectionError, "could not be reached", FEW_TRIES),
    (errors.ContentFilterError, "declined to answer", 1),
    (errors.UserError, "does not support the request", 1),
    (errors.ModelHTTPError, "refused the request", 1),
    (errors.ModelRequestRejectedError, "refused the request", 1),
    (errors.ModelEmptyResponseError, "sent an empty response", FEW_TRIES),
    # The clients do not validate a response, so one of another shape can raise anything.
    (Exception, "answered outside its protocol (check the base URL)", FEW_TRIES),
)


@dataclass(frozen=True)
class ProviderFault:
    """`most_tries` is infinite for a fault that passes."""

    cause: str
    detail: str
    most_tries: float
    retry_after: float | None = None
    # Whether the same request with less in it might be taken.
    about_request: bool = False


def fault_of(error: Exception) -> ProviderFault:
    if inside := _error_inside_success(error):
        code = str(inside.get("code"))
        passes = code == "429" or (len(code) == 3 and code.startswith("5"))
        tries = math.inf if passes else 1 if code.startswith("4") else FEW_TRIES
        return ProviderFault("reported an error", one_line(inside), tries, None, code == "400")
    cause, tries = next((words, n) for kind, words, n in _KINDS if isinstance(error, kind))
    about_request = isinstance(
        error, errors.ModelRequestRejectedError | errors.UserError | errors.ModelServerError
    ) and not isinstance(error, errors.ModelAuthenticationError | errors.ModelNotFoundError)
    wait = getattr(error, "retry_after", None)
    return ProviderFault(cause, one_line(error), tries, wait, about_request)


def _error_inside_success(error: Exception) -> dict[str, object] | None:
    """A gateway that has already sent status 200 puts the error into the body or its choice."""
    body = getattr(error, "body", None)
    if not isinstance(error, errors.UnexpectedModelBehavior) or not isinstance(body, dict):
        return None
    choices = body.get("choices")
    for holder in (body, *(choices if isinstance(choices, list) else ())):
        if isinstance(holder, dict) and (found := holder.get("error")):
            return found if isinstance(found, dict) else {"message": found}
    return None


def one_line(error: object) -> str:
    return " ".join(without_keys(str(error)).split())[:400]

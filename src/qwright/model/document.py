"""A problem that travels as JSON, and is checked whenever it is made."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from qwright.errors import describe_invalid
from qwright.model.parts import ModelError


class StoredProblem(BaseModel, frozen=True, extra="forbid"):
    format: Literal[1] = 1

    def to_json(self) -> str:
        return self.model_dump_json()

    @classmethod
    def from_json(cls, source: str | bytes | Mapping[str, Any]) -> Self:
        """Read what `to_json` wrote, as text or already parsed; anything else is a ModelError."""
        try:
            if isinstance(source, str | bytes):
                return cls.model_validate_json(source)
            return cls.model_validate(source)
        except ValidationError as error:
            raise ModelError(f"Not a {cls.__name__}: {describe_invalid(error)}") from error

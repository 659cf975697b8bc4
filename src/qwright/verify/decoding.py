"""What a decoder can reach of a model whose variables are not all bounded whole numbers.

The decoder is not trusted. Its formulas are put into the model, which gives a model of bounded
whole numbers with exactly the decoded solutions' values and faults.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from qwright.model import Comparison, Expr, Model, ModelError
from qwright.model.substitution import restate


class DecodedModel:
    """`reachable` is the original model over the variables that a decoder encodes."""

    def __init__(self, original: Model, decoder: Any) -> None:
        self.original, self.reachable = original, Model(original.name)
        self._encodings = decoder.variables
        formulas: dict[str, Expr] = {}
        for encoding in self._encodings:
            weights = [weight for _, weight in encoding.bits]
            lower = encoding.offset + sum(min(weight, 0) for weight in weights)
            upper = encoding.offset + sum(max(weight, 0) for weight in weights)
            formulas[encoding.name] = self.reachable.integer(encoding.name, lower, upper)
        if decoder.definitions:
            defining = Model.from_json(decoder.definitions)
            if defining.variables != self.reachable.variables:
                raise ModelError("the decoder's formulas are not over its own variables")
            formulas |= {n: e.over(self.reachable.variables) for n, e in defining.reported.items()}
        self._images = []
        for variable in original.variables:
            image = formulas.get(variable.name)
            if image is None or not (variable.is_continuous or image.is_whole):
                raise ModelError(f"the decoder gives no fitting value for {variable.name!r}")
            self._images.append(image)
        restate(original, self.reachable, self._images)
        for (name, lower, upper), image in zip(original.variables, self._images, strict=True):
            low, high = image.bounds()
            if low < lower or high > upper:
                self.reachable.require(Comparison(image, lower, upper), f"range of {name}")

    @property
    def is_complete(self) -> bool:
        """Whether every solution of the original is one of `reachable`, by its very form."""
        plain = not any(variable.is_continuous for variable in self.original.variables)
        plain = plain and self.original.variables == self.reachable.variables
        own = map(self.reachable.variable, range(len(self._images)))
        return plain and all(
            image.is_polynomial and image.terms == itself.terms
            for image, itself in zip(self._images, own, strict=True)
        )

    def encoded_values(self, bits: Sequence[int]) -> dict[str, int]:
        """The variables of `reachable`, with none of the decoder's formulas applied."""
        return {e.name: e.offset + sum(w for i, w in e.bits if bits[i]) for e in self._encodings}

    def original_values(self, solution: Mapping[str, float]) -> list[float]:
        values = self.reachable.ordered(solution)
        return [image.value(values) for image in self._images]

"""Bounded integers as bits."""

from qwright.compiler.decoder import BitSum
from qwright.compiler.grid import binary_weights
from qwright.compiler.reductions.base import Reduction
from qwright.model import Expr, Model, ModelError, total
from qwright.model.bounds import infer_bounds, require_bounds
from qwright.model.substitution import restate


class EncodeIntegers(Reduction):
    """Writes each integer as its lower bound plus weighted bits that cannot exceed its range."""

    def rewrite(self, model: Model) -> Model:
        self._encodings: list[BitSum] | None = None
        if all(variable.is_binary for variable in model.variables):
            return model
        if continuous := [variable.name for variable in model.variables if variable.is_continuous]:
            raise ModelError(f"The variable {continuous[0]!r} is continuous, so it has no bits.")
        model = infer_bounds(model)
        require_bounds(model.variables, range(len(model.variables)), "writing it in bits needs one")
        self._encodings, target = [], Model(model.name)
        images: list[Expr] = []
        for variable in model.variables:
            name, first = variable.name, len(target.variables)
            weights = binary_weights(variable.upper - variable.lower)
            labels = [model.unused_name(f"{name}.bit{k}") for k in range(len(weights))]
            bits = target.binaries([name] if variable.is_binary else labels)
            images.append(total(map(Expr.__mul__, bits, weights)) + variable.lower)
            self._encodings.append(BitSum(name, variable.lower, list(enumerate(weights, first))))
        restate(model, target, images)
        return target

    def invert(self, encodings: list[BitSum]) -> list[BitSum]:
        # Later steps only append bits, so those of this step keep their numbers.
        return encodings if self._encodings is None else self._encodings

"""Bounded integers as bits."""

from qwright.compiler.decoder import BitSum
from qwright.compiler.grid import binary_weights
from qwright.model import Model, ModelError, dot
from qwright.model.bounds import infer_bounds, require_bounds
from qwright.model.substitution import restate


def encode_integers(model: Model) -> tuple[Model, list[BitSum]]:
    """Write each integer as its lower bound plus weighted bits that cannot exceed its range."""
    if all(variable.is_binary for variable in model.variables):
        return model.copy(), [BitSum(name, 0, [(bit, 1)]) for bit, name in enumerate(model.names)]
    if continuous := [variable.name for variable in model.variables if variable.is_continuous]:
        raise ModelError(f"The variable {continuous[0]!r} is continuous, so it has no bits.")
    model = infer_bounds(model)
    require_bounds(model.variables, range(len(model.variables)), "writing it in bits needs one")
    target, images, encodings = Model(model.name), [], []
    for variable in model.variables:
        name, first = variable.name, len(target.variables)
        weights = binary_weights(variable.upper - variable.lower)
        labels = [model.unused_name(f"{name}.bit{k}") for k in range(len(weights))]
        bits = target.binaries([name] if variable.is_binary else labels)
        images.append(dot(weights, bits) + variable.lower)
        encodings.append(BitSum(name, variable.lower, list(enumerate(weights, first))))
    restate(model, target, images)
    return target, encodings

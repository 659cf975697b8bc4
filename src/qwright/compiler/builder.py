"""The builder module that `formulate` delivers."""

# Imports stand inside the functions, so that they cannot shadow a name in the code above them.
_SUPPORT = '''

def compile_instance(instance):
    """Return the instance's Qubo: sparse matrix, offset, decoder, and penalties with reasons."""
    from qwright import compile_model

    return compile_model(build_model(instance))


def build_qubo(instance):
    """Return (Q, offset). The energy of bits x is x @ Q @ x + offset; Q is upper triangular."""
    from qwright import InputError

    qubo = compile_instance(instance)
    if qubo.num_bits > 10_000:
        raise InputError(
            f"As a dense matrix, {qubo.num_bits:,} bits take {8 * qubo.num_bits**2 / 1e9:.1f} GB. "
            "Use compile_instance(instance).matrix, which is sparse."
        )
    return qubo.matrix.toarray(), qubo.offset


def decode(instance, bits):
    """Return the answer that the bits stand for, in the problem's own words."""
    return read_solution(instance, compile_instance(instance).decoder.decode(bits))


if __name__ == "__main__":
    import argparse
    import json
    import pathlib

    parser = argparse.ArgumentParser(description="Print the QUBO of an instance as JSON.")
    parser.add_argument("instance", type=pathlib.Path, help="a JSON file")
    matrix, offset = build_qubo(json.loads(parser.parse_args().instance.read_bytes()))
    print(json.dumps({"Q": matrix.tolist(), "offset": offset}))
'''


def builder_source(source: str) -> str:
    """Complete code that defines `build_model(instance)` and `read_solution(instance, values)`."""
    return source.rstrip() + "\n" + _SUPPORT

from qwright.model import Model, total


def build_model(instance):
    """Book acts within the budget to sell the most tickets."""
    acts = instance.get("acts") or []
    pairs = instance.get("shared_fans") or []
    m = Model()
    x = {a["id"]: m.binary(f"x[{a['id']}]") for a in acts}

    if instance.get("budget") is not None:
        fees = total((a.get("fee") or 0) * x[a["id"]] for a in acts)
        m.require(fees <= instance["budget"], "fees within budget")
    for r in instance.get("requirements") or []:
        m.require(x[r["act"]] <= x[r["needs"]], "needed act is booked too")

    tickets = total((a.get("tickets") or 0) * x[a["id"]] for a in acts)
    shared = total((p.get("fans") or 0) * x[p["a"]] * x[p["b"]] for p in pairs)
    m.maximize(tickets - shared)
    return m


def read_solution(instance, values):
    """Return the sorted ids of the booked acts."""
    return sorted(a["id"] for a in instance.get("acts") or [] if values[f"x[{a['id']}]"])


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

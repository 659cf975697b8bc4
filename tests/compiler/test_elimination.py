import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

import qwright
from qwright import Decoder, InputError, certify, compile_model
from qwright.model import Model, dot

STORED = Path(__file__).parents[1] / "stored" / "format-2"


def certified(model, **options):
    qubo = compile_model(model, **options)
    return qubo, certify(model, qubo)


def ranged():
    """A range as docplex writes it, with a slack, and a length that the longest choice sets."""
    model = Model()
    x = model.binaries(["a", "b", "c"])
    slack, length = model.continuous("slack", -1, 0), model.continuous("length")
    model.require(sum(x) - slack == 2, "range")
    model.require(length >= 1.5 * x[0], "first")
    model.require(length >= 0.5 * x[1] + 0.5 * x[2], "others")
    model.maximize(dot([3, 2, 2], x) - 2 * length)
    return model


def blend():
    model = Model()
    x, y, on = model.continuous("x"), model.continuous("y"), model.binary("on")
    model.require(2 * x + y <= 2 + on, "flour")
    model.require(x + 3 * y <= 3, "sugar")
    model.maximize(2 * x + 2 * y - 0.5 * on)
    return model


def test_variables_that_others_define_get_no_bits():
    qubo, certificate = certified(ranged())
    assert (certificate.status, certificate.optimum) == ("certified", 2)
    assert ranged().evaluate(certificate.solution) == 2
    assert not [bit for bit in qubo.decoder.bits if bit.startswith(("slack", "length"))]
    values = qubo.decoder.decode([0, 1, 0] + [0] * (qubo.num_bits - 3))
    assert values == {"a": 0, "b": 1, "c": 0, "slack": -1, "length": 0.5}


def test_the_stored_decoder_of_format_2():
    decoder = Decoder.model_validate_json((STORED / "qubo.decoder.json").read_text())
    bits = dict.fromkeys(decoder.bits, 0) | {"x.bit0": 1, "on": 1}
    assert decoder.decode(bits) == {"x": 0.5, "y": pytest.approx(2.5 / 3), "on": 1}


def test_a_decoder_of_whole_numbers_stays_in_format_1():
    model = Model()
    model.require(model.integer("n") <= 3)
    stored = json.loads(compile_model(model).decoder.model_dump_json())
    assert (stored["format"], set(stored)) == (1, {"format", "sign", "bits", "variables"})


def test_the_rest_need_a_step_whose_cost_is_stated():
    with pytest.raises(InputError, match=r"continuous x and y\. Give a step"):
        compile_model(blend())
    qubo, coarse = certified(blend(), steps=0.5)
    assert (coarse.status, coarse.optimum) == ("approximate", pytest.approx(3.1))
    assert "Its value is 2.5, so the steps cost 0.6" in coarse.statement
    assert "multiples of 0.5" in qubo.notes[0]
    _, exact = certified(blend(), steps={"x": 0.6, "y": 0.6})
    assert exact.status == "certified"
    assert exact.solution == pytest.approx({"x": 1.2, "y": 0.6, "on": 1})


def test_a_grid_that_misses_every_solution_is_not_called_infeasible(cli):
    Path("m.lp").write_text("min\n x + y\nst\n x + 2 y >= 1\n 2 x + y >= 1\n x + y <= 0.8\nend")
    done = cli("compile", "m.lp", "-o", "q.json", "--step", "0.5")
    assert (done.status, "try a smaller step" in done.out) == (1, True)
    assert cli("compile", "m.lp", "-o", "q.json", "--step", "z=1").status == 2


@pytest.mark.parametrize(("name", "coefficient"), [("slack", -1.0), ("length", 0.0)])
def test_a_wrong_formula_in_the_decoder_is_not_certified(name, coefficient):
    qubo = compile_model(ranged())
    definitions = json.loads(json.dumps(qubo.decoder.definitions))
    definitions["reported"][name] = {"terms": [[coefficient, 0], [coefficient]]}
    wrong = Decoder(**qubo.decoder.model_dump() | {"definitions": definitions})
    assert certify(ranged(), replace(qubo, decoder=wrong)).status == "refuted"


def test_bounds_come_from_several_rows_together_or_from_the_objective():
    model = Model()
    a, b = model.integer("a"), model.integer("b")
    model.require(a - b <= 1)
    model.require(2 * b - a <= 3)
    model.maximize(a + b)
    qubo, certificate = certified(model)
    assert (certificate.status, certificate.optimum, qubo.notes) == ("certified", 9, [])

    model = Model()
    a, b = model.integer("a"), model.integer("b")
    model.require(2 * a + 3 * b >= 7)
    model.minimize(3 * a + 4 * b)
    qubo, certificate = certified(model)
    assert (certificate.status, certificate.solution) == ("certified", {"a": 2, "b": 1})
    assert "No optimum is lost" in qubo.notes[0]


def test_a_bound_that_nothing_implies_is_asked_for():
    model = Model()
    model.maximize(model.integer("trucks"))
    with pytest.raises(InputError, match="'trucks' has no upper bound"):
        qwright.compile(model, "q.json")


def random_mixed_model(seed):
    rng, model = random.Random(seed), Model()
    whole = [*model.binaries(["a", "b"]), model.integer("n", -1, 2)]
    free = [
        model.continuous(name, rng.choice([0, -2]), rng.choice([1.5, 4]))
        for name in "xyz"[: rng.randint(1, 3)]
    ]

    def linear(variables):
        return dot([rng.choice([-2, -1, 1, 2, 0.5]) for _ in variables], variables)

    for _ in range(rng.randint(1, 3)):
        row = linear(rng.sample(whole, 2) + rng.sample(free, rng.randint(1, min(2, len(free)))))
        model.require(rng.choice([row <= 1, row >= 0, row == 0.5]))
    rng.choice([model.minimize, model.maximize])(linear(whole + rng.sample(free, len(free) - 1)))
    return model


@pytest.mark.parametrize("seed", range(12))
def test_elimination_keeps_the_optimum(seed):
    qubo, certificate = certified(random_mixed_model(seed), steps=0.5)
    exact = ("certified", "infeasible")
    assert certificate.status in ((*exact, "approximate") if qubo.decoder.steps else exact)

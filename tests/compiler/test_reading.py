import gzip
import lzma

import pytest
from support.random_models import brute_force

from qwright.compiler.reading import read_model
from qwright.errors import InputError

PLAIN = "Maximize\n obj: 5 a + 2 b + 1\nSubject To\n cap: a + b <= 1\nBinary\n a b\nEnd\n"


def read(tmp_path, content, name="model.lp"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_model(path)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.lower().rstrip(),
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        "\\ café [ a * b ]\n".encode("cp1252") + PLAIN.encode(),
        "\\* from a modelling tool *\\\n" + PLAIN,
        PLAIN.replace("+ 1\n", "+ one\n").replace("Binary", "Bounds\n one = 1\nBinary"),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    model = read(tmp_path, content, "Plan é.LP")
    assert (model.sense, model.names[:2], brute_force(model)[0]) == ("maximize", ["a", "b"], 6)
    assert model.constraints[0].name == "cap"


def test_quadratic_terms_and_integers(tmp_path):
    model = read(
        tmp_path,
        """Maximize
         a + [ 6 a * n - 4 n ^ 2 ] / 2
        Subject To
         curve: n - [ 2 a * b
            + n ^ 2 ] >= -4
         [ a * b ] = 1
        Bounds
         -2 <= n <= 5.5
        Binary
         a b
        General
         n
        End""",
    )
    for n in range(-2, 6):
        values = {"a": 1, "b": 1, "n": n}
        assert model.evaluate(values) == 1 + 3 * n - 2 * n**2
        assert (not model.violations(values)) == (n - 2 - n**2 >= -4)
    assert [v.name for v in model.violations({"a": 1, "b": 0, "n": 0})] == ["constraint 2"]


@pytest.mark.parametrize(("suffix", "pack"), [(".gz", gzip.compress), (".XZ", lzma.compress)])
def test_packed_files(tmp_path, suffix, pack):
    packed = pack(PLAIN.encode())
    model = read(tmp_path, packed, "plan.lp" + suffix)
    assert (model.name, brute_force(model)[0]) == ("plan", 6)
    for damaged in (packed[:-12], PLAIN):
        with pytest.raises(InputError, match="Cannot read"):
            read(tmp_path, damaged, "plan.lp" + suffix)


def test_json_is_read_back(tmp_path):
    assert brute_force(read(tmp_path, read(tmp_path, PLAIN).to_json(), "m.json"))[0] == 6


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (PLAIN.replace("a + b <=", "a + b + 3 <="), "m.lp", "line 4 .*constant"),
        (PLAIN.replace("a + b <= 1", "a >= b"), "m.lp", r"line 4 \(cap: a >= b\)"),
        (PLAIN.replace("End", ""), "m.lp", "`end`"),
        (PLAIN.replace("a + b <= 1", "n = 1 -> n = 0"), "m.lp", "of 'cap' must be binary"),
        (PLAIN.encode("utf-16"), "m.lp", "UTF-8"),
        ("", "m.lp", "no variables"),
        ("\n", "m.mps", "no variables"),
        ("{", "m.json", "Not a Qwright model"),
        (PLAIN, "m.txt", "must be an .lp file"),
    ],
)
def test_unusable_files_are_explained_in_one_line(tmp_path, capfd, content, name, message):
    with pytest.raises(InputError, match=message) as raised:
        read(tmp_path, content, name)
    assert name in str(raised.value)
    assert "\n" not in str(raised.value)
    assert capfd.readouterr().out == ""


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        read_model(tmp_path / "absent.lp")

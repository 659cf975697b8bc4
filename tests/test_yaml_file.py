from typing import Any

import pytest
from pydantic import TypeAdapter

from qwright.errors import InputError
from qwright.yaml_file import read_yaml


def read(folder, text, name="file.yaml"):
    (folder / name).write_text(text)
    return read_yaml(folder / name, TypeAdapter(Any))


def multiplied(first, form):
    lines = [f"a{n}: &a{n} " + form % ",".join([f"*a{n - 1}"] * 9) for n in range(1, 9)]
    return "\n".join([f"a0: &a0 {first}", *lines])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (multiplied("[x]", "[%s]"), "aliases repeat"),
        (multiplied("{k: 1}", "{<<: [%s]}"), "aliases repeat"),
        (multiplied("[x]", "[%s]") + "\n? *a8\n: 1", "aliases repeat"),
        ("&self [*self]", "aliases repeat"),
        ("[" * 5000, "nests more than 40"),
        ("".join(" " * n + "k:\n" for n in range(50)), "nests more than 40"),
        ("a: 1\nb: 2\na: 3", "a is given twice at line 3"),
    ],
    ids=["lists", "merges", "key", "circle", "brackets", "indents", "twice"],
)
def test_a_file_that_would_swell_or_lose_content_is_refused(tmp_path, text, said):
    with pytest.raises(InputError, match=said):
        read(tmp_path, text)


def test_ordinary_aliases_and_merges_are_read(tmp_path):
    content = read(tmp_path, "a: &a {x: 1, y: 2}\nb: &b {<<: *a, y: 3}\nc: {<<: *b}")
    assert content["b"] == content["c"] == {"x": 1, "y": 3}


def test_json_may_be_indented_with_tabs(tmp_path):
    assert read(tmp_path, '{\n\t"a": [\n\t\t"x\\ty"\n\t]\n}', "file.json") == {"a": ["x\ty"]}

import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from qwright.compiler.qubo import compile_model
from qwright.model import Model, covered, dot, maximum, minimum, square, total
from qwright.report import writeup_formulas as formulas
from qwright.report.writeup import CaseRow, WriteUp, write_up
from qwright.report.writeup_document import draw_matrix
from qwright.verify.certificate import certify

HOSTILE = r'<script>alert(1)</script> \input{secret} ^^5c $x_1$ 50% & #panic("run") *b* @ref ]'


def formulation(model, **changes):
    qubo = compile_model(model)
    parts = {"title": "Packing", "problem": "Pack a bag.", "instance": {"limit": 7}} | changes
    return WriteUp(model=model, qubo=qubo, certificate=certify(model, qubo), **parts)


def knapsack(name="take", rule="capacity"):
    model = Model()
    take = model.binaries(f"{name}[{i}]" for i in range(4))
    model.maximize(dot([5, 6, 3, 4], take))
    model.require(dot([3, 4, 2, 3], take) <= 7, rule)
    return model


def hostile():
    texts = dict.fromkeys(["title", "problem", "summary", "verdict"], HOSTILE + "\x1b\n\n[end")
    return formulation(
        knapsack(HOSTILE, HOSTILE),
        mathematics=[(HOSTILE, HOSTILE), ("[sum]", "∑ᵢ wᵢ·xᵢ² ≤ λ")],
        explanations={HOSTILE: HOSTILE},
        instance={HOSTILE: HOSTILE},
        answer=[HOSTILE],
        cases=[CaseRow(HOSTILE, HOSTILE, HOSTILE, HOSTILE, HOSTILE)],
        **texts,
    )


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(path.read_text(encoding="utf-8").replace("\xa0", " "))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def plain(line):
    return "".join(span.text for span in line).replace("\xa0", " ")


def test_numbers_come_from_the_model_and_its_qubo(tmp_path):
    tex, pdf, html = write_up(tmp_path, formulation(knapsack()))
    page = Page(html)
    assert "maximize 5 take0 + 6 take1 + 3 take2 + 4 take3" in page.text
    assert "3 take0 + 4 take1 + 2 take2 + 3 take3 ≤ 7" in page.text
    assert "worsens the objective by at most 4." in page.text
    assert "Optimum: 11. Ground energy: −11." in page.text
    assert "is untested" in page.text
    assert {"svg", "rect"} <= page.tags
    assert "Optimum: 11." in tex.read_text(encoding="utf-8")
    assert pdf.read_bytes().startswith(b"%PDF")


def test_text_stays_text(tmp_path):
    # Typst would stop at #panic if it read the text as markup.
    tex, _, html = write_up(tmp_path, hostile())
    page, latex = Page(html), tex.read_text(encoding="utf-8")
    assert "script" not in page.tags
    assert page.text.count(HOSTILE) > 10
    assert "\x1b" not in page.text + latex
    assert not re.search(r"\\input|\^\^|50%|[^\\]\$x", latex)
    assert r"\textbackslash{}input\{secret\}" in latex


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler's pdftotext")
def test_the_pdf_shows_hostile_text_as_written(tmp_path):
    _, pdf, _ = write_up(tmp_path, hostile())
    text = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, check=True).stdout.decode()
    assert r'\input{secret} ^^5c $x_1$ 50% & #panic("run") *b* @ref ]' in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs a TeX installation")
def test_the_latex_compiles(tmp_path):
    tex, _, _ = write_up(tmp_path, hostile())
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-jobname=check", tex]
    finished = subprocess.run(command, capture_output=True, cwd=tmp_path)
    assert finished.returncode == 0, finished.stdout[-800:]


@pytest.mark.parametrize(("feasible", "words"), [(True, "will do"), (False, "is infeasible")])
def test_a_model_without_variables_or_solutions_is_written_up(tmp_path, feasible, words):
    model = Model()
    model.require(feasible)
    assert words in Page(write_up(tmp_path, formulation(model))[2]).text


def test_formulas_keep_their_shape():
    model = Model()
    a, b = model.binaries(["a", "b"])
    for expr, text in [
        (1 - 2 * square(a - b + 0.5), "−2 (a − b + 0.5)2 + 1"),
        (abs(a - b) + maximum(a, 2 * b) + minimum(a, b), "|a − b| + max(a, 2 b) + min(a, b)"),
        (-covered([{1}, {2}], [a, b]) - a * b, "−(number of the 2 items that are covered) − a·b"),
        (a * 1e-7 - 1e-7, "1e-07 a − 1e-07"),
    ]:
        assert plain(formulas.expression(expr, model.names)) == text
    many = total(model.binaries(f"x{i}" for i in range(100)))
    assert plain(formulas.expression(many, model.names)).endswith("x10 + … (88 more terms) + x99")


def test_a_penalty_is_shown_as_it_was_added():
    model = Model()
    a, b = model.binaries(["a", "b"])
    model.maximize(3 * a + 3 * b)
    model.require(a + b <= 1)
    assert plain(formulas.penalty(compile_model(model), 0)) == "3 (a + b) (a + b − 1)"


def test_a_large_matrix_is_pooled():
    model = Model()
    model.minimize(dot([-1] * 500 + [1] * 500, model.binaries(map(str, range(1000)))))
    picture = draw_matrix(compile_model(model).matrix)
    assert [cell[:2] for cell in picture.cells] == [(i, i) for i in range(64)]
    assert picture.cells[0][2] != picture.cells[-1][2]

"""A document as HTML, LaTeX and PDF. In none of them can its text become markup."""

import json
import unicodedata
from dataclasses import asdict
from importlib.resources import files

import typst
from jinja2 import Environment, PackageLoader, StrictUndefined

from qwright.report.writeup_document import Document

_TEMPLATES = "writeup_templates"
_LATEX_TEXT = {
    **{c: f"\\{c}" for c in "#$%&_{}"},
    # Braces stop a bracket from being read as an option, and a dash or quote from joining the next.
    **{c: f"{{{c}}}" for c in "[]*-'`"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\N{NO-BREAK SPACE}": "~",
    "…": r"\dots{}",
}
_LATEX_MATH = {
    "−": "-", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "≡": r"\equiv", "′": "'",
    "∑": r"\sum", "∏": r"\prod", "∈": r"\in", "∉": r"\notin", "∀": r"\forall", "∃": r"\exists",
    "⊂": r"\subset", "⊆": r"\subseteq", "∪": r"\cup", "∩": r"\cap", "∅": r"\emptyset",
    "∖": r"\setminus", "∧": r"\wedge", "∨": r"\vee", "⊕": r"\oplus", "⋅": r"\cdot", "∞": r"\infty",
    "→": r"\to", "←": r"\gets", "↔": r"\leftrightarrow", "⇒": r"\Rightarrow", "⟹": r"\Rightarrow",
    "⇔": r"\Leftrightarrow", "⌊": r"\lfloor", "⌋": r"\rfloor", "⌈": r"\lceil", "⌉": r"\rceil",
    "√": r"\surd", "‖": r"\|", "∣": r"\mid", "ℓ": r"\ell", "ℤ": r"\mathbb{Z}", "ℕ": r"\mathbb{N}",
    "ℝ": r"\mathbb{R}", "α": r"\alpha", "β": r"\beta", "γ": r"\gamma", "δ": r"\delta",
    "ε": r"\varepsilon", "η": r"\eta", "θ": r"\theta", "κ": r"\kappa", "λ": r"\lambda", "μ": r"\mu",
    "π": r"\pi", "ρ": r"\rho", "σ": r"\sigma", "τ": r"\tau", "φ": r"\varphi", "ω": r"\omega",
    "Δ": r"\Delta", "Π": r"\Pi", "Σ": r"\Sigma", "Ω": r"\Omega",
}  # fmt: skip


def as_html(document: Document) -> str:
    loader = PackageLoader("qwright.report", _TEMPLATES)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return environment.get_template("writeup.html").render(document=document)


def as_latex(document: Document) -> str:
    environment = Environment(
        loader=PackageLoader("qwright.report", _TEMPLATES),
        undefined=StrictUndefined,
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        trim_blocks=True,
    )
    environment.filters["text"] = lambda text: "".join(map(_latex_character, text))
    return environment.get_template("writeup.tex").render(document=document)


def as_pdf(document: Document) -> bytes:
    """The template is fixed and takes the document as JSON, so no text is ever evaluated."""
    template = files("qwright.report").joinpath(_TEMPLATES, "writeup.typ").read_bytes()
    return typst.compile(template, sys_inputs={"document": json.dumps(asdict(document))})


def _latex_character(character: str) -> str:
    if character in _LATEX_MATH:
        return f"${_LATEX_MATH[character]}$"
    kind, _, code = unicodedata.decomposition(character).partition("> ")
    if kind in ("<sub", "<super") and " " not in code:
        return f"\\text{kind[1:]}script{{{_latex_character(chr(int(code, 16)))}}}"
    return _LATEX_TEXT.get(character, character)

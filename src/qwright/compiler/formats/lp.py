"""The LP format as Gurobi, CPLEX, docplex, Pyomo, PuLP, SCIP and HiGHS write it."""

import re
from typing import Any

from qwright.compiler.formats.prepared import NUMBER, Indicator, OrderedSet, Prepared, unsupported

_COMMENT = re.compile(r"\\\*.*?\*\\|\\.*")
_HEADING = re.compile(
    r"""^[ \t]*(?:
        (?P<rows> subject[ \t]+to | such[ \t]+that | s\.?t\.? )
      | (?P<lazy> lazy[ \t]+constraints(?:[ \t]+\d(?=[ \t]*$))? | user[ \t]+cuts )
      | (?P<refused> (?:max|min)\w*[ \t]+multi-objectives | general[ \t]+constr\w* | genconstrs?
            | pwl(?:obj)?(?=[ \t]*$) )
      | (?P<binary> bin | binary | binaries )
      | (?P<sos> sos )
      | (?P<other> bounds? | gen | generals? | integers? | semi-continuous | semis? | end )
    )(?=\s|$)(?![ \t]*(?:[:<>=*^]|free\b))""",
    re.I | re.M | re.X,
)
_REFUSED = {"m": "several objectives", "g": "general constraints", "p": "piecewise-linear terms"}

_NAME = r"[^\s\d.\-+*^<>=:\[\]][^\s\-+*^<>=:\[\]]*"
# A name with subscripts, such as x[0,New-York], unlike the bracket in `+ [ x * y ]`.
_SUBSCRIPTED = re.compile(
    rf"(?<![^\s\-+*^<>=:\[])({NUMBER})?+({_NAME}(?:\[(?:[^\s\[\]]|\[[^\s\[\]]*\])*+\](?:[\w.]\w*+)*+)++)"
)
# Gurobi, SCIP and PuLP put spaces around every operator, and so let a name hold any character.
_SPACED_WRITER = re.compile(
    r"^\\ LP format - for model browsing|^\\ SCIP STATISTICS|\A\\\* \S+ \*\\\nM..imize\n\S+: ", re.M
)
_WORD = re.compile(rf"(\S+?)(:|:[-+]?{NUMBER})?(?!\S)")
_OPERATOR = re.compile(rf"(?:^|[-+*^<>=:]+)(?:{NUMBER})?")
_PLAIN_WORD = re.compile(
    rf"[-+]?(?:{NUMBER}|inf\w*)|[-+*^/\[\]<>=:]+2?|{_NAME}(?::[-+]?{NUMBER}|::)?|semi-cont\w+|multi-obj\w+",
    re.I,
)
_INDICATOR = re.compile(rf"(?:^|(?<=:))[ \t]*({_NAME})\s*=\s*([01])\s*(->|<->|<-)", re.M)
_DIRECTIONS: dict[str, Any] = {"->": "if", "<-": "only if", "<->": "both"}
_BRACKET = re.compile(r"\[([^\[\]]*)\]")
_PRODUCT = re.compile(
    rf"\s*+([-+][-+\s]*+|^)({NUMBER})?+\s*+({_NAME})\s*+(?:\*\s*+({_NAME})|\^\s*+2\b)\s*+"
)
_PRODUCTS = re.compile(f"(?:{_PRODUCT.pattern})*")
_SET = re.compile(
    rf"\s*+(?:([^\s:]+)\s*:\s*)?S([12])\s*::((?:\s*{_NAME}\s*:\s*[-+]?{NUMBER}(?!\S))*+)\s*", re.I
)
_MEMBER = re.compile(r"([^\s:]+)\s*:\s*(\S+)")


def prepare_lp(original: str) -> Prepared:
    prepared = Prepared(original, ".lp")
    text = _with_plain_names(prepared, _COMMENT.sub("", original))
    headings = list(_HEADING.finditer(text))
    ends = [*(heading.start() for heading in headings), len(text)]
    pieces, line = [text[: ends[0]]], 1 + text.count("\n", 0, ends[0])
    among_names = False
    for heading, end in zip(headings, ends[1:], strict=True):
        word, body = heading[0].strip(), text[heading.end() : end]
        pieces.append(_section(prepared, heading.lastgroup, word, body, line))
        if among_names and end < len(text):
            prepared.headings[word] = line
        among_names = word.lower().startswith(("bin", "gen", "int", "semi"))
        line += body.count("\n")
    prepared.text = "".join(pieces)
    return prepared


def _with_plain_names(prepared: Prepared, text: str) -> str:
    if not _SPACED_WRITER.search(prepared.original):
        return _SUBSCRIPTED.sub(lambda found: f"{found[1] or ''} {prepared.alias(found[2])}", text)
    words = set(text.split())

    def plain(found: re.Match[str]) -> str:
        word, label = found.groups("")
        if _PLAIN_WORD.fullmatch(found[0]) or _PLAIN_WORD.fullmatch(word):
            return found[0]
        parts = _OPERATOR.sub(" ", word).split()
        if parts != [word] and words.issuperset(parts):
            line = 1 + text.count("\n", 0, found.start())
            raise prepared.fault(
                line, f"{word!r} could be one name or a formula; add spaces, or rename it"
            )
        return prepared.alias(word) + label

    return _WORD.sub(plain, text)


def _section(prepared: Prepared, kind: str | None, word: str, body: str, line: int) -> str:
    """Return a section as HiGHS is to see it."""
    match kind:
        case "refused":
            raise prepared.fault(line, unsupported(_REFUSED[word[0].lower()]))
        case "rows" | "lazy":
            # Lazy rows and cuts are rows that a solver may look at late.
            return "subject to" + _lift_from_rows(prepared, body, line)
        case "sos":
            _read_sets(prepared, body, line)
            return "\n" * body.count("\n")
        case "binary":
            prepared.binaries.update(body.split())
    return word + body


def _lift_from_rows(prepared: Prepared, body: str, line: int) -> str:
    """Put a placeholder variable for each `b = 1 ->` and each `[ x * y ]`."""

    def stand_in(found: re.Match[str]) -> tuple[str, str]:
        name = prepared.placeholder(found[0])
        return name, f" {name} " + "\n" * found[0].count("\n")

    def indicator(found: re.Match[str]) -> str:
        name, text = stand_in(found)
        prepared.indicators[name] = Indicator(found[1], int(found[2]), _DIRECTIONS[found[3]])
        return text + "+"

    def bracket(found: re.Match[str]) -> str:
        if not _PRODUCTS.fullmatch(inner := found[1].strip()):
            place = line + found.string.count("\n", 0, found.start())
            raise prepared.fault(place, "a bracket holds only products, as in [ 2 x * y - z ^ 2 ]")
        name, text = stand_in(found)
        prepared.products[name] = [
            ((-1) ** signs.count("-") * float(size or 1), first, second or first)
            for signs, size, first, second in _PRODUCT.findall(inner)
        ]
        return text

    return _BRACKET.sub(bracket, _INDICATOR.sub(indicator, body))


def _read_sets(prepared: Prepared, body: str, line: int) -> None:
    position = 0
    while found := _SET.match(body, position):
        members = [(float(weight), name) for name, weight in _MEMBER.findall(found[3])]
        prepared.sets.append(OrderedSet(found[1] or "", int(found[2]), members))
        position = found.end()
    if body[position:].strip():
        place = line + body.count("\n", 0, len(body) - len(body[position:].lstrip()))
        raise prepared.fault(place, "write a special ordered set as `name: S1:: x:1 y:2`")

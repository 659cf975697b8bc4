"""The MPS format, free or fixed, with the sections that Gurobi, CPLEX and SCIP add."""

import re

from qwright.compiler.formats.prepared import Indicator, OrderedSet, Prepared, unsupported

_VALUE = r"[-+]?(?:(?:\d++\.?\d*+|\.\d+)(?:[ed][-+]?\d+)?|inf(?:inity)?)"
_ENTRIES = rf"\S+ {_VALUE}(?: \S+ {_VALUE})?"
# HiGHS takes `1,5` for 1 and passes over what it does not expect, so each line is checked first.
_SHAPES = {
    section: re.compile(shape, re.I)
    for sections, shape in {
        "NAME ENDATA": "",
        "OBJSENSE": r"(?:max|min)(?:imize)?",
        "ROWS LAZYCONS USERCUTS": r"[NELG] \S+",
        "COLUMNS": rf"\S+ (?:{_ENTRIES}|'MARKER' '(?:INTORG|INTEND)')",
        "RHS RANGES": rf"(?:\S+ )?{_ENTRIES}",
        "BOUNDS": rf"(?:UP|LO|FX|LI|UI|SC|SI) (?:\S+ )?\S+ {_VALUE}"
        rf"|(?:FR|MI|PL|BV) (?:\S+ )?\S+(?: {_VALUE})?",
        "QUADOBJ QMATRIX QCMATRIX": rf"\S+ \S+ {_VALUE}",
        "SOS": rf"S[12](?: \S+){{0,3}}|\S+[ :]{_VALUE}",
        "INDICATORS": r"(?:IF|FF|FI) \S+ \S+ [01]",
    }.items()
    for section in sections.split()
}
_REFUSED = {
    "GENCONS": "general constraints",
    "PWLOBJ": "piecewise-linear terms",
    "PWLNAM": "piecewise-linear terms",
    "CSECTION": "cones",
}
_KEYWORD = re.compile(
    r"(MAX|MIN|OBJSENSE)\S*|NAME|ROWS|COLUMNS|RHS|RANGES|BOUNDS|SETS|ENDATA|INDICATORS|GENCONS"
    r"|Q(UADOBJ|C?MATRIX)|[QC]SECTION|(DELAYED|MODEL|USER)(ROWS|CUTS)|PWL(OBJ|NAM|CON)|SOS",
    re.I,
)
_SET_ASIDE = ("OBJSENSE", "QCMATRIX", "SOS", "INDICATORS")
_SECOND_OBJECTIVE = re.compile(rf"N \S+(?: {_VALUE}){{4}}", re.I)


def prepare_mps(original: str) -> Prepared:
    prepared = Prepared(original, ".mps")
    # PuLP states the sense only in this comment.
    prepared.maximize = bool(re.search(r"^\*SENSE:Max", original, re.M))
    lines, spaced, titles = [], set[str](), dict[str, str]()
    section, row = "NAME", ""
    for number, line in enumerate(original.split("\n"), 1):
        if line.startswith("*") or not line.strip():
            lines.append("")
        elif _is_heading(line, fields := _fields(prepared, section, line, spaced), section):
            section, row = fields[0].upper(), " ".join(_shielded(prepared, fields[1:]))
            lines.append(_heading(prepared, section, fields, number))
        elif not _SHAPES[section].fullmatch(" ".join(fields)):
            if _SECOND_OBJECTIVE.fullmatch(" ".join(fields)):
                raise prepared.fault(number, unsupported("several objectives"))
            raise prepared.fault(number, f"this does not fit the MPS section {section}")
        elif section in _SET_ASIDE:
            _set_aside(prepared, section, row, _shielded(prepared, fields), number)
            lines.append("")
        else:
            if section in ("RHS", "RANGES", "BOUNDS"):
                title, fields = _split_title(section, fields)
                if title and titles.setdefault(section, title) != title:
                    raise prepared.fault(number, f"this starts a second set of {section}; keep one")
                fields.insert(section == "BOUNDS", prepared.alias(f"{section} set"))
            lines.append(" " + " ".join(_shielded(prepared, fields)))
    if section != "ENDATA":
        raise prepared.fault(len(original.rstrip().split("\n")), "the file ends without ENDATA")
    prepared.text = "\n".join(lines) + "\n"
    return prepared


def _fields(prepared: Prepared, section: str, line: str, spaced: set[str]) -> list[str]:
    """Split a line. In the fixed format a name may hold spaces, and two of them end it."""
    fields = line.split()
    if spaced or not _SHAPES[section].fullmatch(" ".join(fields)):
        code = r"(?:[A-Z][A-Z12]?\s+)?" if section not in ("COLUMNS", "RHS", "RANGES") else ""
        start = re.match(rf"QCMATRIX\s+|\s+{code}", line)
        wide = re.split(r"\s{2,}", line[start.end() :].strip()) if start else []
        if wide and section in ("ROWS", "LAZYCONS", "USERCUTS", "COLUMNS") and " " in wide[0]:
            spaced.add(wide[0])
        if start and spaced.intersection(wide):
            joined = start[0].split() + [prepared.alias(f) if f in spaced else f for f in wide]
            if not line[0].isspace() or _SHAPES[section].fullmatch(" ".join(joined)):
                return joined
    return fields


def _is_heading(line: str, fields: list[str], section: str) -> bool:
    if line[0].isspace():
        return False
    if fields[0].upper() in _SHAPES:  # A right-hand side is often itself named RHS.
        return len(fields) < 3 or fields[0].upper() == "NAME"
    return not _SHAPES[section].fullmatch(" ".join(fields)) and fields[0].isupper()


def _heading(prepared: Prepared, section: str, fields: list[str], number: int) -> str:
    """Return a heading as HiGHS is to see it."""
    if section not in _SHAPES:
        raise prepared.fault(number, unsupported(_REFUSED.get(section, f"{section} sections")))
    if section == "OBJSENSE" and fields[1:]:
        if not _SHAPES[section].fullmatch(fields[1]):
            raise prepared.fault(number, "the sense must be MAX or MIN")
        prepared.maximize = fields[1].upper().startswith("MAX")
    # Lazy rows and cuts follow ROWS, and are rows that a solver may look at late.
    return "" if section in (*_SET_ASIDE, "LAZYCONS", "USERCUTS") else section


def _shielded(prepared: Prepared, fields: list[str]) -> list[str]:
    """HiGHS drops, unsaid, a line that starts with a name such as MAX or NAME."""
    return [prepared.alias(f) if _KEYWORD.fullmatch(f) else f for f in fields]


def _split_title(section: str, fields: list[str]) -> tuple[str, list[str]]:
    """Take out the name of a set of right-hand sides, ranges or bounds, which may be absent."""
    if section != "BOUNDS":
        return (fields[0], fields[1:]) if len(fields) % 2 else ("", fields)
    if len(fields) > (2 if fields[0].upper() in ("FR", "MI", "PL", "BV") else 3):
        return fields[1], [fields[0], *fields[2:]]
    return "", fields


def _set_aside(prepared: Prepared, section: str, row: str, fields: list[str], number: int) -> None:
    match section, fields:
        case "OBJSENSE", [sense]:
            prepared.maximize = prepared.restored(sense).upper().startswith("MAX")
        case "QCMATRIX", [first, second, value]:
            prepared.products.setdefault(row, []).append((_number(value), first, second))
        case "INDICATORS", [kind, row, variable, value]:
            if row in prepared.indicators:
                raise prepared.fault(number, f"the row {row!r} already has an indicator")
            kind = kind.upper()
            prepared.indicators[row] = Indicator(
                variable,
                int(value),
                "if" if kind == "IF" else "both" if kind == "FF" else "only if",
            )
        case "SOS", ["S1" | "S2" as kind, *rest] if not _is_member(fields):
            name = next((word for word in rest if prepared.restored(word) != "SOS"), "")
            prepared.sets.append(OrderedSet(name, int(kind[1]), []))
        case "SOS", _ if prepared.sets:
            variable, weight = fields if len(fields) == 2 else fields[0].rsplit(":", 1)
            prepared.sets[-1].members.append((_number(weight), variable))
        case _:
            raise prepared.fault(number, "a set starts with S1 or S2")


def _is_member(fields: list[str]) -> bool:
    """Tell a variable named S1, with its weight, from the start of a set."""
    return len(fields) == 2 and bool(re.fullmatch(_VALUE, fields[1], re.I))


def _number(text: str) -> float:
    return float(text.lower().replace("d", "e"))

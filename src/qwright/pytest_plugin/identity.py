"""How one test is named in different files."""

import re
import unicodedata

_ODD_SPACES = re.compile("[\xa0\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_COLOUR_CODES = re.compile(r"\x1b\[[\d;]*m")
_SURROGATES = re.compile("[\ud800-\udfff]")
# xdist's `--dist loadgroup` appends "@group" to a node id.
_XDIST_GROUP = re.compile(r"([^:]*\.py::[^\[@]*(?:\[.*\])?)@[^\[\]]*")


def clean_id(name: str) -> str:
    """A test's name as one line of text, with its accents composed."""
    name = _COLOUR_CODES.sub("", name)
    name = unicodedata.normalize("NFC", _ODD_SPACES.sub(" ", name)).strip("\0 \t")
    if "@" in name and (grouped := _XDIST_GROUP.fullmatch(name)):
        name = grouped[1]
    return _SURROGATES.sub("\ufffd", name)


def split_node_id(node_id: str) -> tuple[str, str]:
    """The file of a pytest node id, and the rest, whose parameters may hold anything."""
    file, _, name = node_id.partition("::")
    return file, name


def dotted_module(file: str) -> str:
    """A test file's path as pytest writes it in JUnit XML."""
    return file.removesuffix(".py").replace("\\", "/").replace("/", ".")


def address(test_id: str) -> str:
    """All that JUnit XML keeps of a node id: its parts joined by dots, then its parameters."""
    file, rest = split_node_id(test_id)
    if not rest:
        return test_id
    names, bracket, parameters = rest.partition("[")
    return f"{dotted_module(file)}.{names.replace('::', '.')}{bracket}{parameters}"

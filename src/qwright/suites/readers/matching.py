"""Finds one file's tests among another's."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from qwright.pytest_plugin.identity import address

_JUNIT_ESCAPE = re.compile(r"#x([0-9A-F]{2})")
# A Java method's parameter types, which may stand before an invocation's number.
SIGNATURE = re.compile(r"(?<=\w)[({][\w.$,;\[\] ]*[)}](?=\[|$)")
_Spelling = Callable[[str], Iterable[str]]


def match_ids(names: Sequence[str], ids: Sequence[str]) -> list[int | None]:
    """Each name's place among the ids. A loose match counts only if neither side has a rival."""
    place = {test: index for index, test in enumerate(ids)}
    found = {name: place[name] for name in names if name in place}
    distinct = list(dict.fromkeys(names))
    for of_name, of_id in _SPELLINGS:
        taken = set(found.values())
        if len(found) == len(distinct) or len(taken) == len(ids):
            break
        places: dict[str, set[int]] = {}
        for index, test in enumerate(ids):
            for key in of_id(test):
                places.setdefault(key, set()).add(index)
        proposed = {}
        for name in distinct:
            if name not in found:
                matches = [places[key] for key in of_name(name) if key in places]
                if len(matches) == 1 and len(matches[0]) == 1 and not matches[0] & taken:
                    proposed[name] = min(matches[0])
        claims = Counter(proposed.values())
        found |= {name: index for name, index in proposed.items() if claims[index] == 1}
    return [found.get(name) for name in names]


def _dotted(test: str) -> list[str]:
    """One spelling for node ids, JUnit's names, "Class#method" and "method()"."""
    name = _JUNIT_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), address(test))
    head, bracket, parameters = name.partition("[")
    return [head.replace("#", ".").removesuffix("()") + bracket + parameters]


def _endings(test: str) -> list[str]:
    """The name less one or more of its leading folders, packages and classes."""
    (name,) = _dotted(test)
    head = name.partition("[")[0]
    return [name[dot.end() :] for dot in re.finditer(r"\.(?!\d)", head)]


def _folded(test: str) -> list[str]:
    """Without letter case, parameter types, and the marks that join a title to its groups."""
    name = SIGNATURE.sub("", unicodedata.normalize("NFKC", _dotted(test)[0])).replace("/", ".")
    return [" ".join(word for word in name.casefold().split() if word not in (">", "›"))]


def _folded_endings(test: str) -> list[str]:
    return _endings(_folded(test)[0])


def _as_lcov(test: str) -> list[str]:
    """LCOV allows only letters, digits and underscores in a test's name."""
    return list({re.sub(r"\W", "_", name) for name in (test, *_dotted(test))})


_SPELLINGS: list[tuple[_Spelling, _Spelling]] = [
    (_dotted, _dotted),
    (_dotted, _endings),
    (_endings, _dotted),
    (_folded, _folded),
    (_folded, _folded_endings),
    (lambda name: [name], _as_lcov),
]

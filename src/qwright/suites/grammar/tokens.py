"""Text into tokens: words, numbers and signs, each with its place in the text."""

import re
import unicodedata
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""
      (?P<bullet>(?:\A|\n)\s*(?:(?:[-*•–#]+|\(?\d{1,2}[.)])[ \t]+(?:\[[ x]\][ \t]+)?)
        | (?<=[:;])[ ]\([1-9a-e]\)[ ](?=\w))
    | (?P<newline>\n\s*\n|\n)
    | (?P<number>(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e-?\d+)?|(?<![\w.])\.\d+)
    | (?P<word>(?<=\d)[^\W\d_]+|[^\W_]+(?:['’](?:t|s|d|m|re|ve|ll)\b)?)
    | (?P<glue>_|(?<!\w)\*\*|\*\*(?!\w)|(?<=[^\W\d_])-(?=[^\W\d_]))
    | (?P<sign><=|>=|=<|==|!=|\.\.+|\S)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SPELLINGS = {
    "<=": "≤ =<",
    ">=": "≥",
    "-": "– — −",
    "*": "×",
    ".": "! ?",
    '"': "' ` “ ” ‘ ’",
    "and": "&",
    "can not": "can't cannot cant",
    "will not": "won't",
    "do not": "dont",
    "does not": "doesnt",
    "should not": "shouldnt",
    "must not": "mustnt",
    "at least": "atleast",
    "at most": "atmost",
    "up to": "upto",
    "please": "pls plz",
    "thanks": "thx",
    "ok": "okay",
}
_SAME_AS = {other: usual for usual, others in _SPELLINGS.items() for other in others.split()}
SENTENCE_ENDS = frozenset({".", ";", "\n", "¶"})


@dataclass(frozen=True)
class Token:
    """A word in lower case, a number or a sign. A line's end is "\\n", or "¶" before a bullet."""

    word: str
    start: int
    end: int
    number: float | None = None
    # The known words that an unknown one may be a slip for.
    repairs: tuple[str, ...] = ()

    @property
    def readings(self) -> tuple[str, ...]:
        """The words that this token can stand for."""
        return self.repairs or (self.word,)


def split(words: str) -> list[str]:
    """A list of words that is written as running text."""
    return words.split()


def tokenize(text: str) -> list[Token]:
    """Every token, and a closing full stop. Only spaces, bullets and hyphens are left out."""
    tokens = []
    for match in _TOKEN.finditer(text):
        found, (start, end) = match.group(), match.span()
        if match.lastgroup in ("bullet", "newline"):
            tokens.append(Token("\n" if found == "\n" else "¶", start, end))
        elif match.lastgroup == "number":
            clear = not _doubtful_number(text, start, end)
            tokens.append(
                Token(found, start, end, float(found.replace(",", "")) if clear else None)
            )
        elif match.lastgroup != "glue":
            tokens += [Token(word, start, end) for word in _plain_words(found)]
    return [*tokens, Token(".", len(text), len(text))]


def _doubtful_number(text: str, start: int, end: int) -> bool:
    """Whether a number is written as in 1,5 or 1:30 or 1 000 or 1.000, which people read apart."""
    return bool(
        re.match(r"[,:. ]\d", text[end : end + 2])
        or re.search(r"(?<![^\W\d])\d+[,:.]$", text[max(start - 12, 0) : start].rpartition(" ")[2])
        or re.fullmatch(r"[1-9]\d{0,2}\.000|.*e-?\d{3,}|.{30,}", text[start:end])
    )


def _plain_words(found: str) -> list[str]:
    word = unicodedata.normalize("NFC", found).casefold()
    word = _SAME_AS.get(word) or _SAME_AS.get(word := word.replace("’", "'"), word)
    word = re.sub(r"(?<=im|al)is(?=e[sd]?$|ing$|ation$)", "iz", word)
    word = re.sub(r"n't$", " not", word)
    return re.sub(r"(?<=\w)'", " '", word).split(" ")

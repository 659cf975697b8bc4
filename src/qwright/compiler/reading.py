"""Models from LP, MPS and JSON files, plain or compressed, and from other libraries."""

import codecs
import gzip
import lzma
import re
import zlib
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from qwright.compiler.formats.highs import parse_model
from qwright.compiler.formats.lp import prepare_lp
from qwright.compiler.formats.mps import prepare_mps
from qwright.compiler.formats.objects import from_object
from qwright.errors import InputError
from qwright.files import ENCODING, MAX_TEXT_BYTES, check_limit
from qwright.model import Model, ModelError

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_PREPARERS = {".lp": prepare_lp, ".mps": prepare_mps}
# Comments may be in any encoding, so their other bytes are dropped before decoding.
_COMMENTS = {".lp": rb"\\\*.*?\*\\|\\[^\r\n]*", ".mps": rb"(?m)^\*[^\r\n]*"}
_CPLEX_ENCODING = re.compile(rb"^[\\*] ?ENCODING=ISO-8859-1", re.M)
_LONG_WHOLE_NUMBER = re.compile(r"(?<![^\s\-+<>=:\[])\d{16,19}(?=\.?0*(?![\w.]))")


def read_model(path: object) -> Model:
    """Return the model in a file or an object.

    Args:
        path: An .lp, .mps or .json file, plain or as .gz or .xz; a `Model`; a dimod BQM or CQM;
            or a NumPy or SciPy matrix Q, which stands for minimizing x @ Q @ x over bits.
    """
    if isinstance(path, str | PathLike):
        model, origin = _read_file(Path(path)), f"{path}: the"
    else:
        model, origin = path if isinstance(path, Model) else from_object(path), "The"
    if not model.variables:
        raise InputError(f"{origin} model has no variables.")
    return model


def _read_file(path: Path) -> Model:
    opener = _OPENERS.get(path.suffix.lower())
    inner = Path(path.stem) if opener else path
    if (suffix := inner.suffix.lower()) not in (*_PREPARERS, ".json"):
        raise InputError(
            f"{path}: a model must be an .lp file, an .mps file, or a .json file from Qwright; "
            "each may be packed as .gz or .xz."
        )
    try:
        with (opener or open)(path, "rb") as file:
            content = file.read(MAX_TEXT_BYTES + 1)
        check_limit(path, len(content), MAX_TEXT_BYTES, "bytes")
        model = (
            Model.from_json(content) if suffix == ".json" else _read(content, suffix, inner.stem)
        )
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8.") from error
    except ModelError as error:
        raise InputError(f"{path}: {error}") from error
    return model


def _read(content: bytes, suffix: str, name: str) -> Model:
    encoding = "latin-1" if _CPLEX_ENCODING.search(content, 0, 200) else ENCODING
    content = content.removeprefix(codecs.BOM_UTF8)
    content = re.sub(_COMMENTS[suffix], lambda c: c[0].decode("ascii", "ignore").encode(), content)
    text = re.sub(r"\r\n?", "\n", content.decode(encoding))
    if not text.strip():
        return Model(name)
    prepared = _PREPARERS[suffix](text)
    for found in _LONG_WHOLE_NUMBER.finditer(prepared.text):
        if int(float(found[0])) != int(found[0]):
            line = 1 + prepared.text.count("\n", 0, found.start())
            raise prepared.fault(line, f"{found[0]} has too many digits to be kept exactly")
    return parse_model(prepared, name)

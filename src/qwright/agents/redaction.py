"""Keep keys and this machine's paths out of requests, transcripts and messages."""

import os
import sys
from pathlib import Path

# A shorter value is a placeholder for a local server, and could be any ordinary word.
_SHORTEST_KEY = 12
_KEY_NAMES = ("_API_KEY", "_TOKEN", "AWS_SECRET_ACCESS_KEY", "AWS_BEARER_TOKEN_BEDROCK")


def without_keys(text: str) -> str:
    """Blank out the value of every variable that holds a provider's key."""
    for name, value in os.environ.items():
        if name.endswith(_KEY_NAMES) and len(value) >= _SHORTEST_KEY:
            text = text.replace(value, f"[{name}]")
    return text


def redact(text: str, run_folder: Path) -> str:
    """Blank out keys, and shorten the paths that an error message may have brought in."""
    folders = {
        run_folder.resolve(): "RUN/",
        Path(sys.prefix, "lib"): "PYTHON/",
        Path(__file__).parents[1]: "qwright/",
    }
    for folder, short in folders.items():
        text = text.replace(f"{folder}{os.sep}", short)
    return without_keys(text)

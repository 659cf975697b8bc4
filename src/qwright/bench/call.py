"""The process of one run of a study: it reads [function, arguments, keywords] as JSON."""

import json
import pkgutil
import sys

from qwright.errors import QwrightError

if __name__ == "__main__":
    name, arguments, keywords = json.load(sys.stdin)
    try:
        pkgutil.resolve_name(name)(*arguments, **keywords)
    except QwrightError as error:
        sys.exit(" ".join(str(error).split()))

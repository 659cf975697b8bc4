"""What the pages of runs and of studies share."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from qwright.report.page_values import abridged, duration
from qwright.wording import counted, number_text, share_text


@cache
def page_templates() -> Environment:
    """The templates, which escape every value that they are given."""
    templates = Environment(
        loader=PackageLoader("qwright.report", "page_templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"number": number_text, "share": share_text, "counted": counted}
    templates.filters |= {"duration": duration, "abridged": abridged}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates

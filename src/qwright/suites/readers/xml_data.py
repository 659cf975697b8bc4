"""XML, streamed, with entities refused."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from qwright.errors import InputError


def xml_events(path: Path) -> Iterator[tuple[str, Element]]:
    """The "start" and "end" of each element, its tag without any namespace."""
    try:
        with path.open("rb") as file:
            for event, element in iterparse(file, ("start", "end")):
                element.tag = element.tag.rpartition("}")[2]
                yield event, element
    except DefusedXmlException as error:
        raise InputError(f"{path}: declares XML entities, which are never expanded") from error
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not well-formed XML ({error})") from error


def root_tag(path: Path) -> str:
    """The name of a document's outermost element."""
    return next(xml_events(path))[1].tag

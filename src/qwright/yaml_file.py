"""Reads a user's YAML or JSON file into its schema."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError

from qwright.errors import InputError, describe_invalid
from qwright.files import check_limit, reading

Content = TypeVar("Content")

MAX_BYTES = 10_000_000
MAX_DEPTH = 40
MAX_REPEATED_CHARACTERS = 200_000


class _Loader(yaml.SafeLoader):
    """Refuses deep nesting, aliases that multiply the content, and a key that is given twice."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._depth = self._repeated = 0
        self._expanded_size: dict[yaml.Node, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        event, repeated_before = self.peek_event(), self._repeated  # type: ignore[no-untyped-call]
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise _fault(f"it nests more than {MAX_DEPTH} levels deep", event.start_mark)
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if isinstance(event, yaml.AliasEvent):
            # A node that has no size yet contains this alias of itself.
            self._repeated += self._expanded_size.get(node, MAX_REPEATED_CHARACTERS + 1)
            if self._repeated > MAX_REPEATED_CHARACTERS:
                problem = f"its aliases repeat more than {MAX_REPEATED_CHARACTERS:,} characters"
                raise _fault(problem, event.start_mark)
        elif event.anchor:
            written = node.end_mark.index - node.start_mark.index
            self._expanded_size[node] = written + self._repeated - repeated_before
        return node

    def construct_scalar(self, node: Any) -> Any:
        """JSON writes a rare character as two escapes, which PyYAML leaves apart."""
        return super().construct_scalar(node).encode("utf-16", "surrogatepass").decode("utf-16")

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """PyYAML keeps the last of two equal keys, which would silently drop a term or a rule."""
        node, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise _fault(f"{key.value} is given twice", key.start_mark)
            seen.add(key.value)
        return node


class _TextLoader(_Loader):
    pass


for _kind in ("bool", "int", "float", "timestamp", "value"):
    _TextLoader.add_constructor(f"tag:yaml.org,2002:{_kind}", _TextLoader.construct_scalar)


def _fault(problem: str, mark: Any) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def read_yaml(path: Path, schema: TypeAdapter[Content]) -> Content:
    """The file's content, or one error that names the file and the fault."""
    with reading(path):
        check_limit(path, path.stat().st_size, MAX_BYTES, "bytes")
        content = path.read_bytes()
    try:
        return schema.validate_python(load_yaml(content, path))
    except ValidationError as error:
        raise InputError(f"{path}: {describe_invalid(error)}") from error


def load_yaml(content: bytes, path: Path, *, as_text: bool = False) -> Any:
    """Plain data from a file's bytes. With `as_text`, numbers, dates and flags stay as written."""
    language = "JSON" if path.suffix.lower() == ".json" else "YAML"
    if language == "JSON":
        # JSON may be indented with tabs, which PyYAML refuses; none can stand inside a string.
        content = content.replace(b"\t", b" ")
    try:
        return yaml.load(content, _TextLoader if as_text else _Loader)
    except (yaml.YAMLError, ValueError) as error:
        reason = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        raise InputError(f"{path} is not valid {language}: {reason[:300]}") from error

"""Reads a task or protocol file into its schema."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError

from qwright.errors import InputError, describe_invalid

BUILTIN = Path(__file__).with_name("builtin")
Content = TypeVar("Content")


class _Loader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys, which would silently drop a term or a clause."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"{key.value} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path, schema: TypeAdapter[Content]) -> Content:
    """The file's content, or one error that names the file and the fault."""
    try:
        return schema.validate_python(yaml.load(path.read_bytes(), _Loader))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        raise InputError(f"{path}: {describe_invalid(error)}") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        reason = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        raise InputError(f"{path} is not valid YAML: {reason[:300]}") from error

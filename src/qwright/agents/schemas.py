"""JSON schemas of replies and tools, made small enough to send with every request."""

import json
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

CODE_MEDIA_TYPE = "text/x-python"
_BOUNDS = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}


def schema_of(kind: type[BaseModel]) -> Schema:
    """Return the schema with references written out, and without titles and class docstrings."""
    whole = kind.model_json_schema()
    definitions = whole.pop("$defs", {})

    def expand(schema: Schema, inside: tuple[str, ...]) -> Schema:
        if "$ref" in schema:
            name = schema["$ref"].rpartition("/")[2]
            # A type that holds itself cannot be written out; validation still applies to it.
            target = {} if name in inside else definitions[name]
            beside = {key: value for key, value in schema.items() if key != "$ref"}
            return expand(_undescribed(target) | beside, (*inside, name))
        result = {k: v for k, v in schema.items() if k not in ("title", "discriminator")}
        for key in ("items", "additionalProperties", "propertyNames"):
            if isinstance(result.get(key), dict):
                result[key] = expand(result[key], inside)
        for key in ("anyOf", "oneOf", "prefixItems"):
            if key in result:
                result[key] = [expand(option, inside) for option in result[key]]
        if "properties" in result:
            result["properties"] = {k: expand(v, inside) for k, v in result["properties"].items()}
        return result

    return expand(_undescribed(whole), ())


def code_fields(schema: Schema) -> list[str]:
    """Name the fields of an object that travel as fenced blocks."""
    return [
        name
        for name, field in schema.get("properties", {}).items()
        if any(
            option.get("contentMediaType") == CODE_MEDIA_TYPE
            for option in field.get("anyOf", [field])
        )
    ]


def is_enforceable(schema: Schema) -> bool:
    """Whether a provider can hold a reply to it: no code, no free keys, no value of any type."""
    options = [*schema.get("anyOf", ()), *schema.get("oneOf", ())]
    if schema.get("type") == "object":
        fields = schema.get("properties", {}).values()
        closed = bool(fields) and not schema.get("additionalProperties")
        return closed and not code_fields(schema) and all(map(is_enforceable, fields))
    if schema.get("type") == "array":
        return is_enforceable(schema.get("items", {}))
    return all(map(is_enforceable, options)) if options else "type" in schema


def sketch(schema: Schema, indent: str = "") -> str:
    """Write a schema as the JSON that it describes, in about a third of the tokens."""
    if "const" in schema or "enum" in schema:
        values = schema.get("enum") or [schema["const"]]
        return "|".join(json.dumps(value, ensure_ascii=False) for value in values)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return "|".join(sketch(option, indent) for option in options)
    if "properties" in schema:
        return _sketch_object(schema, indent)
    if "prefixItems" in schema:
        return "[" + ", ".join(sketch(item, indent) for item in schema["prefixItems"]) + "]"
    if schema.get("type") == "array":
        return f"[{sketch(schema.get('items', {}), indent)}, ...]"
    if isinstance(schema.get("additionalProperties"), dict):
        return f"{{name: {sketch(schema['additionalProperties'], indent)}, ...}}"
    bounds = "".join(f" {sign}{schema[key]}" for key, sign in _BOUNDS.items() if key in schema)
    return f"{schema.get('type', 'any')}{bounds}"


def _sketch_object(schema: Schema, indent: str) -> str:
    code = code_fields(schema) if not indent else []
    fields = {name: field for name, field in schema["properties"].items() if name not in code}
    entries = []
    for name, field in fields.items():
        optional = "" if name in schema.get("required", ()) else "?"
        default = f" = {json.dumps(field['default'])}" if field.get("default") else ""
        entries.append(f'"{name}"{optional}: {sketch(field, indent + " ")}{default}')
    notes = [field.get("description") for field in fields.values()]
    if not any(notes) and not any("\n" in entry for entry in entries):
        return "{" + ", ".join(entries) + "}"
    lines = [
        f"{indent} {entry}," + (f" // {note}" if note else "")
        for entry, note in zip(entries, notes, strict=True)
    ]
    return "{\n" + "\n".join(lines) + f"\n{indent}}}"


def _undescribed(schema: Schema) -> Schema:
    return {key: value for key, value in schema.items() if key != "description"}

"""A JSON Schema for editors, with the task file's shorthands. Run this module to print it."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from sayagain.inputs import limits
from sayagain.task.database import DatabaseFile
from sayagain.task.schema import Task
from sayagain.task.values import ValuesFile

# An editor reads 007 as a number and true as a boolean. The loader takes both as text.
_TEXT = {"type": ["string", "number", "boolean"]}


class _Generator(GenerateJsonSchema):
    def str_schema(self, schema: Any) -> dict[str, Any]:
        return super().str_schema(schema) | _TEXT

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def editor_schema() -> dict[str, Any]:
    _, schema = models_json_schema(
        [(model, "validation") for model in (Task, ValuesFile, DatabaseFile)], schema_generator=_Generator
    )
    sections = schema["$defs"]
    value, slot = sections["Value"]["properties"], sections["Slot"]["properties"]
    value["pronunciation"] = value["pronunciations"]
    _allow(slot["values"], "items", _TEXT)
    _allow(slot, "values", {"$ref": "#/$defs/ValuesFile"})
    task = sections.pop("Task")
    task["properties"]["slots"]["maxProperties"] = limits.SLOTS
    _allow(task["properties"]["slots"], "additionalProperties", {"type": "null"})
    _allow(task["properties"], "slots", {"type": "array", "items": _TEXT, "maxItems": limits.SLOTS})
    _allow(task["properties"], "database", {"$ref": "#/$defs/DatabaseFile"})
    return {"$schema": _Generator.schema_dialect, **task, "title": "sayagain task", "$defs": sections}


def _allow(parent: dict[str, Any], key: str, shorthand: dict[str, Any]) -> None:
    parent[key] = {"anyOf": [parent[key], shorthand]}


if __name__ == "__main__":
    print(json.dumps(editor_schema(), indent=2))

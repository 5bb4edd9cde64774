"""The JSON Schema, read as the few forms that the generators need."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Type:
    """`kind` is string, integer, boolean, any, list, map, words or named."""

    kind: str
    nullable: bool = False
    name: str = ""
    item: "Type | None" = None
    length: int | None = None
    words: tuple[str, ...] = ()
    is_wide: bool = False


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
    required: bool
    about: str


@dataclass(frozen=True)
class Record:
    name: str
    about: str
    fields: list[Field]


@dataclass(frozen=True)
class Union:
    """Records that are told apart by the word under `tag`, which is each one's name."""

    name: str
    about: str
    tag: str
    common: list[Field]
    kinds: list[Record]

    def flat(self) -> Record:
        """One record with the keys of all kinds."""
        words = Type("words", words=tuple(kind.name for kind in self.kinds))
        fields = {self.tag: Field(self.tag, words, True, "")}
        for field in (field for kind in self.kinds for field in kind.fields):
            known = fields.get(field.name, field)
            is_same = replace(known.type, nullable=False) == replace(field.type, nullable=False)
            nullable = known.type.nullable or field.type.nullable
            merged = replace(known.type, nullable=nullable) if is_same else Type("any")
            fields[field.name] = Field(field.name, merged, False, "")
        return Record(self.name, self.about, [*self.common, *fields.values()])


@dataclass(frozen=True)
class Schema:
    records: list[Record]
    unions: dict[str, Union]
    words: dict[str, tuple[str, ...]]
    # The record that answers each question.
    replies: dict[str, str]


# Each language writes these by hand.
BY_HAND = ["Cell", "Slot"]


def pascal(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def about(schema: Json | bool) -> str:
    text = schema.get("description") if isinstance(schema, dict) else None
    return " ".join((text or "").split())


def type_of(schema: Json | bool) -> Type:
    if isinstance(schema, bool):
        return Type("any")
    if "$ref" in schema:
        return Type("named", name=schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        [inner] = [each for each in schema["anyOf"] if each.get("type") != "null"]
        return replace(type_of(inner), nullable=True)
    listed = schema.get("type", [])
    names = [listed] if isinstance(listed, str) else listed
    nullable, kinds = "null" in names, [name for name in names if name != "null"]
    match kinds:
        case ["array"]:
            return Type("list", nullable, item=type_of(schema["items"]), length=schema.get("maxItems"))
        case ["object"]:
            return Type("map", nullable, item=type_of(schema.get("additionalProperties", True)))
        case ["string" | "integer" | "boolean" as kind]:
            return Type(kind, nullable, is_wide=schema.get("format") in ["uint64", "int64"])
        case _:
            return Type("any")


def fields_of(schema: Json, but: str = "") -> list[Field]:
    return [
        Field(name, type_of(inner), name in schema.get("required", []), about(inner))
        for name, inner in schema.get("properties", {}).items()
        if name != but
    ]


def words_of(schema: Json) -> tuple[str, ...]:
    choices = [words_of(choice) for choice in schema.get("oneOf", [])]
    own = schema.get("enum", [schema["const"]] if "const" in schema else [])
    return (*own, *(word for choice in choices for word in choice))


def union_of(name: str, schema: Json) -> Union:
    [tag] = [key for key, inner in schema["oneOf"][0]["properties"].items() if "const" in inner]
    kinds = [
        Record(kind["properties"][tag]["const"], about(kind), fields_of(kind, but=tag))
        for kind in schema["oneOf"]
    ]
    return Union(name, about(schema), tag, fields_of(schema), kinds)


def read(path: Path) -> Schema:
    root = json.loads(path.read_text())
    replies = {name: type_of(reply).name for name, reply in root["x-replies"].items()}
    schema = Schema([], {}, {}, replies)
    for name, shape in root["$defs"].items():
        if name in BY_HAND:
            continue
        if words := words_of(shape):
            schema.words[name] = words
        elif "oneOf" in shape:
            schema.unions[name] = union_of(name, shape)
        else:
            schema.records.append(Record(name, about(shape), fields_of(shape)))
    return schema

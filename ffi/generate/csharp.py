"""The C# package's types. They read and write themselves, since Unity strips what reflection needs."""

from dataclasses import replace
from xml.sax.saxutils import escape

from shapes import Field, Record, Schema, Type, Union, pascal

# Each kind is a class of its own, whose name ends like this. Other unions are one flat class.
SUFFIXES = {"Command": "Command", "GameEvent": "Event", "Order": "Order"}
# `Action` would clash with `System.Action` wherever both namespaces are used.
RENAMED = {"Action": "PlannedAction", "Queue": "SoldierQueue", "Grid": "GridKind", "Pose": "SoldierPose"}
# These belong to the gateway, or to the package's own plumbing.
LEFT_OUT = ["Envelope", "Change", "Opened", "open"]
WRITTEN = ["Options", "GivenQueue", "Pose"]


def summary(text: str) -> list[str]:
    return [f"/// <summary>{escape(text)}</summary>"] if text else []


def block(head: str, lines: list[str]) -> list[str]:
    return [head, "{", *(f"    {line}" if line else "" for line in lines), "}"]


class Writer:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    def is_value(self, given: Type) -> bool:
        return given.kind in ["integer", "boolean"] or given.name in ["Cell", *self.schema.words]

    def spell(self, given: Type) -> str:
        item = self.spell(given.item) if given.item else ""
        text = {
            "string": "string",
            "words": "string",
            "boolean": "bool",
            "integer": "long" if given.is_wide else "int",
            "any": "JsonValue",
            "list": f"List<{item}>",
            "map": f"Dictionary<string, {item}>",
            "named": RENAMED.get(given.name, given.name),
        }[given.kind]
        return f"{text}?" if given.nullable and self.is_value(given) else text

    def read(self, given: Type, value: str, depth: int = 0) -> str:
        plain, inner = self.spell(replace(given, nullable=False)), f"item{depth}"
        item = self.read(given.item, inner, depth + 1) if given.item else ""
        named = f"Words.Read{plain}" if given.name in self.schema.words else f"global::Wego.{plain}.Read"
        text = {
            "string": f"{value}.AsString",
            "words": f"{value}.AsString",
            "boolean": f"{value}.AsBool",
            "integer": f"{value}.AsLong" if given.is_wide else f"{value}.AsInt",
            "any": value,
            "list": f"{value}.AsList({inner} => {item})",
            "map": f"{value}.AsMap({inner} => {item})",
            "named": f"{named}({value})",
        }[given.kind]
        if given.nullable and self.is_value(given):
            return f"{value}.IsNull ? ({plain}?)null : {text}"
        return text

    def type_in_class(self, field: Field) -> Type:
        return replace(field.type, nullable=field.type.nullable or not field.required)

    def members(self, owner: str, fields: list[Field]) -> list[str]:
        lines = []
        for field in fields:
            spelt = self.spell(self.type_in_class(field))
            lines += [*summary(field.about), f"public {spelt} {member(owner, field)} {{ get; set; }}"]
        return lines

    def building(self, owner: str, fields: list[Field]) -> list[str]:
        reads = [
            f"{member(owner, field)} = " + self.read(self.type_in_class(field), f'json["{field.name}"]')
            for field in fields
        ]
        *lines, last = block(f"new {owner}", [f"{read}," for read in reads])
        return [*lines, f"{last};"]

    def writing(self, owner: str, fields: list[Field], tag: tuple[str, str] | None) -> list[str]:
        lines = [f'json.Add("{tag[0]}", "{tag[1]}");'] if tag else []
        lines += [f'json.Add("{field.name}", {member(owner, field)});' for field in fields]
        return block("internal override void Write(JsonWriter json)", lines)

    def record(self, record: Record) -> list[str]:
        name, is_written = RENAMED.get(record.name, record.name), record.name in WRITTEN
        lines = self.members(name, record.fields)
        if record.name not in ["Options", "GivenQueue"]:
            first, *rest = self.building(name, record.fields)
            lines += ["", f"internal static {name} Read(JsonValue json) => json.IsNull ? null : {first}", *rest]
        if is_written:
            lines += ["", *self.writing(name, record.fields, None)]
        head = f"public sealed class {name}" + (" : Writable" if is_written else "")
        return [*summary(record.about), *block(head, lines), ""]

    def union(self, union: Union) -> list[str]:
        lines, cases = [], []
        for kind in (kind for kind in union.kinds if kind.name not in LEFT_OUT):
            name, body, base = pascal(kind.name) + SUFFIXES[union.name], [], union.name
            if union.name != "GameEvent":
                body = self.writing(name, kind.fields, (union.tag, kind.name))
            if union.name == "Command":
                reply = self.schema.replies.get(kind.name, "State")
                base = f"Command<{reply}>" if kind.name in self.schema.replies else "Change"
                if base != "Change":
                    body.append(f"internal override {reply} ReadReply(JsonValue json) => global::Wego.{reply}.Read(json);")
            members = self.members(name, kind.fields)
            body = [*members, *([""] if members and body else []), *body]
            lines += [*summary(kind.about), *block(f"public sealed class {name} : {base}", body), ""]
            first, *rest = self.building(name, kind.fields)
            cases += [f'case "{kind.name}": return {first}', *rest]
        if union.name != "Command":
            cases.append(f'default: return new Unknown{SUFFIXES[union.name]} {{ Json = json }};')
            reading = block(f'switch (json["{union.tag}"].AsString)', cases)
            reader = block(f"internal static {union.name} Read(JsonValue json)", reading)
            lines += [*block(f"public abstract partial class {union.name}", reader), ""]
        return lines

    def words(self) -> list[str]:
        lines, readers, cases = [], [], []
        for given, words in self.schema.words.items():
            name = RENAMED.get(given, given)
            listed = ", ".join(pascal(word) for word in words)
            lines.append(f"public enum {name} {{ {listed}, Unknown }}")
            quoted = ", ".join(f'"{word}"' for word in words)
            readers += [
                f"static readonly string[] {name}Words = {{ {quoted} }};",
                f"internal static {name} Read{name}(JsonValue json) => ({name})Find({name}Words, json);",
            ]
            cases.append(f"if (word is {name}) return {name}Words[(int)({name})word];")
        spelling = block("internal static string Spell(object word)", [*cases, "return null;"])
        return [*lines, "", *block("static partial class Words", [*readers, "", *spelling]), ""]


def member(owner: str, field: Field) -> str:
    """C# lets no member have the name of its class."""
    name = pascal(field.name)
    return f"The{name}" if name == owner else name


def write(schema: Schema) -> str:
    writer = Writer(schema)
    lines = writer.words()
    flat = [union.flat() for name, union in schema.unions.items() if name not in SUFFIXES]
    for record in [*schema.records, *flat]:
        lines += writer.record(record) if record.name not in LEFT_OUT else []
    for name in SUFFIXES:
        lines += writer.union(schema.unions[name])
    return "\n".join(["using System.Collections.Generic;", "", *block("namespace Wego", lines[:-1]), ""])

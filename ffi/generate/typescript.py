"""The page's types."""

from shapes import Record, Schema, Type

BY_HAND = """type Cell = [number, number];
type Slot = "inventory" | { weapon?: number; belt?: number; armor?: Zone };
"""
PLAIN = {"string": "string", "integer": "number", "boolean": "boolean", "any": "any"}


def choice(words: tuple[str, ...]) -> str:
    return " | ".join(f'"{word}"' for word in words)


def spell(given: Type) -> str:
    item = spell(given.item) if given.item else ""
    if given.kind == "list" and given.length:
        text = f"[{', '.join([item] * given.length)}]"
    elif given.kind == "list":
        text = f"({item})[]" if "|" in item else f"{item}[]"
    elif given.kind == "map":
        text = f"Record<string, {item}>"
    else:
        text = given.name or choice(given.words) or PLAIN[given.kind]
    return f"{text} | null" if given.nullable else text


def interface(record: Record) -> str:
    lines = [f"/** {record.about} */"] if record.about else []
    lines.append(f"interface {record.name} {{")
    for field in record.fields:
        lines += [f"  /** {field.about} */"] if field.about else []
        lines.append(f"  {field.name}{'' if field.required else '?'}: {spell(field.type)};")
    return "\n".join([*lines, "}\n"])


def write(schema: Schema) -> str:
    words = "".join(f"type {name} = {choice(words)};\n" for name, words in schema.words.items())
    unions = [union.flat() for name, union in schema.unions.items() if name != "Command"]
    replies = "".join(f"  {name}: {reply};\n" for name, reply in schema.replies.items())
    records = [interface(record) for record in [*schema.records, *unions]]
    return "\n".join([BY_HAND + words, *records, f"interface Replies {{\n{replies}}}\n"])

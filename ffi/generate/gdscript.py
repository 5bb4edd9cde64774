"""The Godot add-on's signals. Godot 3 and 4 read them alike."""

import textwrap

from shapes import Schema

# An object that is told of the gateway's connection has these names for that.
RENAMED = {"connected": "logged_in", "disconnected": "logged_out"}


def write(schema: Schema) -> str:
    lines, names = ["extends Node", ""], []
    for kind in schema.unions["GameEvent"].kinds:
        keys = ", ".join(field.name for field in kind.fields)
        about = f"{kind.about} Keys: {keys}." if keys else kind.about
        lines += textwrap.wrap(about, 100, initial_indent="# ", subsequent_indent="# ")
        lines.append(f"signal {RENAMED.get(kind.name, kind.name)}(event)")
        names.append(f'\t"{kind.name}": "{RENAMED.get(kind.name, kind.name)}",')
    commands = [f'\t"{kind.name}",' for kind in schema.unions["Command"].kinds]
    lines += ["", "# By event.", "const SIGNALS = {", *names, "}", "const COMMANDS = [", *commands, "]"]
    return "\n".join([*lines, ""])

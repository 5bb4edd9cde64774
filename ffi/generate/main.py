"""Writes what follows from client/schema.json. With --check, it only fails if any is out of date."""

import sys
from pathlib import Path

import csharp
import gdscript
import shapes
import typescript

ROOT = Path(__file__).resolve().parents[2]
NOTICE = "Made from client/schema.json by ffi/generate/main.py. Do not edit it."


def main(only_checks: bool) -> None:
    schema = shapes.read(ROOT / "client/schema.json")
    for name, comment, text in [
        ("client/page/json.d.ts", "//", typescript.write(schema)),
        ("ffi/csharp/Runtime/Generated.cs", "//", csharp.write(schema)),
        ("ffi/godot/addons/wego/signals.gd", "#", gdscript.write(schema)),
    ]:
        path, whole = ROOT / name, f"{comment} {NOTICE}\n\n{text}"
        if not only_checks:
            path.write_text(whole)
        elif path.read_text() != whole:
            sys.exit(f"{name} is out of date: run python3 ffi/generate/main.py")


if __name__ == "__main__":
    if sys.argv[1:] not in [[], ["--check"]]:
        sys.exit(__doc__)
    main(only_checks=len(sys.argv) > 1)

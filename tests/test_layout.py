"""Imports run one way."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each part may import those after it.
ORDER = ["pages", "ui", "cli", "serve", "plots", "study", "methods", "core"]
SOURCES = [*(ROOT / "dalab").rglob("*.py"), *(ROOT / "pages").glob("*.py")]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{name.name}".split(".") for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name.split(".") for name in node.names)


@pytest.mark.parametrize("part", [*ORDER, "data"])
def test_import_directions(part):
    files = [
        p
        for p in SOURCES
        if part in p.relative_to(ROOT).with_suffix("").parts[:2]
        and (part == "pages" or "pages" not in p.relative_to(ROOT).parts)
    ]
    found = [name for path in files for name in imports(path)]
    used = {name[1] for name in found if name[0] == "dalab"} - {"errors", "files", "memo", part}
    allowed = set() if part == "data" else {*ORDER[ORDER.index(part) :], "data"}
    assert files
    assert used <= allowed - ({"data"} if part in ("methods", "core") else set())
    assert part in ("pages", "ui", "serve") or "streamlit" not in {name[0] for name in found}

"""The docs' examples run, and their parameter table is the declared one."""

import re
from pathlib import Path

import pandas as pd
import pytest
from samples import clinic, write_tables

from dalab.runs.estimators.registry import METHODS
from dalab.runs.run import show

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
EXAMPLES = [
    pytest.param(kind, code, id=f"{name}-{kind}")
    for name, text in PAGES.items()
    for kind, code in re.findall(r"^```(python|sh)\n(.*?)^```", text, re.M | re.S)
    if kind == "python" or code.startswith("dalab ")
]


def parameter_table():
    users = {}
    for method in METHODS.values():
        for name, param in method.parameters().items():
            users.setdefault((name, param), {}).setdefault(show(getattr(method, name)), []).append(
                method.id
            )
    lines = ["| Name | In the app | Meaning | Defaults |", "|---|---|---|---|"]
    for (name, param), defaults in sorted(users.items(), key=lambda item: item[0][0]):
        many = "the rest" if len(defaults) > 1 else "all"
        named = {
            value: ", ".join(ids) if len(ids) < 10 else many for value, ids in defaults.items()
        }
        values = "; ".join(f"{value} ({who})" for value, who in named.items())
        words = f" Takes {', '.join(param.words)}." * (len(param.words) > 1)
        lines.append(f"| `{name}` | {param.title} | {param.help}{words} | {values} |")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(("kind", "code"), EXAMPLES)
def test_an_example_runs(kind, code, shell, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tables = clinic()
    write_tables(tmp_path / "sites", tables | {"oslo": tables["oslo"].drop(columns="label")})
    tables["oslo"][:5].to_csv("later.csv", index=False)
    subjects = [tables[name].assign(subject=name) for name in ("leeds", "oslo")]
    pd.concat(subjects).to_csv("subjects.csv", index=False)
    if kind == "python":
        exec(code, {"__name__": __name__})
    else:
        assert "".join(map(shell, code.splitlines()))


def test_the_parameter_table_is_current():
    assert parameter_table() in PAGES["reference.md"]


def test_links_lead_somewhere():
    for name, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            assert (ROOT / ("." if name == "README.md" else "docs") / file).exists(), (name, file)
            headings = re.findall(r"^#+ (.*)", PAGES.get(Path(file).name, text), re.M)
            assert not anchor or anchor in [h.lower().replace(" ", "-") for h in headings], anchor

"""A run's settings as a small JSON file. Every later release must open every version of it."""

import json
import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from dalab.active.locating import Mention, Rows, locate
from dalab.data import Dataset, as_path, in_catalogue
from dalab.data.reading import Reading, upgraded
from dalab.errors import InputError
from dalab.runs.estimators.method import Method, MethodLike
from dalab.runs.estimators.registry import METHODS
from dalab.runs.presets import has_preset
from dalab.runs.run import Run
from dalab.runtime.files import check_outputs, write

FORMAT, VERSION = "dalab-run", 4
MAX_BYTES = 2**25
WITHOUT_ANSWERS = 'To use them on other data, empty their list of "answers".'


def to_json(run: Run, folder: Path | None = None) -> bytes:
    """Every parameter is written out, so that a later change of default cannot alter the run.

    Paths are made relative to `folder`, where the file is to be kept.
    """
    origin = run.data.origin
    if folder:
        origin = tuple(_seen_from(folder, path) for path in origin)
    content = {
        "format": FORMAT,
        "version": VERSION,
        "data": origin or [run.data.id],
        "reading": run.data.reading.given() | ({"label_kind": run.kind.name} if origin else {}),
        "sources": run.sources,
        "targets": run.targets,
        "method": run.method,
        "preset": run.preset,
        "parameters": run.settings,
        "label": run.data.label_column,
        "answers": [
            {"domain": mention.domain, "id": mention.id, "values": mention.values, "answer": label}
            for mention, label in zip(mentions(run, run.answers), run.answers.values(), strict=True)
        ],
    }
    return json.dumps(content, indent=2, ensure_ascii=False).encode() + b"\n"


def mentions(run: Run, positions: Iterable[int]) -> list[Mention]:
    """What finds those target rows again."""
    rows = {name: Rows(run.data, run.data[name]) for name in run.targets}
    return [rows[domain.name].mention(row) for domain, row in map(run.target_row, positions)]


def _seen_from(folder: Path, path: str) -> str:
    try:
        return as_path(Path(os.path.relpath(path, folder)).as_posix())
    except ValueError:  # on another of Windows' drives
        return Path(path).absolute().as_posix()


@dataclass(frozen=True)
class Saved:
    data: list[str]
    reading: dict[str, Any]
    sources: list[str]
    targets: list[str]
    method: str
    preset: bool
    parameters: dict[str, Any]
    label: str | None  # the key of the column whose classes the answers are; None before version 3
    answers: list[dict[str, Any]]

    @classmethod
    def parse(cls, content: bytes, name: str) -> Saved:
        try:
            found = json.loads(content[:MAX_BYTES])
            if found["format"] == FORMAT and found["version"] > VERSION:
                raise InputError(f"{name} is from a newer dalab. Upgrade to open it.")
            if found["version"] == 1:
                found["answers"] = []
            if found["version"] < 3:
                found["label"] = None
            if found["version"] < 4:
                found["reading"] = upgraded(found["reading"])
            saved = cls(**{each.name: found[each.name] for each in fields(cls)})
            Reading(**saved.reading)
            words = [
                saved.method,
                saved.label or "",
                *saved.data,
                *saved.sources,
                *saved.targets,
                *saved.parameters.keys(),
                *(word for m, _ in saved.answered() for word in (m.domain, m.id, *m.values)),
            ]
            if found["format"] == FORMAT and saved.data and all(isinstance(w, str) for w in words):
                return saved
        except InputError:
            raise
        except ValueError, TypeError, KeyError, AttributeError, RecursionError:
            pass
        raise InputError(f"{name} is not a dalab settings file, or it is damaged.")

    def answered(self) -> list[tuple[Mention, Any]]:
        return [
            (Mention(each["domain"], each["id"], plain_cells(each["values"])), each["answer"])
            for each in self.answers
        ]

    @property
    def catalogue_id(self) -> str | None:
        return self.data[0] if in_catalogue(self.data[0]) else None

    def places(self, folder: Path) -> Sequence[str]:
        """What `load` takes, for a file that is kept in `folder`."""
        if self.catalogue_id:
            return self.data
        return [as_path(os.path.normpath(folder / path)) for path in self.data]

    def on(self, data: Dataset, method: MethodLike = None) -> Run:
        """The file only names its method. One that is not dalab's own must be given as `method`."""
        algorithm = named_method(self.method, method)
        preset = bool(self.preset) and has_preset(self.method, data.id)
        run = Run(data, self.sources, self.targets, algorithm, self.parameters, preset)
        answered, answers = self.answered(), {}
        if answered and self.label and data.label_column not in ("", self.label):
            raise InputError(
                f"The settings hold answers for the label {self.label!r}, not for "
                f"{data.label_column!r}. {WITHOUT_ANSWERS}"
            )
        located = locate(run.data, [mention for mention, _ in answered], run.targets)
        for found, (_, label) in zip(located, answered, strict=True):
            if found.row is None:
                raise InputError(
                    f"The settings hold an answer for a row that cannot be found: {found.by} "
                    + WITHOUT_ANSWERS
                )
            if (position := run.position_of(*found.row)) is not None:
                answers[position] = label
        return run.with_answers(answers)


def named_method(name: str, given: MethodLike = None) -> Method:
    """The method of that name: the one that is given, or else dalab's own."""
    if given is not None and (algorithm := Method.of(given)).is_named(name):
        return algorithm
    if name not in METHODS:
        raise InputError(
            f"These settings are for {name!r}, which is not one of dalab's methods. "
            "A settings file imports nothing: name its code with --method module:Class, "
            "or with `method` in Python."
        )
    return Method.of(name)


def plain_cells(values: dict[str, Any]) -> dict[str, str | float]:
    cells = {title: v if isinstance(v, str) else float(v) for title, v in values.items()}
    return {title: v for title, v in cells.items() if isinstance(v, str) or math.isfinite(v)}


def save_run(run: Run, path: str | os.PathLike[str]) -> None:
    file = Path(path)
    check_outputs([file], run.data.files)
    write(file, to_json(run, file.parent))

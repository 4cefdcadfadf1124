"""A project as one value, and as JSON. Every later release must open every version of that."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dalab.active.locating import Mention
from dalab.data import Dataset
from dalab.data.reading import Reading, upgraded
from dalab.data.tables.spelling import tidy
from dalab.errors import InputError, listed
from dalab.projects.answers import Answers, Entry, entries_for
from dalab.runs.estimators.method import MethodLike
from dalab.runs.presets import default_method, has_preset
from dalab.runs.run import Run
from dalab.runs.saved import Saved, named_method, plain_cells

FORMAT, VERSION = "dalab-project", 2
MAX_ENTRIES, MAX_NAME, MAX_BYTES = 20_000, 80, 2**26
TEXTS, LISTS = ("name", "data", "method", "awaiting"), ("sources", "targets", "unused")


@dataclass(frozen=True)
class Project:
    name: str = ""
    data: str = ""  # a catalogue id, or the mark of a host's files; empty if it has its own
    reading: Reading = field(default_factory=Reading)
    # Each domain's side, once that is chosen. Names stay while their files come and go.
    sources: Sequence[str] = ()
    targets: Sequence[str] = ()
    unused: Sequence[str] = ()
    method: str = ""
    preset: bool = False
    parameters: dict[str, Any] = field(default_factory=dict)
    answers: Sequence[Entry] = ()
    awaiting: str = ""  # the settings file that it was made from, until their data is all here
    # In a store:
    folder: Path | None = None
    snapshot: str = ""  # the folder in it that holds the files
    expires: bool = False

    @property
    def id(self) -> str:
        return self.folder.name if self.folder else ""

    @property
    def files(self) -> Path | None:
        return self.folder / self.snapshot if self.folder and self.snapshot else None

    def named(self, name: str) -> Project:
        return replace(self, name=tidy(name)[:MAX_NAME] or self.name)

    def task(self, data: Dataset) -> tuple[list[str], list[str]]:
        """The sources and targets that were chosen, carried over to the domains that are here."""
        chosen = {*self.sources, *self.targets, *self.unused}
        new = [name for name in data if name not in chosen]
        sources = [*self.sources, *(() if self.awaiting else new)]
        unlabelled = [n for n in data if n in (*sources, *new) and not data[n].labelled.any()]
        targets = [*dict.fromkeys(n for n in (*self.targets, *unlabelled) if n in data.domains)]
        targets = targets or new[:1] or data.complete_task()[1]
        sources = [name for name in sources if name in data.domains and name not in targets]
        if not sources or not chosen & {*data}:
            return data.complete_task()
        if new and not self.awaiting:
            return [name for name in data if name in sources], [n for n in data if n in targets]
        return sources, targets

    def with_text_model(self, data: Dataset) -> Project:
        """Once a default has been used it is recorded, so that another cannot take its place."""
        model = self.reading.text_model or data.reading.text_model
        return replace(self, reading=replace(self.reading, text_model=model))

    def with_task(self, run: Run) -> Project:
        def absent(names: Sequence[str]) -> list[str]:
            return [name for name in names if name not in run.data.domains]

        unused = [name for name in run.data if name not in (*run.sources, *run.targets)]
        return replace(
            self.with_text_model(run.data),
            sources=[*run.sources, *absent(self.sources)],
            targets=[*run.targets, *absent(self.targets)],
            unused=[*unused, *absent(self.unused)],
        )

    def with_run(self, run: Run) -> Project:
        """Answers that came from settings take the identity of the rows that they have found."""
        project = replace(
            self.with_task(run), method=run.method, preset=run.preset, parameters=run.settings
        )
        if not self.awaiting:
            return project
        found = {p: e for p, e in Answers.of(self.answers, run).entries.items() if not e.table}
        entries = entries_for(run, {position: entry.answer for position, entry in found.items()})
        subjects = {entry.subject for entry in found.values()}
        rest = [entry for entry in self.answers if entry.subject not in subjects]
        return replace(project, awaiting="", answers=[*entries, *rest])

    def without_files(self) -> Project:
        """And without all that was chosen for them, but for the answers."""
        kept = {name: getattr(self, name) for name in ("name", "answers", "folder", "expires")}
        return Project(**kept)

    def run(
        self, data: Dataset, method: MethodLike = None, task: Sequence[list[str]] | None = None
    ) -> Run:
        """Its run on that data, with the answers that fit. `method` is as for `open_run`."""
        algorithm = named_method(self.method or default_method(data), method)
        preset = self.preset and has_preset(algorithm.id, data.id)
        sources, targets = task or self.task(data)
        run = Run(data, sources, targets, algorithm, self.parameters, preset)
        return run.with_answers(Answers.of(self.answers, run).given)

    def with_entries(self, entries: Sequence[Entry]) -> Project:
        """They are added as one step."""
        if len(self.answers) + len(entries) > MAX_ENTRIES:
            raise InputError(
                f"A project records at most {MAX_ENTRIES:,} answers and corrections. "
                "Save its settings and open them, to go on in a new one."
            )
        step = max((entry.step for entry in self.answers), default=0) + 1
        return replace(self, answers=[*self.answers, *(replace(e, step=step) for e in entries)])

    def without_step(self, step: int) -> Project:
        return replace(self, answers=[entry for entry in self.answers if entry.step != step])

    @classmethod
    def of_settings(cls, saved: Saved, name: str) -> Project:
        entries = [
            Entry("", number, mention, saved.label, answer)
            for number, (mention, answer) in enumerate(saved.answered())
        ]
        return cls(
            data=saved.catalogue_id or "",
            reading=Reading(**saved.reading),
            sources=saved.sources,
            targets=saved.targets,
            method=saved.method,
            preset=bool(saved.preset),
            parameters=saved.parameters,
            answers=entries,
            awaiting="" if saved.catalogue_id else name,
        ).named(f"{listed(saved.targets, 3)}, from {name}")

    def to_json(self) -> bytes:
        content: dict[str, Any] = {"format": FORMAT, "version": VERSION}
        content |= {name: getattr(self, name) for name in (*TEXTS, *LISTS, "preset", "parameters")}
        content["reading"] = self.reading.given()
        content |= {"snapshot": self.snapshot, "expires": self.expires} if self.folder else {}
        content["answers"] = [
            {name: value for name, value in vars(entry).items() if name != "mention"}
            | {name: getattr(entry.mention, name) for name in ("domain", "id", "values")}
            for entry in self.answers
        ]
        return json.dumps(content, ensure_ascii=False).encode()

    @classmethod
    def parse(cls, content: bytes, name: str, folder: Path | None = None) -> Project:
        """`folder` is its place in a store. Without one, it came from a user's file."""
        try:
            found = json.loads(content)
            if found["format"] == FORMAT and found["version"] > VERSION:
                raise InputError(f"{name} is from a newer dalab. Upgrade to open it.")
            if found["version"] < 2:
                found["reading"] = upgraded(found["reading"])
            project = cls(
                **{key: found[key] for key in (*TEXTS, *LISTS)},
                reading=Reading(**found["reading"]),
                preset=bool(found["preset"]),
                parameters=dict(found["parameters"]),
                answers=[_entry(each) for each in found["answers"][:MAX_ENTRIES]],
            )
            words = [*map(found.get, TEXTS), *(word for key in LISTS for word in found[key])]
            if found["format"] == FORMAT and all(isinstance(word, str) for word in words):
                stored = {key: found[key] for key in ("snapshot", "expires") if folder}
                return replace(project, folder=folder, **stored)
        except InputError:
            raise
        except ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError:
            pass
        raise InputError(f"{name} is not a dalab project, or it is damaged.")


def _entry(found: dict[str, Any]) -> Entry:
    label, answer = found["label"], found["answer"]
    if not isinstance(label, str | None) or not isinstance(answer, str | int | float | None):
        raise TypeError
    mention = Mention(str(found["domain"]), str(found["id"]), plain_cells(found["values"]))
    place = str(found["table"]), int(found["row"])
    return Entry(*place, mention, label, answer, bool(found["skipped"]), int(found["step"]))

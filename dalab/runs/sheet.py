"""Target rows as a sheet with an `answer` column, and the answers in one that was filled in."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dalab.active.classes import Spelling, check_count
from dalab.active.locating import Cell, Mention, cell_of, locate
from dalab.data.readers import read_tables
from dalab.data.readers.frame import read_frame
from dalab.data.reading import Reading
from dalab.data.tables.names import is_label
from dalab.data.tables.spelling import MISSING_SYMBOLS, key_of
from dalab.data.tables.table import Table
from dalab.data.values import given_columns, values_of
from dalab.errors import InputError, count_of, listed, report
from dalab.runs.run import Run

ANSWER, DOMAIN = "answer", "domain"
SHOWN_COLUMNS, SHOWN_FAULTS = 200, 3
KEPT_DIGITS = 15  # of a number, in a spreadsheet

type Sheet = str | PathLike[str] | pd.DataFrame


def heading(title: str) -> str:
    """A column of the data must not pass for one of the sheet's own."""
    return f"input {title}" if key_of(title) in (ANSWER, DOMAIN) else title


def sheet_of(run: Run, positions: Sequence[int]) -> pd.DataFrame:
    """Each row's id, its answer so far and its values."""
    data, asked, parts = run.data, np.array(positions, int), []
    id_title = heading(data[run.targets[0]].id_title)
    for name in run.targets:
        domain, span = data[name], run.target_span(name)
        own = asked[(asked >= span.start) & (asked < span.stop)]
        given = [data.class_name(run.answers[p]) if p in run.answers else "" for p in own.tolist()]
        head: dict[str, Any] = {id_title: domain.row_ids[own - span.start]}
        head |= ({DOMAIN: name} if run.targets[1:] else {}) | {ANSWER: np.array(given, object)}
        values = values_of(data, domain, own - span.start, SHOWN_COLUMNS)
        values.columns = [_value_heading(title, id_title) for title in values]
        parts.append(pd.concat([pd.DataFrame(head), values], axis=1).set_axis(own))
    sheet = pd.concat([part for part in parts if len(part)] or parts)
    return sheet.loc[asked].rename_axis("position")


def _value_heading(title: str, id_title: str) -> str:
    return f"input {title}" if key_of(title) == key_of(id_title) else heading(title)


@dataclass(frozen=True)
class Receipt:
    """What a sheet held. Answers are by position among the target's rows."""

    file: str
    answers: dict[int, Any]  # of the classes that are known
    new: dict[int, Any]  # the others
    counts: Counter[str]  # of the rows that were treated differently, by what is to be said of them

    @property
    def words(self) -> str:
        said = [f"{count_of(len(self.answers), 'answer') if self.answers else 'no answers'} taken"]
        said += [f"{count_of(count, 'row')} {what}" for what, count in self.counts.items() if count]
        return f"{self.file}: {', '.join(said)}."

    @property
    def new_classes(self) -> str:
        counts = Counter(self.new.values())
        return listed([f"{name!r} ({count_of(n, 'row')})" for name, n in counts.items()])

    def checked(self) -> dict[int, Any]:
        """The answers, unless some name a class that nobody has asked for."""
        if self.new:
            raise InputError(
                f"{self.file} has answers that are no class of the data: {self.new_classes}. "
                "Correct or blank them, or name each new class (new_classes=)."
            )
        return self.answers


def read_answers(run: Run, sheet: Sheet, new_classes: Collection[Any] = ()) -> dict[int, Any]:
    """The answers in a sheet of `ask`, or in any table of ids and labels, for `with_answers`.

    An answer that is neither a class of the data nor one of `new_classes` is an error.
    """
    receipt = read_sheet(run, sheet, new_classes)
    if not (answers := receipt.checked()):
        warnings.warn(receipt.words, stacklevel=2)
    return answers


def read_sheet(run: Run, sheet: Sheet, new_classes: Collection[Any] = ()) -> Receipt:
    table, spelling = _table(run, sheet), Spelling(run.data, run.answers.values())
    named = [new_classes] if isinstance(new_classes, str) else new_classes
    known = {*run.data.labelled_classes, *run.answers.values(), *map(spelling, named)}
    cells, codes = table.columns[_answer_column(run, table)].distinct
    cells = [_as_typed(cell) for cell in cells]
    rows = np.flatnonzero(~np.array([_is_blank(cell, spelling) for cell in cells])[codes])
    if not len(rows):
        return Receipt(table.file, {}, {}, Counter({"left blank": len(table)}))
    check_count(len(rows))
    located = locate(run.data, _mentions(run, table, rows), run.targets)

    found: dict[int, Any] = {}
    counts, faults = Counter({"left blank": len(table) - len(rows)}), []
    for row, each in zip(rows.tolist(), located, strict=True):
        where = f"{table.file}, row {table.lines[row]}"
        if each.row is None:
            faults.append(f"{where}: {each.by}")
        elif (position := run.position_of(*each.row)) is None:
            counts[f"left out, as {each.row[0]} is no target"] += 1
        elif found.setdefault(position, label := spelling(cells[codes[row]])) != label:
            faults.append(f"{where}: an earlier line gives this row another answer.")
        else:
            counts["found by value, not by id"] += each.by == "values"
            counts["with a cell that differs from the data"] += each.by == "correction"
            counts["replacing an earlier answer"] += run.answers.get(position, label) != label
    if faults or not found:
        cause = f"{count_of(len(faults), 'row')} of {len(rows):,} cannot be placed."
        if len(faults) != 1 and len(found) <= len(faults):
            cause = f"Its rows are not those of {' + '.join(run.targets)}. Is it from other data?"
        report([f"Nothing was taken from {table.file}. {cause}", *faults[:SHOWN_FAULTS]])
    taken = {
        position: label for position, label in found.items() if label in known or spelling.amounts
    }
    return Receipt(table.file, taken, {p: found[p] for p in found if p not in taken}, counts)


def has_answers(run: Run, path: Path) -> bool:
    """Whether it is a sheet that someone has begun to fill in."""
    try:
        column = _table(run, path).columns.get(ANSWER)
    except InputError:
        return False
    return column is not None and any(column.distinct[0])


def _table(run: Run, sheet: Sheet) -> Table:
    reading = Reading(encoding=run.data.reading.encoding)
    if isinstance(sheet, pd.DataFrame):
        return read_frame("The DataFrame", sheet, reading)
    if not Path(sheet).exists():
        raise InputError(f"{sheet} is not a file.")
    tables = read_tables([Path(sheet)], reading)
    if not any(table.has_header for table in tables):  # as under titles that are numbers
        tables = read_tables([Path(sheet)], Reading(encoding=reading.encoding, header=True))
    table = next((table for table in tables if ANSWER in table.columns), tables[0])
    report(table.faults)
    return table


def _answer_column(run: Run, table: Table) -> str:
    for key in ANSWER, run.data.label_column, *filter(is_label, table.columns):
        if key in table.columns:
            return key
    raise InputError(f"{table.file} has no answers. Fill in a column named {ANSWER!r}.")


def _as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell


def _is_blank(cell: str, spelling: Spelling) -> bool:
    return cell.lower() in (*MISSING_SYMBOLS, "skip") and key_of(cell) not in spelling.loose


def _mentions(run: Run, table: Table, rows: np.ndarray) -> list[Mention]:
    target = run.data[run.targets[0]]
    id_title = heading(target.id_title)
    columns = {key_of(_as_typed(column.title)): column for column in table.columns.values()}
    if key_of(id_title) not in columns:
        raise InputError(
            f"{table.file} needs the column {id_title!r}, to tell which rows it means."
        )

    def written(key: str) -> list[str]:
        cells, codes = columns[key].distinct
        return [_as_typed(cells[code]) for code in codes[rows]]

    shared = {
        each.title: columns[key]
        for each in given_columns(run.data, target, SHOWN_COLUMNS).values()
        if (key := key_of(_value_heading(each.title, id_title))) in columns
    }

    def values(row: int) -> dict[str, Cell]:
        cells = {title: cell_of(column, row) for title, column in shared.items()}
        return {
            t: _as_typed(c) if isinstance(c, str) else c for t, c in cells.items() if c is not None
        }

    ids = written(key_of(id_title))
    if not shared and _are_cut(ids) and not _are_cut(list(map(str, target.row_ids.tolist()))):
        raise InputError(
            f"The ids in {table.file} have lost their last digits, as a spreadsheet keeps only "
            f"{KEPT_DIGITS}. Format that column as text, or keep the rows' values beside it."
        )
    domains = written(DOMAIN) if DOMAIN in columns else [""] * len(rows)
    return [
        Mention(domain, id_, values(row), rounded=True)
        for domain, id_, row in zip(domains, ids, rows.tolist(), strict=True)
    ]


def _are_cut(ids: Sequence[str]) -> bool:
    """Whether there are long numbers among them, and all those end in zeros."""
    ends = [key[KEPT_DIGITS:] for key in map(key_of, ids) if re.fullmatch(r"\d+", key)]
    return any(ends) and not "".join(ends).strip("0")

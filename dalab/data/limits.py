"""Size limits on input, checked before memory is allocated for it."""

from zipfile import ZipFile

from dalab.errors import InputError

MAX_BYTES = 4 * 2**30  # a file, once unpacked
MAX_ROWS = 5_000_000
MAX_FEATURES = 100_000
MAX_CELLS = 500_000_000
MAX_CLASSES = 2_000
MAX_DOMAINS = 200


def check(amount: int, limit: int, what: str, where: str) -> None:
    if amount > limit:
        raise InputError(f"{where} has {amount:,} {what}. The limit is {limit:,}.")


def check_shape(rows: int, features: int, where: str, stored: int | None = None) -> None:
    """Of a sparse matrix, only the `stored` cells count."""
    check(rows, MAX_ROWS, "rows", where)
    check(features, MAX_FEATURES, "features", where)
    if stored is None:
        check(
            rows * features, MAX_CELLS, f"cells, in {rows:,} rows and {features:,} columns", where
        )
    else:
        check(stored, MAX_CELLS, "cells that are not zero", where)


def check_archive(archive: ZipFile, name: str) -> None:
    check(sum(part.file_size for part in archive.infolist()), MAX_BYTES, "bytes unpacked", name)

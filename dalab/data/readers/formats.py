"""One reader a format, chosen by the file's ending."""

from collections.abc import Callable

from dalab.data import limits
from dalab.data.readers.anndata import read_h5ad
from dalab.data.readers.arff import read_arff
from dalab.data.readers.arrays import read_matlab, read_npz
from dalab.data.readers.excel import read_workbook
from dalab.data.readers.failures import failures_reported
from dalab.data.readers.file import File
from dalab.data.readers.parquet import read_parquet
from dalab.data.readers.statistics import read_spss_or_stata
from dalab.data.readers.text import read_text
from dalab.data.reading import Reading
from dalab.data.tables.table import Table
from dalab.errors import InputError

TEXT = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".libsvm", ".svm", ".svmlight", ".train",
        ".test", ".t", "")  # fmt: skip
READERS: dict[str, Callable[[File, Reading], list[Table]]] = {
    **dict.fromkeys(TEXT, read_text),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys((".sav", ".zsav", ".dta"), read_spss_or_stata),
    ".arff": read_arff,
    ".h5ad": read_h5ad,
    ".npz": read_npz,
    ".mat": read_matlab,
}
NAMED = "CSV, Excel, OpenDocument, Parquet, ARFF, SPSS, Stata, h5ad, npz, MATLAB and LIBSVM"


def read_file(file: File, reading: Reading) -> list[Table]:
    if file.path.is_dir():
        with failures_reported(file.name, file.path):
            return read_parquet(file, reading)
    if not file.path.is_file():
        raise InputError(f"There is no file named {file.path}.")
    if not file.path.stat().st_size:
        raise InputError(f"{file.name} is empty.")
    if file.suffix not in READERS:
        raise InputError(
            f"dalab cannot read {file.name}. It reads {NAMED} files, and folders of pictures laid "
            "out as domain/class/picture."
        )
    limits.check(file.path.stat().st_size, limits.MAX_BYTES, "bytes", file.name)
    with (
        failures_reported(file.name, file.path),
        file.unpacked() as plain,
        failures_reported(file.name, plain.path),
    ):
        return READERS[file.suffix](plain, reading)

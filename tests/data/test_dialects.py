"""What the makers of each format write, beyond a plain table."""

import shutil
import unicodedata
import zipfile

import h5py
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from samples import clinic, plate
from scipy import sparse

import dalab
from dalab.data.later import read_later

HEADER = """% A comment
@RELATION my trees
@attribute\t'sowing date x'\tinteger [0,10] % in days
@attribute "it's" real (0,1]
@attribute soil {1,2,3}
@attribute seen date "yyyyMMdd"
@attribute class{'old oak', 50%}
@data
"""
ROWS = {
    "plain": "{0},{1},{2},{3},{4}",
    "weighted": "{0}, {1}, {2}, {3}, {4}, {{2.5}}",
    "commented": "{0},{1},{2},{3},{4} % it's {{3}}",
    "tabs": "{0}\t{1}\t{2}\t{3}\t{4}",
    "sparse, weighted": "{{0 {0}, 1 {1}, 2 {2}, 3 {3}, 4 {4}}}, {{2}}",
}


@pytest.mark.parametrize("row", ROWS)
def test_arff_as_weka_reads_it(row, tmp_path):
    X, classes = np.random.default_rng(0).random((12, 2)), ["'old oak'", "50%"]
    lines = [
        ROWS[row].format(*x, i % 3 + 1, 20200101 + i % 5, classes[i % 2]) for i, x in enumerate(X)
    ]
    for name in "ab":
        (tmp_path / f"{name}.arff").write_text(HEADER + "\n".join(lines))
    data = dalab.load(tmp_path)
    assert data.feature_names == ["sowing date x", "it's", "soil = 1", "soil = 2", "soil = 3"]
    np.testing.assert_array_equal(data["b"].X, np.c_[X, np.tile(np.eye(3), (4, 1))])
    assert data.classes == ["50%", "old oak"]
    assert ("weights" in " ".join(data.notes)) == ("weighted" in row)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "1,2,3,4,60%d%", "not found in nominal declaration, at line 9"),
        (HEADER + "1,2\n1,2,3,4,50%", "row 9 does not have a value for each of the 5"),
        (HEADER.replace("{1,2,3}", "relational"), "'soil' has the type 'relational'"),
    ],
)
def test_an_arff_file_s_fault_is_named(text, cause, tmp_path):
    (tmp_path / "a.arff").write_text(text)
    with pytest.raises(dalab.InputError, match=cause) as raised:
        dalab.load(tmp_path / "a.arff")
    assert "damaged" not in str(raised.value)


def test_a_library_s_refusal_is_passed_on_without_the_path(tmp_path):
    rows = pd.DataFrame({"day": [1e15, 2e15]})
    pyreadstat.write_sav(rows, tmp_path / "a.sav", variable_format={"day": "DATETIME20"})
    (tmp_path / "b.parquet").write_text("size,label\n1,a\n")
    with pytest.raises(dalab.InputError) as raised:
        dalab.load(tmp_path)
    first, second = str(raised.value).splitlines()
    assert first.startswith("a.sav cannot be read: ") and "magic bytes" in second
    assert str(tmp_path) not in str(raised.value)


@pytest.mark.parametrize("version", [114, 117])
@pytest.mark.parametrize(
    ("names", "stored", "given"),
    [("café Łąk", "utf-8", None), ("café œuf", "cp1252", None), ("dąb wiąz", "cp1250", "cp1250")],
)
def test_old_stata_text_follows_the_rules_for_text(names, stored, given, version, tmp_path):
    raw = [name.encode(stored).decode("latin-1") for name in names.split()]
    for name in "ab":
        rows = plate().assign(label=raw * 40, size=pd.Categorical(np.repeat(raw, 40)))
        rows.to_stata(tmp_path / f"{name}.dta", version=version, write_index=False)
    data = dalab.load(tmp_path, encoding=given)
    assert data.classes == names.split()
    assert data.feature_names[4:] == [f"size = {name}" for name in names.split()]
    assert ("Windows-1252" in " ".join(data.notes)) == (stored == "cp1252")


@pytest.mark.parametrize("kind", ["tw", "tm", "tq", "th", "ty", "period M", "period Y", "frame Q"])
def test_dates_that_are_stored_as_numbers_are_no_features(kind, tmp_path):
    days = pd.Series(pd.to_datetime(["2019-01-07", "2020-08-03", "2022-11-07", "2022-11-07"] * 20))
    rows = plate().drop(columns=["size", "date"])
    rows["wave"] = days if kind[0] == "t" else days.dt.to_period(kind[-1])
    for name in "ab":
        if kind[0] == "t":
            rows.to_stata(tmp_path / f"{name}.dta", convert_dates={"wave": kind}, write_index=False)
        else:
            rows.to_parquet(tmp_path / f"{name}.parquet")
    data = dalab.load({"a": rows, "b": rows} if kind == "frame Q" else tmp_path)
    assert "Not used as a feature (a date): wave." in data.notes


def test_periods_name_domains(tmp_path):
    plate().assign(month=pd.PeriodIndex(["2020-01", "2020-02"] * 40, freq="M")).to_parquet(
        tmp_path / "all.parquet"
    )
    assert list(dalab.load(tmp_path / "all.parquet", domain_column="month")) == [
        "2020-01",
        "2020-02",
    ]


@pytest.mark.parametrize("given", ["folders", "parent", "zip"])
@pytest.mark.parametrize("ending", [".parquet", ""])
def test_a_folder_of_parquet_parts_is_one_table(given, ending, tmp_path):
    tables = clinic()
    for name, rows in tables.items():
        (folder := tmp_path / "all" / f"{name}{ending}").mkdir(parents=True)
        for extra in "_SUCCESS", ".part-2.parquet.crc":
            (folder / extra).touch()
        for number, part in {1: rows[:0], 2: rows[:25], 10: rows[25:]}.items():
            part.to_parquet(folder / f"part-{number}.snappy.parquet", index=False)
    places = {"folders": list((tmp_path / "all").iterdir()), "parent": tmp_path / "all"}
    data = dalab.load(
        places.get(given) or shutil.make_archive(tmp_path / "all", "zip", tmp_path / "all")
    )
    expected = dalab.load(tables)
    assert {n: data[n].digest for n in data} == {n: expected[n].digest for n in expected}
    later = read_later(data, tmp_path / "all" / f"oslo{ending}", ["oslo"])
    np.testing.assert_array_equal(later.parts[0].X, data["oslo"].X)


def test_parquet_partitions_are_columns(tmp_path):
    rows = plate().assign(site=["007", "new york"] * 40)
    rows.to_parquet(tmp_path / "all", partition_cols=["site", "label"], index=False)
    data = dalab.load(tmp_path / "all")
    assert {name: len(data[name]) for name in data} == {"007": 40, "new york": 40}
    assert data.classes == ["ash", "elm", "oak"]


def save_h5ad(path, genes, labels, version):
    X = np.random.default_rng(0).random((len(labels), 40))[:, genes]
    classes, codes = np.unique(labels, return_inverse=True)
    cells, names = [f"c{i}" for i in range(len(X))], [f"GÉN{j}".encode() for j in genes]
    with h5py.File(path, "w") as file:
        if version == "0.6":
            for part in "data", "indices", "indptr":
                file[f"X/{part}"] = getattr(sparse.csc_array(X), part)
            file["X"].attrs.update({"h5sparse_shape": X.shape, "h5sparse_format": "csc"})
            file["obs"] = np.array(
                [*zip(cells, codes, strict=True)], [("index", "S9"), ("label", "i1")]
            )
            file["var"] = np.array(names, [("index", "S9")])
            file["uns/label_categories"] = classes.astype("S")
            return
        file["X"], file["obs/_index"], file["var/_index"] = X, cells, names
        file["obs/__categories/label"], file["obs/label"] = classes.tolist(), codes
        file["obs/label"].attrs["categories"] = file["obs/__categories/label"].ref
        file["obs"].attrs.update({"_index": "_index", "column-order": ["label"]})
        file["var"].attrs["_index"] = "_index"


@pytest.mark.parametrize("version", ["0.6", "0.7"])
def test_anndata_files_share_their_categories_and_some_genes(version, tmp_path):
    save_h5ad(tmp_path / "a.h5ad", range(20), ["B", "NK", "T"] * 4, version)
    save_h5ad(tmp_path / "b.h5ad", range(24, 4, -1), ["NK", "T"] * 6, version)
    data = dalab.load(tmp_path)
    assert data["b"].y.tolist() == ["NK", "T"] * 6
    assert data.feature_names == [f"GÉN{j}" for j in range(5, 20)]
    np.testing.assert_array_equal(data["a"].X, data["b"].X)
    assert "(not in every file): GÉN0, " in " ".join(data.notes)

    save_h5ad(tmp_path / "b.h5ad", range(20, 40), ["NK", "T"] * 6, version)
    with pytest.raises(dalab.InputError, match="have 0 features in common"):
        dalab.load(tmp_path)
    with pytest.raises(dalab.InputError, match=r"^b.h5ad lacks columns"):
        read_later(data, tmp_path / "b.h5ad", ["b"])


def test_merged_cells_in_opendocument(tmp_path):
    rows = clinic()["oslo"].sort_values("label")
    with pd.ExcelWriter(tmp_path / "book.ods") as book:
        for name, top in {"a": 0, "b": 3}.items():  # pandas merges an index's repeated cells
            indexed = rows.set_index(["label", "patient id"])
            indexed.to_excel(book, sheet_name=name, startrow=top, startcol=top)
    data = dalab.load(tmp_path / "book.ods")
    assert data["a"].y.tolist() == data["b"].y.tolist() == rows.label.tolist()


def test_names_in_a_zip_from_a_mac(tmp_path):
    path, stored = tmp_path / "sites.zip", unicodedata.normalize("NFD", "zürich").encode()
    with zipfile.ZipFile(path, "w") as archive:
        for name in "Q" * len(stored), "łódź":
            archive.writestr(f"sites/{name}.csv", plate().to_csv(index=False))
    path.write_bytes(path.read_bytes().replace(b"Q" * len(stored), stored))
    assert sorted(dalab.load(path)) == ["zürich", "łódź"]

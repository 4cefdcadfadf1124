"""The data sets that a visitor may open. A name from the browser is only ever looked up here."""

import streamlit as st

from dalab.data import TITLES, Dataset, load
from dalab.data.catalogue import BENCHMARKS, entries
from dalab.data.download import fetch, missing_files
from dalab.errors import InputError
from dalab.ui.text import literal


def titles() -> dict[str, str]:
    return TITLES


def open_dataset(name: str) -> Dataset:
    if name not in titles():
        raise InputError("That data set is not available here. Choose one in the sidebar.")
    if name in BENCHMARKS and not any(entry.path for entry in entries(name)):
        st.subheader(BENCHMARKS[name].title)
        st.write(f"{BENCHMARKS[name].about} It is not on this computer yet.")
        offer_download(name)
        st.stop()
    return load(name)


def offer_download(name: str) -> None:
    files = missing_files(name)
    if not files:
        return
    label = f"Download {len(files)} missing file{'s' * (len(files) > 1)}"
    if st.button(label, icon=":material/download:", help="Public research data, from GitHub."):
        bar = st.progress(0.0)
        try:
            fetch(
                name, lambda file, done, size: bar.progress(done / max(size, done), literal(file))
            )
        except InputError as error:
            bar.code(str(error), language=None, wrap_lines=True)
        else:
            st.rerun()

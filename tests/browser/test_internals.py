"""Streamlit's private API, which a new version may change."""

import ast
import sys

from browsing import ROOT, serving
from playwright.sync_api import expect

SCRIPT = """
import streamlit as st
from streamlit import runtime

from dalab.ui import internals

assert isinstance(st.empty(), internals.Place) and not internals.came_by_history()
if file := st.file_uploader("File"):
    def held():
        return len(runtime.get_instance().uploaded_file_mgr.get_files(session, [file.file_id]))

    session = internals.session_id()
    before = held()
    internals.free_uploads([file])
    st.write(f"Held {before}, then {held()}")
    internals.free_session(session, on_screen_too=True)
    st.write("Freed")
"""


def test_only_one_module_reaches_below_the_public_api():
    def modules(file):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from (start + alias.name for alias in node.names)

    files = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("dalab/**/*.py")]
    private = {f.name for f in files for name in modules(f) if name.startswith("streamlit.")}
    assert private == {"internals.py"}


def test_uploads_and_a_tab_s_state_can_be_freed(page, tmp_path):
    (tmp_path / "probe.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "streamlit", "run", tmp_path / "probe.py"]
    with serving(command, tmp_path) as (url, _):
        page.goto(url)
        page.locator("input[type=file]").set_input_files(tmp_path / "probe.py")
        expect(page.get_by_text("Held 1, then 0")).to_be_visible()
        expect(page.get_by_text("Freed")).to_be_visible()

"""A visitor's own files. They live in a folder of that visitor's session, and go with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from dalab.data import Dataset, as_path
from dalab.data.reading import Reading
from dalab.errors import InputError

if TYPE_CHECKING:
    from dalab.data.table import Table

KEY = "upload"  # the data set's name in the URL


@dataclass
class Upload:
    folder: TemporaryDirectory[str] = field(
        default_factory=lambda: TemporaryDirectory(prefix="dalab-")
    )
    reading: Reading = field(default_factory=Reading)
    tables: "tuple[object, list[Table]] | None" = None  # with the options that they were read with
    data: Dataset | None = None

    @classmethod
    def of(cls, files: Sequence[UploadedFile]) -> "Upload":
        upload = cls()
        for file in files:
            # The browser chooses the name, so only plain steps downwards are kept.
            steps = PurePosixPath(file.name.replace("\\", "/").replace(":", "_")).parts
            path = Path(upload.folder.name, *(step for step in steps if step.strip("/. ")))
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as copy:
                    copy.write(file.getbuffer())
            except (OSError, ValueError):
                raise InputError(f"Could not store {file.name}. Was it added twice?") from None
        return upload

    @property
    def paths(self) -> list[Path]:
        return sorted(Path(self.folder.name).iterdir())

    @property
    def origin(self) -> list[str]:
        return [as_path(path.name) for path in self.paths]


def current() -> Upload | None:
    return st.session_state.get("own-files")


def keep(upload: Upload | None) -> None:
    st.session_state["own-files"] = upload

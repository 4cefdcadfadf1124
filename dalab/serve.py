"""Starting the app."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dalab.study.run import Run

# What `dalab DATA` was started on. Every visitor opens on it.
opening: "Run | None" = None


def app_script() -> Path:
    """app.py: at the top of a checkout, or inside the installed package."""
    package = Path(__file__).resolve().parent
    packaged = package / "_app" / "app.py"
    return packaged if packaged.exists() else package.parent / "app.py"


def serve(host: str | None, port: int | None, run: "Run | None") -> None:
    """The same as `streamlit run app.py`, so Streamlit's own settings apply."""
    from streamlit.web.cli import main

    global opening
    opening = run
    options = {"--server.address": host, "--server.port": port}
    flags = [f"{flag}={value}" for flag, value in options.items() if value is not None]
    main(["run", str(app_script()), *flags], prog_name="dalab")

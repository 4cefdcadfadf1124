import os
import shlex
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=15, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# UMAP compiles in a third of the time without optimisation.
os.environ.setdefault("NUMBA_OPT", "0")
os.environ["DALAB_IDLE"] = "0"  # or every server would keep the other tests waiting
if os.environ.get("DALAB_DATA"):
    os.environ["DALAB_DATA"] = str(Path(os.environ["DALAB_DATA"]).resolve())


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Each test gets an empty cache folder."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("DALAB_CACHE", str(folder))
    monkeypatch.setenv("DALAB_PROJECTS", str(tmp_path_factory.mktemp("projects")))
    return folder


@pytest.fixture(scope="session")
def data_folder():
    if not os.environ.get("DALAB_DATA"):
        pytest.skip("DALAB_DATA does not name a folder of benchmark files")
    return Path(os.environ["DALAB_DATA"])


@pytest.fixture
def run():
    """A quick task on built-in data."""
    import dalab

    return dalab.Run(
        dalab.load("digits"), ["clean", "bold"], ["slanted"], "jda", {"n_components": 30}
    )


@pytest.fixture
def shell(capsys):
    """Runs a dalab command line in this process, and returns what it printed."""
    from dalab.cli import main

    def call(line, *paths, code=0):
        with pytest.raises(SystemExit) as exit:
            main([*shlex.split(line.removeprefix("dalab ")), *map(str, paths)])
        printed = capsys.readouterr()
        assert exit.value.code == code, printed.err
        return printed.err if code else printed.out

    return call

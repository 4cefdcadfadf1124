import json
import shutil
import subprocess
import sys

import pytest
from browsing import ROOT, serving, visit


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


def committed_copy(folder):
    """A repository whose one commit is the working tree."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in ["init"], ["add", "."], ["commit", "--no-verify", "--message", "Copy"]:
        subprocess.run([*git, *words], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_serves_every_page_and_runs(origin, page, tmp_path):
    if origin == "wheel":
        uv("build", "--out-dir", tmp_path, ROOT)
        package = next(tmp_path.glob("*.whl"))
    else:
        package = f"git+{committed_copy(tmp_path / 'tree').as_uri()}"
    uv("venv", "--python", sys.executable, tmp_path / "env")
    uv("pip", "install", "--python", tmp_path / "env", package)
    command = next((tmp_path / "env").glob("*/dalab"))

    printed = subprocess.check_output([command, "run", "digits", "--json"], cwd=tmp_path)
    assert json.loads(printed)["accuracy"] > 0.85
    with serving([command], tmp_path) as (url, process):
        for name in (script.stem for script in (ROOT / "pages").glob("*.py")):
            visit(page, url if name == "explore" else f"{url}/{name}")
            assert page.title() == f"{name.title()} · dalab"
        listening = {c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"}
        assert listening == {"127.0.0.1"}

"""How long a server keeps projects, and how much of the disk they may take."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

from dalab.errors import InputError
from dalab.runtime.files import number_in_environment

GB = 2**30
HOSTED = {"DALAB_KEEP_DAYS": 30, "DALAB_DISK_GB": 20, "DALAB_BROWSER_GB": 2}
LEAST_BYTES = 2**18  # that a folder is charged, so that the number of projects is bounded too


@dataclass(frozen=True)
class Limits:
    days: float = math.inf  # for which a project is kept after its last use
    disk: float = math.inf  # in GB, for all projects
    browser: float = math.inf  # and for those of one browser

    @classmethod
    def of(cls, hosted: bool) -> Limits:
        values = (number_in_environment(n, v if hosted else math.inf) for n, v in HOSTED.items())
        return cls(*values)

    def check(self, own: Path, more: int = 0) -> None:
        """Refuse `more` bytes for the browser whose folder is `own`, unless they fit."""
        if self.browser < math.inf and used_bytes(own) + more > self.browser * GB:
            raise InputError(
                f"Your projects may take {self.browser:g} GB here, and this would take more. "
                "Download and delete one, or leave out some files."
            )
        if self.is_full(own.parent, more):
            raise InputError(
                "This server's space for projects is full. Delete one of yours, or tell its host."
            )

    def is_full(self, root: Path, more: int = 0) -> bool:
        return self.disk < math.inf and used_bytes(root) + more > self.disk * GB


def used_bytes(folder: Path) -> int:
    """A file that has several names counts once."""
    sizes: dict[object, int] = {}
    for top, _, names in os.walk(folder):
        if "project.json" in names:
            sizes[top] = LEAST_BYTES
        for name in names:
            try:
                about = os.stat(os.path.join(top, name))
            except OSError:  # it has just been removed
                continue
            sizes[about.st_ino] = max(about.st_size, 4096)
    return sum(sizes.values())

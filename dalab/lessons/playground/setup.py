"""All that the Playground shows: the data, and two methods with their settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dalab.data.plane import Plane
from dalab.methods.params import Value
from dalab.runs.run import Run, show

SIDES = "first", "second"  # the methods' keys in the URL; a parameter's is such as first.lam


@dataclass(frozen=True)
class Setup:
    plane: Plane
    first: str
    second: str
    settings: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)  # by side

    def query(self) -> dict[str, list[str]]:
        query = {"plane": [self.plane.id]}
        for side in SIDES:
            query[side] = [getattr(self, side)]
            query |= {f"{side}.{n}": [show(v)] for n, v in self.settings.get(side, {}).items()}
        return query

    def runs(self) -> list[Run]:
        data = self.plane.dataset()
        sources, targets = data.complete_task()
        return [
            Run(data, sources, targets, getattr(self, side), self.settings.get(side, {}))
            for side in SIDES
        ]


def is_setup_key(name: str) -> bool:
    return name.partition(".")[0] in ("plane", *SIDES)

"""A lesson's challenge: where it starts, what the student may change, and what must then hold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field

from dalab.data.plane import Plane
from dalab.errors import listed
from dalab.lessons.playground.setup import SIDES, Setup
from dalab.runs.result import solve_cached
from dalab.runs.run import Run

Goal = Callable[[Sequence[Run]], bool]  # of the Playground's two runs, or of Explore's one


@dataclass(frozen=True)
class Challenge:
    task: str
    start: Setup | Callable[[], Run]  # in the Playground, or in Explore
    # What may change: a field of `Plane`, a setting such as "second.lam", or all under "second.".
    free: tuple[str, ...]
    goals: Mapping[str, Goal]
    moral: str  # shown once it is solved
    view: Mapping[str, list[str]] = field(default_factory=dict)  # further choices of the page

    @property
    def page(self) -> str:
        return "playground" if isinstance(self.start, Setup) else "explore"

    def query(self) -> dict[str, list[str]]:
        start = self.start if isinstance(self.start, Setup) else self.start()
        return start.query() | dict(self.view)

    def check(self, runs: Sequence[Run]) -> dict[str, bool]:
        """Each goal, and whether it is met. A change that is not allowed comes alone."""
        start = _settings(self.start.runs() if isinstance(self.start, Setup) else [self.start()])
        now, groups = _settings(runs), tuple(name for name in self.free if name.endswith("."))
        changed = {name for name in start | now if start.get(name) != now.get(name)}
        if stray := sorted(n for n in changed - {*self.free} if not n.startswith(groups)):
            named = [name for name in stray if name.endswith("method")] or stray
            what = listed([name.replace(".", " ").replace("_", " ") for name in named], 3)
            return {f"It does not allow a change of {what}. Undo that, or start again": False}
        return {words: goal(runs) for words, goal in self.goals.items()}


def _settings(runs: Sequence[Run]) -> dict[str, object]:
    first = runs[0]
    if not runs[1:]:
        return {"task": (first.data.id, first.task), "method": first.method, **first.settings}
    found = asdict(Plane.parse(first.data.id))
    for side, run in zip(SIDES, runs, strict=True):
        found |= {f"{side}.{n}": v for n, v in {"method": run.method, **run.settings}.items()}
    return found


def accuracy(run: Run) -> float:
    """In percent, as it is shown."""
    return round(100 * (solve_cached(run).accuracy or 0), 1)

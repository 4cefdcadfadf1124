"""The slow calls behind the pages. All visitors share their results, in bounded caches.

The work runs in the visitor's own script. Each report of progress lets Streamlit end that script
when a widget has changed, which is how a stale run is dropped.
"""

from collections.abc import Callable

from dalab.core.arrays import Array
from dalab.memo import Memo
from dalab.methods.base import Adapter, Round
from dalab.plots.embedding import Progress, layout
from dalab.study.points import Points
from dalab.study.result import Result, solve
from dalab.study.run import Run

_fits = Memo(megabytes=1024, entries=64)
_pictures = Memo(megabytes=256, entries=512)


def fitted(run: Run, on_round: Callable[[Round], None] | None = None) -> Result:
    def fit() -> tuple[Adapter, float]:
        result = solve(run, on_round)
        return result.model, result.seconds

    return Result(run, *_fits.get(run.key, fit))


def points_of(run: Run) -> Points:
    domains = tuple(domain.digest for domain in run.data.domains.values())
    return _pictures.get((domains, run.source_only().key), lambda: Points.of(run))


def laid_out(result: Result, kind: str, progress: Progress, round: int | None = None) -> Array:
    """The result's points in two dimensions, facing the same way as all others of its task."""
    points, baseline = points_of(result.run), result.run.source_only()
    anchor = _pictures.get(
        (baseline.key, "anchor"), lambda: layout(points.coordinates(fitted(baseline)), "pca")
    )
    return _pictures.get(
        (result.run.key, kind, round),
        lambda: layout(points.coordinates(result, round), kind, anchor, progress),
    )

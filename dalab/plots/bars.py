"""Bars of change against a reference run."""

from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from dalab.data.kinds import SCORES, Score
from dalab.errors import count_of
from dalab.plots.style import (
    BAD,
    CLASSES,
    GOOD,
    MUTED,
    PERCENT,
    Trace,
    axis,
    cycle,
    figure,
    name_axis,
    plain,
)
from dalab.studies.designs import FULL, mean_changes
from dalab.studies.seeds import seed_count


def change_bars(
    changes: Mapping[str, float],
    title: str,
    score: Score,
    published: Mapping[str, float] | None = None,
    height: int = 205,
    deviations: Sequence[float] = (),
) -> go.Figure:
    """One bar for each variant. Changes of a fraction are drawn as points."""

    def bars(name: str, values: Mapping[str, float], color: object) -> Trace:
        points = [score.factor * value for value in values.values()]
        return {
            "type": "bar", "orientation": "h", "name": name, "marker": {"color": color},
            "x": points, "y": [plain(variant) for variant in values],
            "text": [score.figure(v, "+") for v in values.values()], "textposition": "outside",
            "cliponaxis": False, "constraintext": "none", "hoverinfo": "y+text+name",
        }  # fmt: skip

    signs = [GOOD if score.sign * change > 0 else BAD for change in changes.values()]
    traces = [bars("dalab", changes, GOOD if published else signs)]
    if deviations:
        pairs = zip(traces[0]["text"], deviations, strict=True)
        traces[0]["text"] = [f"{text} ± {score.figure(deviation)}" for text, deviation in pairs]
    if published:
        traces.append(bars("published", published, MUTED))
    height = max(height, 80 + 16 * len(changes))
    ends = [
        0.0,
        *(score.factor * value for value in [*changes.values(), *(published or {}).values()]),
    ]
    pad = 0.16 * (max(max(ends) - min(ends), score.factor // 100) or 1)
    x = axis(
        f"Change in {score.title}" + " (points)" * bool(score.unit),
        range=[min(ends) - pad, max(ends) + pad],
        zeroline=True,
    )
    return figure(traces, height, title, xaxis=x, yaxis=name_axis(), showlegend=bool(published))


def ablation_bars(table: pd.DataFrame) -> go.Figure:
    """Mean changes over the tasks, beside the published ones if every task has them."""
    means, score = mean_changes(table)
    title = f"Change from {'the ' * (table.variant.iloc[0] == FULL)}{table.variant.iloc[0]}"
    if means.tasks.nunique() > 1:
        title += ", mean over the tasks that each bar applies to"
        means.index = [f"{variant} ({count_of(n, 'task')})" for variant, n in means.tasks.items()]
    elif means.tasks.max() > 1:
        title += f", mean over {means.tasks.max()} tasks"
    elif table.task.nunique() > 1:
        title += ", on the one task that has such bars"
    published = means.published.dropna().to_dict()
    height = 120 + (46 if published else 34) * len(means)
    deviations = means.deviation.tolist() if seed_count(table) > 1 else []
    if deviations:
        title += f", ± the deviation over {seed_count(table)} seeds"
    changes = {
        str(name): SCORES[score].difference(row.full + row.change, row.full)
        for name, row in means.iterrows()
    }
    return change_bars(changes, title, SCORES[score], published, height, deviations)


def proportion_bars(shares: pd.DataFrame) -> go.Figure:
    """Each domain's class shares, stacked."""
    domains = [plain(domain) for domain in shares.index]
    traces = [
        {"type": "bar", "orientation": "h", "name": plain(name), "x": column.tolist(), "y": domains,
         "marker": {"color": cycle(CLASSES, i)}}
        for i, (name, column) in enumerate(shares.items())
    ]  # fmt: skip
    named = shares.shape[1] <= len(CLASSES)
    x = axis("Share of the labelled rows", range=[0, 1], **PERCENT)
    height = 150 + 24 * len(domains)
    return figure(
        traces, height, "Classes", barmode="stack", xaxis=x, yaxis=name_axis(), showlegend=named
    )

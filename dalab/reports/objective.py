"""A method's objective in LaTeX, with a run's values and a colour for each main parameter."""

import re
from collections.abc import Mapping

from dalab.methods.params import Value
from dalab.runs.estimators.method import Method
from dalab.runs.run import Run, show

# Dark enough on white, and light enough on the dark theme.
TERM_COLORS = "#c9630b", "#17915f", "#9463dd", "#d6478f"
PARAMETER = re.compile(r"@([a-z_]+)")


def term_colors(method: Method) -> dict[str, str]:
    main = [name for name, param in method.parameters().items() if param.main]
    weighed = PARAMETER.findall(method.declared("objective"))
    return dict(zip([name for name in main if name in weighed], TERM_COLORS, strict=False))


def objective(run: Run, chosen: Mapping[str, Value]) -> str:
    """Each value stands above its symbol. `chosen` holds what "auto" came to."""
    colors, values = term_colors(run.algorithm), {**run.settings, **chosen}

    def colored(term: re.Match[str]) -> str:
        color = next(filter(None, map(colors.get, PARAMETER.findall(term[1]))), None)
        return rf"\textcolor{{{color}}}{{{term[1]}}}" if color else term[1]

    def filled(parameter: re.Match[str]) -> str:
        symbol, value = run.parameter(parameter[1]).symbol, show(values[parameter[1]])
        if value == "1" and not symbol and parameter[1] not in colors:
            return ""
        written = rf"\textsf{{{value}}}"
        return rf"\overset{{{written}}}{{{symbol}}}\," if symbol else rf"{written}\,"

    return PARAMETER.sub(
        filled, re.sub(r"\[\[(.*?)\]\]", colored, run.algorithm.declared("objective"))
    )

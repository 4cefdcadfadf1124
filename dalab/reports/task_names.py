"""Tasks' names as papers shorten them: caltech + dslr → amazon is C+D→A."""

import re
from collections.abc import Iterable
from itertools import takewhile

# A domain in a task's name: in quotes, or up to the next sign between spaces.
DOMAIN = re.compile(r"(?:^| [+→] )(“.*?”|.+?)(?= [+→] |$)")


def abbreviations(tasks: Iterable[str]) -> dict[str, str]:
    """Each domain's shortest start that tells it from the others, after what all of them share."""
    names = list(dict.fromkeys(name for task in tasks for name in DOMAIN.findall(task)))
    common = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    shared = len("".join(letters[0] for letters in common).rstrip("0123456789"))
    rests = {name: re.sub(r"[\s+→“”]", "", name[shared:]).upper() for name in names}
    found = {}
    for name, rest in rests.items():
        others = [other for key, other in rests.items() if key != name]
        starts = (rest[:length] for length in range(1, len(rest) + 1))
        unique = (start for start in starts if not any(o.startswith(start) for o in others))
        found[name] = rest if rest.isdecimal() else next(unique, name)
    return found


def short_names(tasks: Iterable[str]) -> dict[str, str]:
    tasks = list(dict.fromkeys(tasks))
    letters = abbreviations(tasks)

    def shorten(found: re.Match[str]) -> str:
        return found[0].removesuffix(found[1]).strip() + letters[found[1]]

    return {task: DOMAIN.sub(shorten, task) for task in tasks}


def legend(tasks: Iterable[str]) -> str:
    return ", ".join(f"{short}: {name}" for name, short in abbreviations(tasks).items()) + "."

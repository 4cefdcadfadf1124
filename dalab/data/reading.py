"""The user's options for reading their files."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from dalab.data.kinds import CLASSES, KINDS
from dalab.errors import InputError

BACKBONES = ("facebook/dinov2-small", "microsoft/resnet-50")
WORDS, NO_TEXT = "words", "none"
TEXT_MODELS = ("Xenova/all-MiniLM-L6-v2", WORDS, NO_TEXT)


@dataclass(frozen=True)
class Reading:
    """None means: detect it from the files. A column is a name, a position from 1, or "last"."""

    label_column: str | None = None
    domain_column: str | None = None
    id_column: str | None = None
    ignore_columns: Sequence[str] = ()
    keep_columns: Sequence[str] = ()  # features, even if they look like ids or mix text and numbers
    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None  # of the text files that are not Unicode
    label_kind: str | None = field(default=None, kw_only=True)  # "class" or "number"
    backbone: str | None = None
    text_model: str | None = None  # "words", "none", or a sentence model

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark is . or , and not {self.decimal!r}.")
        if not isinstance(self.text_model, str | None) or self.text_model == "":
            raise InputError(
                f'The text model is "words", "none" or a model\'s name, not {self.text_model!r}.'
            )
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"No encoding is named {self.encoding!r}. Try one such as cp1250."
            ) from None
        if self.label_kind not in (None, *KINDS):
            raise InputError(f"The label's kind is class or number, not {self.label_kind!r}.")
        for name in "ignore_columns", "keep_columns":
            given = getattr(self, name) or ()
            object.__setattr__(
                self, name, (given,) if isinstance(given, str | int) else tuple(given)
            )

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Reading:
        """`keep_column` and `ignore_column`, the command-line spellings, are accepted too."""
        known = [each.name for each in fields(cls)]
        options = {f"{name}s" if f"{name}s" in known else name: v for name, v in keywords.items()}
        if unknown := [name for name in options if name not in known]:
            raise InputError(f"There is no option {unknown[0]!r}. There are {', '.join(known)}.")
        return cls(**options)

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value not in (None, ())}

    def flags(self) -> list[str]:
        """The same options, as command-line flags."""
        words = []
        for name, value in self.given().items():
            if name == "header":
                words.append("--header" if value else "--no-header")
            else:
                words += [
                    f"{flag(name)}={each}"
                    for each in (value if isinstance(value, tuple) else [value])
                ]
        return words


def upgraded(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The options in settings before version 4 or a project before version 2, with what they
    meant at the time spelled out."""
    return {"text_model": NO_TEXT, "label_kind": CLASSES.name, **stored}


def flag(keyword: str) -> str:
    return "--" + keyword.replace("_", "-").replace("columns", "column").replace("classes", "class")

"""What a format's library raises, as a message for the file's owner."""

import lzma
import re
import traceback
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path
from zipfile import BadZipFile

from dalab.errors import InputError

# When dalab's own code raises one of these, the fault is dalab's and not the file's.
BUGS = AssertionError, AttributeError, ImportError, NameError, TypeError
# Only these show that the bytes are wrong. Anything else may be a feature that a library lacks.
DAMAGE = EOFError, BadZipFile, BadGzipFile, zlib.error, lzma.LZMAError
DAMAGE_WORDS = re.compile(
    r"truncated|corrupt|magic bytes|signature not found|cannot identify image|could not read bytes"
    r"|unable to read from file|expected number of rows|cannot detect file format",
    re.IGNORECASE,
)
MAX_CAUSE = 200  # characters


@contextmanager
def failures_reported(name: str, path: Path) -> Iterator[None]:
    """`name` is the user's name for the file at `path`, which no message may show."""
    try:
        yield
    except InputError, PermissionError:
        raise
    except MemoryError as error:
        raise InputError(f"There is not enough memory to read {name}.") from error
    except Exception as error:
        place = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
        if isinstance(error, BUGS) and place.is_relative_to(Path(__file__).parents[2]):
            raise
        cause = " ".join(str(error).replace(str(path), name).split()) or type(error).__name__
        damaged = isinstance(error, DAMAGE) or DAMAGE_WORDS.search(cause)
        what = "is damaged, cut short, or not what its ending says" if damaged else "cannot be read"
        raise InputError(f"{name} {what}: {cause[:MAX_CAUSE].rstrip('.')}.") from error

"""Where dalab keeps files, and how it writes them."""

import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, gettempdir
from typing import BinaryIO

import platformdirs

from dalab.errors import InputError

_PROCESS = uuid.uuid4().hex[:8]


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("DALAB_CACHE") or platformdirs.user_cache_dir("dalab")) / name


def private_folder(path: Path) -> Path:
    """The folder, made if need be, and closed to other accounts."""
    path.mkdir(0o700, parents=True, exist_ok=True)
    path.chmod(0o700)
    return path


def scratch_folder(parent: Path | None = None) -> TemporaryDirectory[str]:
    """A private, temporary folder. If this process is killed, the next one removes it."""
    remove_orphaned_scratch(parent)
    return TemporaryDirectory(prefix=f"dalab-scratch-{os.getpid()}-{_PROCESS}-", dir=parent)


def remove_orphaned_scratch(parent: Path | None = None) -> None:
    import psutil

    for path in Path(parent or gettempdir()).glob("dalab-scratch-*"):
        if (found := re.fullmatch(r"dalab-scratch-(\d+)-(\w+)-\w+", path.name)) and (
            found[2] != _PROCESS  # in a container, each start has the same process number
            and (int(found[1]) == os.getpid() or not psutil.pid_exists(int(found[1])))
        ):
            shutil.rmtree(path, ignore_errors=True)


def number_in_environment(name: str, default: float) -> float:
    """The variable's value, which must be a number above zero."""
    if not (text := os.environ.get(name, "").strip()):
        return default
    with suppress(ValueError):
        if float(text) > 0:
            return float(text)
    raise InputError(f"{name} must be a number above zero, not {text!r}.")


@contextmanager
def atomic_write(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path`, and its mode, only once it is whole on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        partial.touch(0o600 if private else 0o666)
        with partial.open("wb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, content: bytes) -> None:
    """Through a link, and into a pipe or a device, rather than in its place."""
    try:
        if _is_stdout(path):
            sys.stdout.flush()
            with open(1, "wb", closefd=False) as stream:
                stream.write(content)
        elif path.exists() and not _is_replaceable(path):
            path.write_bytes(content)
        else:
            with atomic_write(path.resolve()) as file:
                file.write(content)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Could not write {path}: {error.strerror}.") from error


def _is_stdout(path: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(1))
    return False


def _is_replaceable(path: Path) -> bool:
    """Whether it is a plain file of one name, in a folder that takes new files."""
    return (
        path.is_file() and path.stat().st_nlink == 1 and os.access(path.resolve().parent, os.W_OK)
    )


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, a path that cannot or must not be written."""
    paths, inputs = [path for path in outputs if path], list(inputs)
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        if path.exists() and any(path.samefile(file) for file in inputs if file.exists()):
            raise InputError(f"{path} is one of the inputs. Choose another name.")
        if sum(other.resolve() == path.resolve() for other in paths) > 1:
            raise InputError(f"{path} is named for two outputs.")
        if path.exists():
            if not os.access(path, os.W_OK):
                raise InputError(f"Could not write {path}: it is read-only.")
            continue
        try:
            TemporaryFile(dir=next(up for up in path.resolve().parents if up.exists())).close()
        except OSError as error:
            raise InputError(f"Could not write {path}: {error.strerror}.") from error

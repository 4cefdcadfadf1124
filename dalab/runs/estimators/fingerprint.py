"""A fingerprint of an estimator's settings and code, so that no cache outlives an edit to them.

Installed packages count by their version. Other code counts by what is in memory, followed through
the globals that it names, and by the files beside it, which it may import later.
"""

import sys
import sysconfig
import uuid
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import joblib
import xxhash
from sklearn.base import BaseEstimator

LIBRARIES = tuple(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib"))
# What Python and dalab add to a class by themselves.
BOOKKEEPING = {
    "__annotations__", "__annotate_func__", "__annotations_cache__", "__dataclass_fields__",
    "__dataclass_params__", "__dict__", "__slotnames__", "__weakref__", "_abc_impl",
}  # fmt: skip


def fingerprint(estimator: object) -> str:
    digest = xxhash.xxh3_128()
    for part in _parts(estimator, {}):
        digest.update(part if isinstance(part, bytes) else repr(part).encode())
    return digest.hexdigest()


def _parts(item: object, seen: dict[int, object]) -> Iterator[object]:
    if item is None or isinstance(item, str | bytes | int | float):
        yield repr(item)
        return
    if id(item) in seen:
        return
    seen[id(item)] = item  # kept, so that its id is not used again
    if isinstance(item, ModuleType | type | FunctionType):
        module = item if isinstance(item, ModuleType) else sys.modules.get(item.__module__)
        yield getattr(item, "__qualname__", item.__name__)
        if version := _version(module):
            yield version
            # A library's decorator may hold one's own function.
            yield from _parts(getattr(item, "__dict__", {}).get("__wrapped__"), seen)
            return
        yield from _files_beside(module, seen)
    inner = _contents(item)
    if inner is None:
        yield from _parts(type(item), seen)
        yield _hash(item)
    for each in inner or ():
        yield from _parts(each, seen)


def _contents(item: object) -> list[object] | None:
    """What an item is made of, if it can hold code."""
    if isinstance(item, ModuleType):
        return [value for name, value in vars(item).items() if not name.startswith("__")]
    if isinstance(item, type):
        return [*item.__bases__, {n: v for n, v in vars(item).items() if n not in BOOKKEEPING}]
    if isinstance(item, FunctionType):
        named = [item.__globals__.get(name) for name in _names(item.__code__)]
        closure = [cell.cell_contents for cell in item.__closure__ or ()]
        return [item.__code__, item.__defaults__, item.__kwdefaults__, *named, *closure]
    if isinstance(item, CodeType):
        return [item.co_code, item.co_names, *item.co_consts]
    if isinstance(item, staticmethod | classmethod):
        return [item.__func__]
    if isinstance(item, property):
        return [item.fget]
    if isinstance(item, partial):
        return [item.func, item.args, item.keywords]
    if isinstance(item, BaseEstimator):
        return [type(item), item.get_params(deep=False), vars(item)]
    if isinstance(item, Mapping):
        return [*item.keys(), *item.values()]
    if isinstance(item, set | frozenset):
        return sorted(item, key=repr)
    return list(item) if isinstance(item, list | tuple) else None


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _version(module: ModuleType | None) -> str:
    """That of the installed package which holds the module, or "" for one's own code."""
    if module is None or module.__name__ == "__main__":
        return ""
    package, file = module.__name__.partition(".")[0], getattr(module, "__file__", None)
    installed = file and any(map(Path(file).is_relative_to, LIBRARIES))
    if package in sys.stdlib_module_names or package == "dalab":
        return package
    if not file or not installed:
        return ""
    return f"{package} {getattr(sys.modules[package], '__version__', Path(file).stat().st_mtime)}"


def _files_beside(module: ModuleType | None, seen: dict[int, object]) -> Iterator[bytes]:
    file = getattr(module, "__file__", None)
    if file and id(file) not in seen:
        seen[id(file)] = file
        yield from (each.read_bytes() for each in sorted(Path(file).parent.glob("*.py")))


def _hash(item: object) -> object:
    """What cannot be pickled cannot be compared, and so counts as new every time."""
    try:
        return joblib.hash(item)
    except Exception:
        return uuid.uuid4()

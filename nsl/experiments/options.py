"""Validated options, and the plug-ins that params.yaml selects by the name of their module."""

import difflib
import importlib
import inspect
import pkgutil
from collections.abc import Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidatorFunctionWrapHandler, model_validator


class Options(BaseModel):
    """An immutable group of parameters that refuses keys it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            check_names(given, cls.model_fields, "key")
        return given

    def modules(self) -> list[str]:
        """Name the modules that these options bring into play, so that edits to them are seen."""
        return [type(self).__module__]

    def plain(self) -> dict[str, Any]:
        """Return the options, defaults included, as JSON's types."""
        return self.model_dump(mode="json", serialize_as_any=True)


class Plugin(Options):
    """Options with behaviour, held by the module of `package` that `kind` names.

    ``kind: svm`` selects the one plug-in class defined in ``<package>.svm``. A kind with a dot is
    the full name of a module of the user's own. A bare string is short for ``{kind: <string>}``.
    """

    package: ClassVar[str]

    kind: str

    @model_validator(mode="wrap")
    @classmethod
    def _select_class(cls, given: Any, validate: ValidatorFunctionWrapHandler) -> Self:
        if isinstance(given, str):
            given = {"kind": given}
        is_role = "package" in vars(cls)
        if not (is_role and isinstance(given, Mapping)):
            return validate(given)
        module = find_module(cls.package, given.get("kind"))
        defined = [
            member
            for _, member in inspect.getmembers(module, inspect.isclass)
            if issubclass(member, cls) and member.__module__ == module.__name__
        ]
        if len(defined) != 1:
            raise ValueError(f"{module.__name__} must define exactly one {cls.__name__} class.")
        return defined[0].model_validate(given)


def find_module(package: str, kind: Any) -> ModuleType:
    """Import the module that `kind` names: one of `package`, or any if it has a dot."""
    if isinstance(kind, str) and "." in kind:
        try:
            return importlib.import_module(kind)
        except ImportError as error:
            raise ValueError(f"cannot import {kind!r}: {error}.") from None
    found = pkgutil.iter_modules(importlib.import_module(package).__path__)
    kinds = [module.name for module in found if not module.name.startswith("_")]
    if kind is None:
        raise ValueError(f"the key 'kind' is missing. Choose from: {', '.join(kinds)}.")
    check_names([kind], kinds, "kind")
    return importlib.import_module(f"{package}.{kind}")


def check_names(given: Iterable[Any], known: Iterable[str], noun: str) -> None:
    """Raise ValueError, with the likeliest spelling, for the first name that is not known."""
    known = list(known)
    for name in given:
        if name not in known:
            by_lowercase = {choice.lower(): choice for choice in known}
            close = difflib.get_close_matches(str(name).lower(), by_lowercase, n=1)
            advice = (
                f"Did you mean {by_lowercase[close[0]]!r}?"
                if close
                else f"Choose from: {', '.join(known) or '(none)'}."
            )
            raise ValueError(f"unknown {noun} {name!r}. {advice}")


def walk(value: Any) -> Iterator[Any]:
    """Yield `value` and everything nested in it, through options, mappings and sequences."""
    yield value
    if isinstance(value, BaseModel):
        value = dict(value)
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for member in value:
            yield from walk(member)

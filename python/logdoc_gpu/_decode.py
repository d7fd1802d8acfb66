"""Turns the engine's JSON into the result types, by their annotations."""

import dataclasses
import functools
import json
from typing import Any, Dict, Type, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")

_annotations = functools.lru_cache(maxsize=None)(get_type_hints)


def decode(kind: Type[T], text: str, **renderings: str) -> T:
    result: T = _value(kind, {**json.loads(text), "_json": text, **renderings})
    return result


def _value(kind: Any, value: Any) -> Any:
    """`value` is None for a field that the JSON leaves out, which it does with some empty lists too."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is tuple:
        return tuple(_value(arguments[0], item) for item in value or ())
    if origin is dict:
        return {key: _value(arguments[1], item) for key, item in value.items()}
    if origin is Union:
        return None if value is None else _value(arguments[0], value)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        fields: Dict[str, Any] = _annotations(kind)
        return kind(**{name: _value(field, value.get(name)) for name, field in fields.items()})
    return value

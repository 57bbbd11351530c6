"""Typed values and ids, as text."""

import json
import re
from datetime import datetime, time
from decimal import Decimal
from typing import Any

_SHORTEST_MASKED_ID = 5
_ID_PART = re.compile(r"[^\W_]+")


def cell_text(value: Any) -> str:
    """A cell of a workbook, a JSON record or a data frame.

    >>> [cell_text(value) for value in (None, 123.0, float("nan"), datetime(2024, 3, 1), ["a", "b"])]
    ['', '123', '', '2024-03-01', 'a\\nb']
    """
    match value:
        case str():
            return value
        case None:
            return ""
        case float():
            return "" if value != value else str(int(value)) if value.is_integer() else str(value)
        case Decimal():
            return f"{value.to_integral_value() if value == value.to_integral_value() else value:f}"
        case bytes():
            return value.decode(errors="surrogateescape")
        case datetime() if value.time() == time() and value.tzinfo is None:
            return value.date().isoformat()
        case list() if not any(isinstance(part, list | dict) for part in value):
            return "\n".join(map(cell_text, value))
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def maskable(identifier: str) -> list[str]:
    """The parts of an id that redaction may mask wherever they stand: not its words or small numbers.

    >>> maskable("mass-study-2024117"), maskable("12"), maskable("123-45-6789"), maskable("Hope Long")
    (['2024117'], [], ['123-45-6789'], ['Hope Long'])
    """
    parts = _ID_PART.findall(identifier)
    words = [part for part in parts if part.isalpha()]
    if len(words) == len(parts):
        return [identifier] if len(identifier.strip()) >= _SHORTEST_MASKED_ID else []
    numbers = [part for part in parts if not part.isalpha()] if words else [identifier.strip()]
    return [number for number in numbers if len(number) >= _SHORTEST_MASKED_ID]

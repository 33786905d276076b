"""One value of a bench instrument, as its library tells it, and the parameter that it becomes."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal

import numpy as np

from ...contract import InputError, Operation, Parameter, Reading, Value
from .line import Busy, Line

Kind = Literal["number", "choice", "text"]

SWITCH = (False, True)
SWITCH_WORDS = {"false", "true", "off", "on", "0", "1"}

#: In SCPI, these queries start a measurement. The first also configures the instrument for it.
MEASURING = re.compile(r"\b(MEAS(URE)?|READ|INIT(IATE)?)\b", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Quantity:
    description: str
    get: Callable[[], object] | None
    #: It takes the line for itself, so that a ramp can give way between its steps.
    set: Callable[[object, Operation], None] | None = None
    #: None if only a reading can tell.
    kind: Kind | None = None
    #: All the values that it takes, if they are few.
    allowed: Sequence[object] = ()
    unit: str = ""
    limits: tuple[float, float] | None = None
    is_whole: bool = False
    resolution: float | None = None
    timeout_s: float | None = None
    #: It is a detector, unless the lab file lists it among the parameters.
    measures: bool = False
    #: Reading it changes the instrument, so that nobody may do so in passing.
    disturbs: bool = False
    #: Which it is of several values that one reading gives.
    field: int | None = None

    @property
    def is_countable(self) -> bool:
        return self.measures and self.get is not None and self.kind in (None, "number")


def with_allowed(quantity: Quantity, values: Sequence[object]) -> Quantity:
    """A switch may take many spellings, such as True, "ON" and 1. Two are enough."""
    if {each for each in values if isinstance(each, bool)} == set(SWITCH):
        others = [each for each in values if str(each).lower() not in SWITCH_WORDS]
        return replace(quantity, kind="choice", allowed=[*SWITCH, *others])
    return replace(
        quantity, kind="number" if all(map(is_number, values)) else "choice", allowed=values
    )


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def label_of(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    return str(getattr(value, "name", value))  # An enum's member goes by its name.


class BenchParameter:
    """Turns the engine's numbers and choices into the library's values, and back."""

    def __init__(self, name: str, quantity: Quantity, line: Line) -> None:
        self._name = name
        self._quantity = quantity
        self._line = line
        self._last: Value | None = None
        self._target: Value | None = None

    def describe(self) -> Parameter:
        it = self._quantity
        numbers = [float(each) for each in it.allowed if isinstance(each, Real)]
        is_listed = it.kind == "number" and len(set(numbers)) > 1

        return Parameter(
            description=it.description,
            kind=it.kind or "number",
            choices=list(dict.fromkeys(map(label_of, it.allowed))) if it.kind == "choice" else (),
            unit=it.unit,
            limits=(min(numbers), max(numbers)) if is_listed else it.limits,
            resolution=it.resolution,
            timeout_s=it.timeout_s,
            no_readback=it.get is None,
            measures_when_read=it.disturbs,
            read=self.read,
            write=self.write if it.set else None,
        )

    def read(self) -> Value | Reading:
        if self._quantity.get is None:
            return self._stale() if self._target is None else self._target

        try:
            with self._line.reading():
                given = self._quantity.get()
                if given is None:
                    return self._stale()
                self._last = self._value_of(given)
                return self._last
        except Busy:
            return self._stale()

    def write(self, target: Value, operation: Operation) -> None:
        native = self._native_of(target)
        self._target = None
        if self._quantity.set:
            self._quantity.set(native, operation)
        self._target = target

    def is_under_way(self, pause: Callable[[], object]) -> bool:
        """Whether its readback is still closing on its last target, as a motor's would be."""
        target = self._target
        if isinstance(target, str) or target is None or self._quantity.get is None:
            return False
        if isinstance(self._last, float) and math.isclose(self._last, target, rel_tol=1e-6):
            return False

        misses = []
        for _ in range(4):
            value = self.read()
            misses.append(abs(value - target) if isinstance(value, float) else math.nan)
            pause()
        return misses[0] > misses[1] > misses[2] > misses[3]

    def _stale(self) -> Reading:
        unknown = math.nan if self._quantity.kind == "number" else ""
        return Reading(unknown if self._last is None else self._last, "stale")

    def _value_of(self, given: object) -> Value:
        if self._quantity.kind == "text":
            return str(given)
        if self._quantity.kind == "choice":
            return label_of(next((it for it in self._quantity.allowed if it == given), given))

        try:
            return float(np.asarray(given).item())
        except (TypeError, ValueError):
            raise ValueError(f"{self._name} gave {given!r:.80}, which is no number.") from None

    def _native_of(self, target: Value) -> object:
        it = self._quantity
        if it.kind == "choice":
            return next(each for each in it.allowed if label_of(each) == target)
        if isinstance(target, str):
            return target

        for each in it.allowed:
            if isinstance(each, Real) and math.isclose(each, target):
                return each
        if it.allowed:
            listed = ", ".join(map(str, it.allowed))
            raise InputError(f"{self._name} can't be {target:g}. It takes {listed}.")
        if it.is_whole and not float(target).is_integer():
            raise InputError(f"{self._name} can't be {target:g}. It takes whole numbers.")
        return int(target) if it.is_whole else target

"""What a positioner or signal holds: its kind, unit, limits and precision, as they are now."""

import enum
import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Literal, cast

import numpy as np

from ...contract import Value
from .device import ANSWER_S, Device
from .readback import Readback

SWITCH = ("off", "on")

#: A string PV holds 40 bytes, with the zero that ends it.
STRING_BYTES = 39
#: What a PV of each of these types holds. A larger value would be wrapped round.
INTEGER_RANGES = {"char": (0, 2**8 - 1), "short": (-(2**15), 2**15 - 1), "enum": (0, 2**16 - 1)}


@dataclass(frozen=True)
class Traits:
    kind: Literal["number", "choice", "text"] = "number"
    #: By their numbers. An EPICS record may leave some without a name.
    states: tuple[str, ...] = ()
    unit: str = ""
    limits: tuple[float, float] | None = None
    resolution: float | None = None
    tolerance: float | None = None
    #: It holds only integers. A soft signal of ophyd's that began as one holds anything.
    is_whole: bool = False
    max_bytes: int | None = None

    def shown(self, held: object) -> Value:
        """What the device holds, as the lab has it."""
        if self.kind == "number":
            return math.nan if held is None else float(np.asarray(held).item())
        if isinstance(held, enum.Enum | str | bytes) or self.kind == "text":
            return text_of_state(held)

        number = int(cast(int, held))
        is_named = 0 <= number < len(self.states) and self.states[number]
        return self.states[number] if is_named else f"state {number}"

    def sent(self, target: Value, like: object) -> object:
        """A target, in the type of a value that the device has held."""
        if isinstance(like, enum.Enum):
            return next(each for each in type(like) if text_of_state(each) == target)
        if self.kind == "choice" and not isinstance(like, str):
            number = self.states.index(str(target))
            return bool(number) if isinstance(like, bool | np.bool_) else number
        if isinstance(target, str):
            return target

        is_integer = isinstance(like, int) and float(target).is_integer()
        return round(target) if self.is_whole or is_integer else float(target)


def text_of_state(held: object) -> str:
    if isinstance(held, enum.Enum):
        return held.value if isinstance(held.value, str) else held.name
    return held.decode(errors="replace") if isinstance(held, bytes) else str(held)


def is_scalar(held: object) -> bool:
    is_number = isinstance(held, np.ndarray) and held.ndim == 0
    return is_number or isinstance(held, Real | np.bool_ | str | bytes | enum.Enum | None)


def is_array(held: object) -> bool:
    """Of numbers."""
    return isinstance(held, list | tuple | np.ndarray) and np.asarray(held).dtype.kind in "buif"


class Inspector:
    def __init__(self, device: Device, readback: Readback | None) -> None:
        self._device = device
        self._readback = readback
        self._setpoint = device if device.is_signal else device.child("user_setpoint", "setpoint")
        self._travel = [device.child(f"{end}_limit_travel") for end in ("low", "high")]

    def traits(self, held: object) -> Traits:
        """`held` is a value that the device has had."""
        self._refresh_limits()
        described = self._readback.describe() if self._readback else {}

        if states := _states(self._readback.device if self._readback else None, described, held):
            return Traits("choice", states)
        if isinstance(held, str | bytes):
            return Traits("text", max_bytes=self._max_bytes())

        is_whole = isinstance(held, int | np.integer) and self._is_typed(described)
        precision = described.get("precision") or self._device["precision"]
        return Traits(
            unit=str(described.get("units") or self._device["egu"] or ""),
            limits=self._limits(described, is_whole),
            resolution=1 if is_whole else _last_digit(precision),
            tolerance=0.5 if is_whole else self._tolerance(precision),
            is_whole=is_whole,
        )

    def _is_typed(self, described: Mapping[str, object]) -> bool:
        return self._device.is_signal and (bool(self._device.address) or "dtype_numpy" in described)

    def _refresh_limits(self) -> None:
        """ophyd asks for a PV's limits only once. Its motor has them read again in this way."""
        signal = self._setpoint
        if signal and signal.is_a("ophyd.EpicsSignal") and signal["connected"]:
            found = Device(signal["_write_pv"], signal.path).call("get_ctrlvars", timeout=ANSWER_S)
            name = signal["setpoint_pvname"]
            signal.call("_metadata_changed", name, found or {}, from_monitor=False, update=True)

    def _limits(
        self, described: Mapping[str, object], is_whole: bool
    ) -> tuple[float, float] | None:
        """Each source can only narrow them. Equal ones, such as 0 and 0, mean none."""
        stated = [self._device["limits"], [_value_of(each) for each in self._travel]]
        if self._setpoint and not has_own_readback(self._setpoint):
            stated.append(self._setpoint["limits"] or self._control_limits(described))
        if is_whole and self._device.is_a("ophyd.EpicsSignal"):
            native = str(self._device["_write_pv.type"]).rpartition("_")[2]
            stated.append(INTEGER_RANGES.get(native))

        ranges = [each for each in map(_range_of, stated) if each]
        if not ranges:
            return None
        return max(low for low, _ in ranges), min(high for _, high in ranges)

    def _control_limits(self, described: Mapping[str, object]) -> list[object]:
        setpoint = self._setpoint
        if setpoint and setpoint is not self._device and setpoint.can("describe"):
            described = Readback(setpoint).describe()

        limits = cast(Mapping[str, Mapping[str, Mapping[str, object]]], described)
        control = limits.get("limits", {}).get("control", {})
        low, high = control.get("low"), control.get("high")
        return [-math.inf if low is None else low, math.inf if high is None else high]

    def _tolerance(self, precision: object) -> float | None:
        """That of an EpicsSignal is its last digit, unless it was given one."""
        steps = [_value_of(each) for each in motor_steps(self._device)]
        stated = [self._device["tolerance"], self._device["atol"], *steps]
        sizes = [abs(float(each)) for each in stated if isinstance(each, Real) and each]
        is_default = self._device.is_signal and sizes == [_last_digit(precision)]
        return None if is_default else max(sizes, default=None)

    def _max_bytes(self) -> int | None:
        if not self._device.is_a("ophyd.EpicsSignal"):
            return None
        elements = cast(int, self._device["_write_pv.nelm"] or 1)
        return STRING_BYTES if elements == 1 else elements - 1


def has_own_readback(signal: Device) -> bool:
    """Whether it writes one PV and reads another, which follows in its own time."""
    if signal.is_a("ophyd.DerivedSignal"):
        return has_own_readback(Device(signal["derived_from"], signal.path))
    written = signal["setpoint_pvname"] or signal["_connector.backend.write_pv"]
    return bool(signal.address and written) and signal.address.split("://")[-1] != written


@cache
def motor_steps(device: Device) -> list[Device]:
    """A motor record comes no nearer than its deadband and its step. ophyd's class has neither."""
    if not (device.is_a("ophyd.EpicsMotor") and device["user_readback.pvname"]):
        return list(filter(None, [device.child("deadband"), device.child("motor_resolution")]))

    signal = sys.modules["ophyd"].EpicsSignalRO
    pvs = [f"{device['prefix']}.{field}" for field in ("RDBD", "MRES")]
    return [Device(signal(pv, name=pv), device.path) for pv in pvs]


def _value_of(signal: Device | None) -> object:
    if signal is None or not signal.can("read") or signal["connected"] is False:
        return None
    return Readback(signal).read().value


def _states(
    signal: Device | None, described: Mapping[str, object], held: object
) -> tuple[str, ...]:
    if isinstance(held, enum.Enum):
        return tuple(text_of_state(each) for each in type(held))

    named = (
        described.get("enum_strs") or described.get("choices") or (signal and signal["enum_strs"])
    )
    if isinstance(named, Sequence) and any(named):
        return tuple(text_of_state(each) for each in named)
    return SWITCH if isinstance(held, bool | np.bool_) else ()


def _range_of(pair: object) -> tuple[float, float] | None:
    ends = list(pair) if isinstance(pair, Sequence | np.ndarray) else []
    if len(ends) != 2 or not all(isinstance(each, Real) for each in ends):
        return None
    low, high = map(float, ends)
    return (low, high) if low < high and (low, high) != (-math.inf, math.inf) else None


def _last_digit(precision: object) -> float | None:
    """A PREC of 0 is what a record has if nobody gave it one."""
    is_given = isinstance(precision, int | np.integer) and precision > 0
    return float(f"1e-{precision}") if is_given else None

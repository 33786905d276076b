"""Any instrument class of PyMeasure's."""

import inspect
import logging
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import pymeasure.instruments
from pymeasure.adapters import FakeAdapter, ProtocolAdapter
from pymeasure.instruments import SCPIMixin, SCPIUnknownMixin, validators
from pymeasure.instruments.common_base import CommonBase, DynamicProperty
from pyvisa.resources import MessageBasedResource

from ..contract import Context, InputError, Instrument, Operation
from .bench.classes import build, find_class
from .bench.instrument import Bench, Options, instrument_of
from .bench.line import Line
from .bench.quantity import MEASURING, Quantity, is_number, with_allowed

#: Reading one of these changes the instrument's state, or tells nothing of an experiment.
HOUSEKEEPING = {"complete", "status", "options", "id", "next_error", "error"}

RANGES = (validators.strict_range, validators.truncated_range)
SETS = (validators.strict_discrete_set, validators.truncated_discrete_set)
SOURCE_SWITCH = "source_enabled"
MOST_CHOICES = 200
MOST_ERRORS = 32
SIMULATOR_SILENCE_MS = 10
UNDECLARED = object()


def connect(options: Options, context: Context) -> Instrument:
    kind = find_class(str(options["class"]), pymeasure.instruments)
    if not issubclass(kind, CommonBase):
        raise InputError(f"{options['class']} is not an instrument of PyMeasure's.")

    device = cast(pymeasure.instruments.Instrument, build(kind, options["args"], options["kwargs"]))
    line = Line(partial(_discard_input, device))
    errors = ErrorQueue(device, line, context)

    bench = Bench(
        description=f"{getattr(device, 'name', kind.__name__)}, through PyMeasure.",
        device=device,
        line=line,
        quantities=dict(_quantities_of(device, "", line, errors)),
        simulated=_is_simulated(device),
        # Its `shutdown` would ramp sources down, unasked.
        close=lambda: device.adapter.close(),
    )
    return instrument_of(bench, options, context)


class ErrorQueue(logging.Handler):
    """PyMeasure only logs what an instrument says against a set, and mostly doesn't ask."""

    def __init__(self, device: object, line: Line, context: Context) -> None:
        super().__init__(logging.ERROR)
        self._line = line
        self._log = context.log
        self._logged: list[str] = []
        self._scpi: SCPIMixin | None = None
        logging.getLogger("pymeasure").addHandler(self)

        if isinstance(device, SCPIMixin) and not isinstance(device, SCPIUnknownMixin):
            with line.reading(), line.trying():
                _take_errors(device)
                self._scpi = device

    def emit(self, record: logging.LogRecord) -> None:
        self._logged[-MOST_ERRORS:] = [*self._logged[1 - MOST_ERRORS :], record.getMessage()]

    @contextmanager
    def checking(self, name: str) -> Iterator[None]:
        # An instrument that doesn't answer may still listen, and this may be its safe value.
        with self._line.trying():
            for earlier in self._take():
                self._log(f"An earlier error: {earlier}")
        yield
        if errors := self._take():
            raise RuntimeError(f"{name}: the instrument reports {errors[0]}")

    def _take(self) -> list[str]:
        logged, self._logged = self._logged, []
        return logged + (_take_errors(self._scpi) if self._scpi else [])


def _take_errors(device: SCPIMixin) -> list[str]:
    errors: list[str] = []
    for _ in range(MOST_ERRORS):
        reply = device.next_error
        code, *words = reply if isinstance(reply, list) else [reply]
        if int(code) == 0:
            return errors
        errors.append(", ".join(map(str, (int(code), *words))))
    raise RuntimeError(f"Its errors never end: {errors[0]}")


@dataclass(frozen=True)
class Control:
    """What a property was declared with. One that was written by hand tells none of it."""

    owner: CommonBase
    name: str
    declared: property
    line: Line

    def argument(self, key: str) -> object:
        """These are defaults of its getter and setter, which an instance may override."""
        if isinstance(self.declared, DynamicProperty):
            override = f"{self.declared.prefix}{self.name}_{key}"
            if hasattr(self.owner, override):
                return getattr(self.owner, override)

        declared = {**_defaults_of(self.declared.fget), **_defaults_of(self.declared.fset)}
        return declared.get(key, UNDECLARED)

    @property
    def can_get(self) -> bool:
        return self.declared.fget is not None and self.argument("get_command") is not None

    @property
    def can_set(self) -> bool:
        return self.declared.fset is not None and self.argument("set_command") is not None

    @property
    def starts_measurement(self) -> bool:
        return not self.can_set and bool(MEASURING.search(str(self.argument("get_command"))))

    def get(self) -> object:
        """A source meter that is asked to measure switches its output on, and would leave it so."""
        was_off = self.starts_measurement and self._is_source_on() is False
        try:
            return getattr(self.owner, self.name)
        finally:
            if was_off:
                setattr(self.owner, SOURCE_SWITCH, False)

    def _is_source_on(self) -> object:
        switch = getattr(type(self.owner), SOURCE_SWITCH, None)
        if not isinstance(switch, property):
            return None
        if Control(self.owner, SOURCE_SWITCH, switch, self.line).can_set:
            with self.line.trying():
                return getattr(self.owner, SOURCE_SWITCH)
        return None

    def check(self, value: object) -> None:
        """Some validators put another value in its place, and `%d` drops a fraction."""
        validator, process = self.argument("validator"), self.argument("set_process")
        if not callable(validator) or not callable(process):
            return
        try:
            validated = validator(value, self.argument("values"))
        except ValueError as error:
            raise InputError(f"{self.name}: {error}.") from None

        if _is_changed(value, validated):
            raise InputError(f"{self.name} can't be {value}: it would become {validated}.")

        is_cut = re.search(r"%[-+0 \d]*[di]", str(self.argument("set_command")))
        sent = process(validated)
        has_fraction = isinstance(sent, float) and _is_changed(sent, round(sent))
        if is_cut and has_fraction and not self.argument("map_values"):
            raise InputError(f"{self.name} can't be {value}: its fraction would be dropped.")


def _defaults_of(function: object) -> dict[str, object]:
    parameters = inspect.signature(function).parameters if callable(function) else {}
    return {name: each.default for name, each in parameters.items()}


def _is_changed(value: object, other: object) -> bool:
    if isinstance(value, int | float) and isinstance(other, int | float):
        return not math.isclose(value, other)
    return False


def _quantities_of(
    owner: CommonBase, prefix: str, line: Line, errors: ErrorQueue
) -> Iterator[tuple[str, Quantity]]:
    for name, declared in inspect.getmembers(type(owner), lambda it: isinstance(it, property)):
        if not name.startswith("_") and name not in HOUSEKEEPING:
            yield prefix + name, _quantity_of(Control(owner, name, declared, line), errors)

    for name, channel in vars(owner).items():
        if getattr(channel, "parent", None) is owner and isinstance(channel, CommonBase):
            yield from _quantities_of(channel, f"{prefix}{name}_", line, errors)


def _quantity_of(control: Control, errors: ErrorQueue) -> Quantity:
    def set_value(value: object, operation: Operation) -> None:
        control.check(value)
        with control.line.acting(operation), errors.checking(control.name):
            operation.check()  # Stop may have come while the error queue was being read.
            setattr(control.owner, control.name, value)

    first_paragraph = (inspect.getdoc(control.declared) or control.name).partition("\n\n")[0]
    quantity = Quantity(
        description=" ".join(first_paragraph.removesuffix("(dynamic)").split())[:200],
        get=control.get if control.can_get else None,
        set=set_value if control.can_set else None,
        resolution=_last_digit(control),
        measures=not control.can_set,
        disturbs=control.starts_measurement,
    )
    return _with_values(quantity, control)


def _with_values(quantity: Quantity, control: Control) -> Quantity:
    validator, values = control.argument("validator"), control.argument("values")
    if not isinstance(values, Sequence | Mapping | set) or not values:
        return quantity

    if validator in RANGES and not control.argument("map_values"):
        ends = [float(each) for each in values if is_number(each)]
        return replace(quantity, kind="number", limits=(min(ends), max(ends)) if ends else None)
    if (validator in SETS or control.argument("map_values") is True) and len(values) < MOST_CHOICES:
        return with_allowed(quantity, list(values))
    return quantity


def _last_digit(control: Control) -> float | None:
    """That of a command such as `VOLT %.3f`, unless the value is converted on its way there."""
    digits = re.search(r"%[-+0 \d]*\.(\d+)f", str(control.argument("set_command")))
    process = control.argument("set_process")
    with suppress(Exception):
        if digits and callable(process) and process(1.0) == 1:
            return math.pow(10, -int(digits[1]))
    return None


def _discard_input(device: pymeasure.instruments.Instrument) -> None:
    """PyMeasure's flush reads with a timeout of 0, in which pyvisa-sim gives nothing."""
    if not _is_on_pyvisa_sim(device):
        device.adapter.flush_read_buffer()
        return

    connection = cast(MessageBasedResource, device.adapter.connection)
    timeout, connection.timeout = connection.timeout, SIMULATOR_SILENCE_MS
    try:
        while True:  # Until a read times out.
            connection.read_bytes(1)
    finally:
        connection.timeout = timeout


def _is_on_pyvisa_sim(device: pymeasure.instruments.Instrument) -> bool:
    library = getattr(getattr(device.adapter, "manager", None), "visalib", None)
    return type(library).__module__.startswith("pyvisa_sim")


def _is_simulated(device: pymeasure.instruments.Instrument) -> bool:
    return isinstance(device.adapter, FakeAdapter | ProtocolAdapter) or _is_on_pyvisa_sim(device)

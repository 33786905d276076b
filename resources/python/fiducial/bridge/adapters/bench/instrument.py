"""Chooses among a bench instrument's quantities, and offers them as parameters and detectors."""

import time
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from ...contract import (
    Axis,
    ContactLost,
    Context,
    Detector,
    Image,
    InputError,
    Instrument,
    Json,
    Offer,
    Operation,
    Spectrum,
)
from ...failures import text_of
from .classes import suggest
from .line import STOPPED_ACT_S, Line
from .quantity import SWITCH, BenchParameter, Quantity, is_number

Options = Mapping[str, Json]

#: After this many timeouts in a row, the instrument is taken to be away.
MOST_SILENCES = 3


@dataclass(frozen=True, kw_only=True)
class Bench:
    description: str
    #: The library's instrument, whose method the lab file's `stop` names.
    device: object
    line: Line
    quantities: Mapping[str, Quantity]
    simulated: bool
    close: Callable[[], None]


def instrument_of(bench: Bench, options: Options, context: Context) -> Instrument:
    """With nothing chosen, it offers all that can be understood."""
    chosen = cast(Mapping[str, Options], options.get("parameters") or {})
    counted = cast(Mapping[str, Options], options.get("detectors") or {})

    if chosen or counted:
        values = {name: _as_chosen(bench, name, each) for name, each in chosen.items()}
    else:
        values = _discover(bench, context)
        counted = {name: {} for name, each in bench.quantities.items() if each.is_countable}

    parameters = {name: BenchParameter(name, each, bench.line) for name, each in values.items()}
    return Instrument(
        description=bench.description,
        parameters={name: each.describe() for name, each in parameters.items()},
        detectors=_detectors(bench, counted),
        offers=lambda: _offers(bench, values, counted),
        simulated=bench.simulated,
        reads_during_calls=False,
        stop=_stopper(bench, parameters, options.get("stop")),
        close=bench.close,
    )


def _offers(bench: Bench, parameters: Container[str], detectors: Container[str]) -> list[Offer]:
    def offer(name: str, quantity: Quantity) -> Offer:
        is_counted = name in detectors or (quantity.is_countable and name not in parameters)
        parts = [name] if name in detectors or name in parameters else []
        return Offer("detectors" if is_counted else "parameters", name, quantity.description, parts)

    return [offer(name, each) for name, each in bench.quantities.items()]


def _named(bench: Bench, name: str) -> Quantity:
    if name not in bench.quantities:
        raise InputError(f'It has no "{name}". {suggest(name, bench.quantities)}')
    return bench.quantities[name]


def _as_chosen(bench: Bench, name: str, options: Options) -> Quantity:
    """What the lab file says goes first. What has a unit or limits there is a number."""
    quantity = _named(bench, name)
    if quantity.field is not None:
        raise InputError(f"{name} is measured with others, so list it under detectors.")
    if values := cast(Sequence[object], options.get("values")):
        return replace(quantity, kind="choice", allowed=values)
    if options.get("text"):
        return replace(quantity, kind="text")
    if quantity.kind:
        return quantity
    if quantity.measures or quantity.get is None or {"unit", "limits"} & set(options):
        return replace(quantity, kind="number")
    return _by_reading(name, quantity, bench.line)


def _discover(bench: Bench, context: Context) -> dict[str, Quantity]:
    found: dict[str, Quantity] = {}
    silences = 0

    for name, quantity in bench.quantities.items():
        if quantity.measures:
            continue
        try:
            found[name] = quantity if quantity.kind else _by_reading(name, quantity, bench.line)
            silences = silences if quantity.kind else 0
        except Exception as error:
            silences = silences + 1 if isinstance(error, ContactLost) else 0
            if silences == MOST_SILENCES:
                advice = "If it knows only some of its class's values, name them under parameters."
                raise RuntimeError(f"It does not answer: {error} {advice}") from error
            context.log(f"{name} is left out: {text_of(error)}")
    return found


def _by_reading(name: str, quantity: Quantity, line: Line) -> Quantity:
    if quantity.get is None:
        raise InputError("nothing tells what it takes. List it under parameters to set it.")
    with line.reading():
        value = quantity.get()

    if isinstance(value, bool | np.bool_):
        return replace(quantity, kind="choice", allowed=SWITCH)
    if isinstance(value, str):
        return replace(quantity, kind="text")
    if value is None or is_number(value):
        return replace(quantity, kind="number")
    raise InputError(f"{name} gives {value!r:.60}. If that is an array, list it under detectors.")


class Measurement:
    """Reading is what measures. So the trigger reads, once for all the fields that it gives."""

    def __init__(self, get: Callable[[], object], line: Line) -> None:
        self._get = get
        self._line = line
        self.last: object = None

    def trigger(self, operation: Operation) -> None:
        self.last = None
        with self._line.acting(operation):
            self.last = self._get()


def _detectors(bench: Bench, chosen: Mapping[str, Options]) -> dict[str, Detector]:
    getters = {name: _getter(bench, name, each.get("axis")) for name, each in chosen.items()}
    measurements = {get: Measurement(get, bench.line) for get in getters.values()}

    def detector(name: str, measurement: Measurement) -> Detector:
        quantity = bench.quantities[name]
        return Detector(
            description=quantity.description,
            unit=str(chosen[name].get("unit") or quantity.unit),
            trigger=measurement.trigger,
            read=lambda: _count_of(name, measurement.last, quantity.field),
        )

    return {name: detector(name, measurements[get]) for name, get in getters.items()}


def _getter(bench: Bench, name: str, axis: Json = None) -> Callable[[], object]:
    get = _named(bench, name).get
    if get is None:
        raise InputError(f"{name} can't be read, so it is no detector.")
    if axis is None:
        return get

    get_places, unit = _getter(bench, str(axis)), bench.quantities[str(axis)].unit
    return lambda: Spectrum(np.array(get()), Axis(str(axis), unit, np.array(get_places())))


def _count_of(name: str, given: object, field: int | None) -> float | Spectrum | Image:
    if isinstance(given, Spectrum):
        return given

    array = np.array(given if field is None else cast(Sequence[object], given)[field])
    if array.dtype.kind not in "buif" or array.ndim > 2:
        raise RuntimeError(f"{name} gave {given!r:.80}, which is no number, spectrum or image.")
    if array.ndim == 0:
        return float(array)
    return Spectrum(array) if array.ndim == 1 else Image(array)


def _stopper(
    bench: Bench, parameters: Mapping[str, BenchParameter], method: Json
) -> Callable[[], None]:
    """Fiducial's own ramps end between steps. Only a method of the instrument's halts the rest."""
    halt = _method_of(bench.device, str(method)) if method else None
    advice = "Give stop in the lab file the method that halts it."

    def stop() -> None:
        if halt:
            with bench.line.acting(Operation()):
                halt()
            return

        if not bench.line.wait_for_acts(2 * STOPPED_ACT_S):
            raise RuntimeError(f"Its call is still under way. {advice}")
        for name, parameter in parameters.items():
            if parameter.is_under_way(lambda: time.sleep(0.1)):
                raise RuntimeError(f"{name} is still on its way. {advice}")

    return stop


def _method_of(device: object, path: str) -> Callable[[], object]:
    found = device
    for name in path.split("."):
        known = [each for each in dir(found) if not each.startswith("_")]
        if name not in known:
            raise InputError(f'stop: it has no "{name}". {suggest(name, known)}')
        if isinstance(getattr(type(found), name, None), property):
            raise InputError(f"stop: {name} is a property. Name a method.")
        found = getattr(found, name)

    if not callable(found):
        raise InputError(f"stop: {path} is not a method.")
    return found

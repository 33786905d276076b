"""Any instrument class of QCoDeS's, or the instruments of a station's file."""

import inspect
import math
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import SupportsFloat, TypeAlias, cast

import numpy as np
import qcodes.instrument_drivers
from qcodes import validators
from qcodes.instrument import ChannelTuple, InstrumentBase, VisaInstrument
from qcodes.instrument import Instrument as Device
from qcodes.parameters import (
    ArrayParameter,
    DelegateParameter,
    MultiParameter,
    ParameterBase,
    ParameterWithSetpoints,
)
from qcodes.station import Station
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from ..contract import Axis, Context, InputError, Instrument, Json, Operation, Spectrum
from .bench.classes import build, find_class
from .bench.instrument import Bench, Options, instrument_of
from .bench.line import Line
from .bench.quantity import MEASURING, SWITCH, Quantity, with_allowed

Native: TypeAlias = "ParameterBase[object, InstrumentBase | None]"

HOUSEKEEPING = {"IDN", "timeout"}

#: A set may block until it is done, as a magnet's does. `timeoutMs` in the lab file says otherwise.
LONGEST_SET_S = 3600

#: What QCoDeS gives an integer that has no limit.
NO_LIMIT = 1e18


def connect(options: Options, context: Context) -> Instrument:
    station = options.get("station")
    devices = _load_station(Path(str(station)), context) if station else [_build(options, context)]
    wired = [each for each in devices if isinstance(each, VisaInstrument)]

    def discard_input() -> None:
        for each in wired:
            each.device_clear()

    line = Line(discard_input)
    prefixes = [f"{each.name}_" if station else "" for each in devices]
    walks = [_walk(each, prefix) for each, prefix in zip(devices, prefixes, strict=True)]
    bench = Bench(
        description=f"{', '.join(type(each).__name__ for each in devices)}, through QCoDeS.",
        device=SimpleNamespace(**{each.name: each for each in devices}) if station else devices[0],
        line=line,
        quantities={
            name: quantity
            for walk in walks
            for path, parameter in walk
            for name, quantity in _quantities_of(path, parameter, line)
        },
        simulated=all(map(_is_simulated, devices)),
        close=Device.close_all,
    )
    return instrument_of(bench, options, context)


def _build(options: Options, context: Context) -> Device:
    kind = find_class(str(options["class"]), qcodes.instrument_drivers)
    if not issubclass(kind, InstrumentBase):
        raise InputError(f"{options['class']} is not an instrument of QCoDeS's.")

    args, kwargs = cast(list[Json], options["args"]), cast(Options, options["kwargs"])
    named = args if _has_name(kind, args, kwargs) else [re.sub(r"\W", "_", context.name), *args]
    return cast(Device, build(kind, named, kwargs))


def _has_name(kind: type, args: Sequence[Json], kwargs: Options) -> bool:
    """Its first argument is a name, which the lab file may leave out. COM3 alone is an address."""
    try:
        inspect.signature(kind).bind(*args, **kwargs)
    except TypeError:
        return "name" in kwargs
    return "name" in kwargs or (len(args) > 0 and str(args[0]).isidentifier())


def _load_station(file: Path, context: Context) -> list[Device]:
    """Loading would set each `initial_value`, and connecting must move nothing."""
    sys.path.append(str(file.parent))
    yaml = YAML(typ="safe")
    try:
        config = yaml.load(file)
    except (OSError, YAMLError) as error:
        raise InputError(f"The station's file can't be read: {error}") from None

    if not isinstance(config, dict) or not isinstance(config.get("instruments"), dict):
        raise InputError(f"{file} has no instruments, so it is not a station's file.")
    for name in _remove_initial_values(config["instruments"]):
        context.log(f"The initial_value of {name} was not sent, since connecting moves nothing.")

    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "station.yaml")
        yaml.dump(config, copy)
        station = Station(config_file=os.fspath(copy), use_monitor=False)
        return [
            station.load_instrument(name, update_snapshot=False) for name in config["instruments"]
        ]


def _remove_initial_values(section: Mapping[str, object]) -> Iterator[str]:
    for name, settings in section.items():
        if isinstance(settings, dict) and name != "init":
            if settings.pop("initial_value", None) is not None:
                yield name
            yield from _remove_initial_values(settings)


def _walk(module: InstrumentBase, prefix: str) -> Iterator[tuple[str, Native]]:
    for name, parameter in module.parameters.items():
        if name not in HOUSEKEEPING and not parameter.abstract:
            yield prefix + name, parameter

    # A channel is often both a submodule and in a list of them.
    parts = {id(it): (name, it) for name, it in module.instrument_modules.items()}
    for channels in module.submodules.values():
        for it in channels if isinstance(channels, ChannelTuple) else ():
            parts.setdefault(id(it), (it.short_name, it))

    for name, part in parts.values():
        yield from _walk(part, f"{prefix}{name}_")


def _quantities_of(name: str, parameter: Native, line: Line) -> Iterator[tuple[str, Quantity]]:
    label = str(getattr(parameter, "label", None) or name)
    quantity = Quantity(
        description=label,
        unit=str(getattr(parameter, "unit", None) or ""),
        get=parameter.get if parameter.gettable else None,
        set=partial(_ramp, parameter, line) if parameter.settable else None,
        timeout_s=LONGEST_SET_S,
    )

    if isinstance(parameter, MultiParameter):
        for index, (field, unit) in enumerate(zip(parameter.names, parameter.units, strict=False)):
            part = replace(quantity, unit=unit, field=index, measures=True)
            yield f"{name}_{field}", part
    elif isinstance(parameter, ArrayParameter | ParameterWithSetpoints):
        yield name, replace(quantity, get=partial(_get_array, parameter), measures=True)
    elif not isinstance(parameter.vals, validators.ComplexNumbers):
        measures = _starts_measurement(parameter) or isinstance(parameter.vals, validators.Arrays)
        scalar = replace(quantity, measures=measures, disturbs=measures)
        yield name, _with_validator(scalar, parameter)


def _starts_measurement(parameter: Native) -> bool:
    """QCoDeS leaves out of a snapshot what must not be read in passing."""
    command = getattr(getattr(parameter, "get_raw", None), "cmd_str", "")
    is_left_out = not getattr(parameter, "_snapshot_get", True)
    return not parameter.settable and (is_left_out or bool(MEASURING.search(command)))


def _with_validator(quantity: Quantity, parameter: Native) -> Quantity:
    validator = parameter.vals

    if isinstance(validator, validators.Bool):
        return with_allowed(quantity, SWITCH)
    if parameter.val_mapping:
        return with_allowed(quantity, list(parameter.val_mapping))
    if isinstance(validator, validators.Enum | validators.OnOff):
        return with_allowed(quantity, sorted(validator.valid_values, key=str))
    if isinstance(validator, validators.Numbers | validators.Ints):
        limits = (_end(validator.min_value), _end(validator.max_value))
        is_whole = isinstance(validator, validators.Ints)
        return replace(quantity, kind="number", limits=limits, is_whole=is_whole)
    if isinstance(validator, validators.Strings):
        return replace(quantity, kind="text")
    return replace(quantity, kind="number") if quantity.unit else quantity


def _end(given: SupportsFloat) -> float:
    limit = float(given)
    return limit if abs(limit) < NO_LIMIT else math.copysign(math.inf, limit)


def _ramp(parameter: Native, line: Line, value: object, operation: Operation) -> None:
    """Takes QCoDeS's own steps at its own pace, but one at a time, so that Stop can end them."""
    try:
        parameter.validate(value)
    except (TypeError, ValueError) as error:
        raise InputError(str(error)) from None

    step, delay = _pace_of(parameter)
    with line.acting(operation):
        if step and parameter.gettable:
            parameter.get()
        steps = list(parameter.get_ramp_values(cast(float, value), step))

    for done, each in enumerate(steps, 1):
        with line.acting(operation):
            parameter.set(each)
        if done < len(steps):
            operation.progress(done / len(steps))

        # After the last step too, or the next set would wait within QCoDeS, where Stop can't reach.
        operation.stopped.wait(delay)


def _pace_of(parameter: Native) -> tuple[float | None, float]:
    if not parameter.step and isinstance(parameter, DelegateParameter) and parameter.source:
        step, delay = _pace_of(parameter.source)
        scale = cast(float | None, parameter.scale)
        return (step / abs(scale) if step and scale else step), delay
    return cast(float | None, parameter.step) or None, parameter.inter_delay


def _get_array(parameter: Native) -> object:
    values = np.asarray(parameter.get())
    setpoints = getattr(parameter, "setpoints", None)
    if values.ndim != 1 or not setpoints:
        return values

    first = setpoints[0]
    if isinstance(first, ParameterBase):
        axis = Axis(first.name, str(getattr(first, "unit", "")), np.asarray(first.get()))
    else:
        [name] = getattr(parameter, "setpoint_names", None) or ["setpoint"]
        [unit] = getattr(parameter, "setpoint_units", None) or [""]
        axis = Axis(name, unit, np.asarray(first))
    return Spectrum(values, axis)


def _is_simulated(device: Device) -> bool:
    is_mock = type(device).__module__.startswith("qcodes.instrument_drivers.mock_instruments")
    return is_mock or getattr(device, "visabackend", "") == "sim"

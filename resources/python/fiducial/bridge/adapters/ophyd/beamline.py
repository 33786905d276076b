"""A module's devices as one instrument, which follows them as they come, go and change."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import NoReturn, TypedDict

import numpy as np

from ...contract import (
    Axis,
    Camera,
    Context,
    Detector,
    Image,
    InputError,
    Instrument,
    Matrix,
    Offer,
    Operation,
    Parameter,
    Reading,
    View,
)
from ...failures import text_of
from .catalogue import (
    advice,
    chosen_devices,
    defined_devices,
    is_positioner,
    is_triggered,
    parts_of,
)
from .detector import Counter, preliminaries
from .device import Device
from .fields import axis_in
from .link import Link
from .module import CONNECT_S
from .motion import HALTING_S, side_by_side, stop, stoppable_in
from .parameter import Control, description_of
from .readback import Readback
from .readout import Setup
from .staging import Staging
from .traits import is_array, is_scalar, motor_steps

#: How often absent devices are looked for, and limits read again.
WATCH_S = 1.0
#: Between one device and the next, so that a large beamline's IOCs aren't kept busy.
PACE_S = 0.02

CLOSING_S = 8.0

SIMULATORS = ("ophyd.sim", "ophyd_async.sim")


class AxisOptions(TypedDict, total=False):
    signal: str
    name: str
    unit: str
    offset: float
    slope: float
    quadratic: float


class DetectorOptions(TypedDict, total=False):
    fields: list[str]
    axis: AxisOptions


class ImagerOptions(TypedDict):
    detector: str
    matrix: Matrix | None


class Options(TypedDict):
    """As the engine has checked them."""

    module: str
    devices: list[str] | None
    readOnly: list[str]
    detectors: dict[str, DetectorOptions]
    imager: ImagerOptions | None


class Part:
    """One offered device. What it holds is known only once it has answered."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.link = Link(device)
        self.opened: Control | Counter | None = None
        self.why_absent = ""

    def refuse(self, *_given: object) -> NoReturn:
        raise RuntimeError(f"{self.device.name} is away. {self.why_absent} Nothing was sent.")


class Beamline:
    def __init__(self, module: ModuleType, options: Options, context: Context) -> None:
        self._module = module
        self._options = options
        self._context = context
        self._staging = Staging(context.log)
        self._closed = threading.Event()
        self._describing = threading.Lock()
        self._view: View | None = None

        # Some of ophyd-async's devices learn what parts they have as they connect.
        self._chosen = chosen_devices(module, options["devices"])
        _connect([Link(each) for each in self._chosen])
        self._parts = [Part(each) for each in parts_of(self._chosen)]
        self._setups = {name: self._setup(each) for name, each in options["detectors"].items()}

    def open(self) -> Instrument:
        devices = [part.device for part in self._parts]
        extras = [Link(it) for each in devices for it in (*motor_steps(each), *preliminaries(each))]
        _connect([*extras, *(part.link for part in self._parts)], patience=CONNECT_S / 2)

        for part in self._parts:
            if not self._open(part):
                self._context.log(f"{part.device.name} is away. {part.why_absent}")

        instrument = self._instrument()
        imager = self._options["imager"]
        for name in [*self._setups, *([imager["detector"]] if imager else [])]:
            if name not in instrument.detectors:
                raise InputError(
                    f'It has no detector "{name}". {advice(name, instrument.detectors)}'
                )

        threading.Thread(target=self._watch, name="ophyd-watch", daemon=True).start()
        return instrument

    def _setup(self, options: DetectorOptions) -> Setup:
        axis = options.get("axis")
        if axis is None:
            return Setup(options.get("fields", ()))

        signals = chosen_devices(self._module, [axis["signal"]]) if "signal" in axis else []
        _connect([Link(each) for each in signals])
        return Setup(options.get("fields", ()), partial(_axis, axis, next(iter(signals), None)))

    def _open(self, part: Part) -> bool:
        """Returns whether it has answered."""
        part.why_absent = part.link.why_unconnected()
        if not part.why_absent:
            try:
                part.opened = self._opened(part.device, part.link)
            except Exception as error:
                part.why_absent = text_of(error)
        return not part.why_absent

    def _opened(self, device: Device, link: Link) -> Control | Counter | None:
        if _is_parameter(device):
            held = Readback(device).read().value if device.can("read") else None
            if is_scalar(held):
                is_ours = device.name not in self._options["readOnly"]
                return Control(device, link, self._staging.note_move if is_ours else None)
            if not is_array(held):
                self._context.log(f"{device.name} is left out: it holds a {type(held).__name__}.")
                return None

        counter = Counter(device, link, self._staging, self._setups, self._redescribe)

        # Of a parameter, the lab learns how long to wait for a value from after the last move.
        signal = counter.free_running_signal()
        return Control(Device(signal.source, device.path), link) if signal else counter

    def _watch(self) -> None:
        while not self._closed.wait(WATCH_S):
            changes = [self._look_at(part) for part in self._parts]
            if any(changes):
                self._redescribe()

    def _look_at(self, part: Part) -> bool:
        """Returns whether it has changed."""
        if self._closed.wait(PACE_S if part.link.is_remote and part.opened else 0):
            return False

        if part.why_absent:
            if self._open(part):
                self._context.log(f"{part.device.name} has connected.")
                return True
            part.link.begin()
        elif isinstance(part.opened, Control):
            with suppress(Exception):  # Its readings will tell.
                return part.opened.refresh()
        return False

    def _redescribe(self) -> None:
        with self._describing:
            self._context.redescribe(self._instrument())

    def _instrument(self) -> Instrument:
        parameters: dict[str, Parameter] = {}
        detectors: dict[str, Detector] = {}
        names = {id(part.device.source): part.device.name for part in self._parts}

        for part in self._parts:
            name, opened = part.device.name, part.opened
            if isinstance(opened, Control):
                parameters[name] = opened.parameter(names)
            elif isinstance(opened, Counter):
                taken = set(names.values()) - {name}
                detectors.update({k: it for k, it in opened.detectors().items() if k not in taken})
            elif part.why_absent and _is_parameter(part.device) and name not in self._setups:
                parameters[name] = _absent_parameter(part)
            elif part.why_absent:
                detectors[name] = _absent_detector(part)

        return Instrument(
            description=f"The ophyd devices of {self._module.__name__}.",
            parameters=parameters,
            detectors=detectors,
            camera=self._camera(),
            offers=self._offers,
            simulated=_is_simulated([part.device for part in self._parts]),
            stop=self._stop,
            unstage=self._staging.release,
            close=self._close,
        )

    def _offers(self) -> list[Offer]:
        """A part that the lab file names, such as `stage.x`, is listed as it is spelt there."""
        chosen = dict(zip(self._options["devices"] or (), self._chosen, strict=False))
        taken = {id(each.source) for each in chosen.values()}
        others = {it.name: it for it in defined_devices(self._module) if id(it.source) not in taken}

        return [
            Offer("devices", name, type(device.source).__name__, self._given_by(device))
            for name, device in {**chosen, **others}.items()
        ]

    def _given_by(self, device: Device) -> list[str]:
        """Only a device that was chosen is walked, since that may connect its lazy parts."""
        if all(each.source is not device.source for each in self._chosen):
            return []

        within = {id(each.source) for each in device.walk()}
        parts = [part for part in self._parts if id(part.device.source) in within]
        counters = [part.opened for part in parts if isinstance(part.opened, Counter)]
        fields = [name for counter in counters for name in counter.detectors()]
        return list(dict.fromkeys([*(part.device.name for part in parts), *fields]))

    def _counters(self) -> list[Counter]:
        return [part.opened for part in self._parts if isinstance(part.opened, Counter)]

    def _camera(self) -> Camera | None:
        imager = self._options["imager"]
        if imager is None:
            return None
        name, matrix = imager["detector"], imager["matrix"]
        counter = next((each for each in self._counters() if name in each.detectors()), None)

        def view() -> View | None:
            known = self._view or (counter.view() if counter else None)
            return replace(known, matrix=matrix) if known else None

        def acquire(operation: Operation) -> Image:
            if counter is None:
                raise RuntimeError(f"{name} is away. Nothing was sent.")
            image = counter.expose(name, operation)
            self._view = View(image.pixels.shape[-1], image.pixels.shape[-2], matrix)
            return replace(image, matrix=matrix)

        return Camera(view=view, acquire=acquire)

    def _stop(self) -> None:
        """One that is read-only is somebody else's. One that has never answered isn't going."""
        spared = [
            it for it in self._parts if it.why_absent or it.device.name in self._options["readOnly"]
        ]
        left = {id(each.source) for part in spared for each in part.device.walk()}
        devices = {id(it.source): it for each in self._chosen for it in stoppable_in(each)}

        jobs: list[tuple[str, Callable[[], None]]] = [
            (each.name, partial(stop, each)) for key, each in devices.items() if key not in left
        ]
        for part in self._parts:
            if part.opened and part.opened.motion.is_under_way:
                jobs.append((part.device.name, part.opened.motion.confirm_rest()))
                if isinstance(part.opened, Counter):
                    jobs.append((part.device.name, part.opened.end_count))

        self._staging.release()
        problems = side_by_side(jobs, HALTING_S + 0.3)
        if problems:
            raise RuntimeError(" ".join(dict.fromkeys(problems)))

    def _close(self) -> None:
        self._closed.set()
        side_by_side(((each.device.name, each.unstage) for each in self._staging.stages), CLOSING_S)


def _connect(links: list[Link], patience: float = CONNECT_S) -> None:
    """All connect at once. The wait ends when no more have come for a while."""
    for link in links:
        link.begin()

    until = time.monotonic() + patience
    waiting = [link for link in links if link.is_connecting]
    while waiting and time.monotonic() < until:
        time.sleep(0.01)
        still = [link for link in waiting if link.is_connecting]
        if len(still) < len(waiting) and any(not it.why_unconnected() for it in waiting):
            until = time.monotonic() + patience
        waiting = still


def _axis(options: AxisOptions, signal: Device | None, length: int) -> Axis:
    terms = [options.get("quadratic", 0), options.get("slope", 1), options.get("offset", 0)]
    found = axis_in(signal) if signal else Axis("channel", "", np.polyval(terms, range(length)))
    return Axis(options.get("name", found.name), options.get("unit", found.unit), found.values)


def _is_parameter(device: Device) -> bool:
    return is_positioner(device) or (device.is_signal and not is_triggered(device))


def _absent_parameter(part: Part) -> Parameter:
    device = part.device
    is_text = device["as_string"] is True or device["datatype"] is str
    is_read_only = device.is_a("ophyd.EpicsSignalRO") or not device.can("set")
    return Parameter(
        description=f"{description_of(device)}, which is away",
        kind="text" if is_text else "number",
        is_away=True,
        read=lambda: Reading("" if is_text else math.nan, "stale"),
        write=None if is_read_only else part.refuse,
    )


def _absent_detector(part: Part) -> Detector:
    return Detector(
        description=f"{description_of(part.device)}, which is away",
        stage=part.refuse,
        trigger=part.refuse,
        set_count_time=part.refuse,
        read=lambda: Reading(math.nan, "stale"),
    )


def _is_simulated(devices: list[Device]) -> bool:
    """Soft signals and pseudo axes are found in real labs and simulated ones alike."""

    def modules_of(device: Device) -> list[str]:
        return [kind.__module__ for each in device.lineage() for kind in type(each.source).__mro__]

    def is_simulated(device: Device) -> bool:
        is_mock = device["_mock"] is not None
        return is_mock or any(each.startswith(SIMULATORS) for each in modules_of(device))

    def is_soft(device: Device) -> bool:
        is_ophyds = type(device.source).__module__.startswith(("ophyd.", "ophyd_async."))
        return is_ophyds and not any(each.address for each in device.walk())

    simulated = [each for each in devices if is_simulated(each)]
    return bool(simulated) and all(each in simulated or is_soft(each) for each in devices)

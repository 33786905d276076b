"""A triggerable device, as a detector for each of its fields."""

import time
from collections.abc import Callable, Mapping
from functools import partial

from ...contract import Detector, Image, Operation, Reading, Spectrum, View
from ...failures import text_of
from .assets import Unreadable
from .catalogue import COUNT_TIMES, is_positioner, is_triggered
from .count_time import CountTime
from .device import ANSWER_S, Device
from .fields import dimensions_of, size_signals
from .link import Link
from .motion import GLANCE_S, Motion, halter, stoppable_in
from .parameter import description_of
from .readback import Readback, signal_named
from .readout import Readout, Setup
from .staging import Staging, is_trivial

Count = Reading | Spectrum | Image


class Counter:
    def __init__(
        self,
        device: Device,
        link: Link,
        staging: Staging,
        setups: Mapping[str, Setup],
        on_change: Callable[[], None],
    ) -> None:
        self._device = device
        self._link = link
        self._staging = staging
        self._stage = staging.stage_of(device)
        self._count_time = CountTime(device)
        self._readout = Readout(self._stage, device, self._count_time.signal, setups, on_change)
        self._is_triggered = is_triggered(device)

        #: The numbers of the stagings in which it was last prepared, and seen not to run freely.
        self._prepared_at = self._found_still_at = 0

        self._stop = halter([each for each in stoppable_in(device) if not is_positioner(each)])
        self._start_signal = _start_signal_of(device)
        self._halts_when_unstaged = device.is_a("ophyd_async.StandardDetector")
        can_halt = self._stop or self._start_signal or self._halts_when_unstaged
        self.motion = Motion(device, link, "counting", self._halt if can_halt else None)

    def detectors(self) -> dict[str, Detector]:
        readout = self._readout
        if readout.main is None and not self._is_triggered:
            return {}

        stage = None if is_trivial(self._stage.device) else self._prepare
        set_count_time = self._set_count_time if self._count_time.is_settable else None
        return {
            name: Detector(
                description=", ".join(filter(None, [description_of(self._device), field])),
                unit=readout.unit_of(field),
                stage=stage,
                set_count_time=set_count_time,
                trigger=self._trigger,
                read=partial(self._read, name, partial(readout.read, name)),
            )
            for name, field in readout.measures().items()
        }

    def free_running_signal(self) -> Device | None:
        """Its main field, if that is a PV's number which needs neither trigger nor staging."""
        needs_nothing = not self._count_time.is_settable and is_trivial(self._device)
        signal = None if self._is_triggered else self._main_signal()
        is_number = signal and not dimensions_of(self._readout.fields[str(self._readout.main)])
        return signal if needs_nothing and is_number else None

    def expose(self, name: str, operation: Operation) -> Image:
        readout = self._readout
        is_whole = name == self._device.name
        with self._stage.in_use(operation):
            self._trigger(operation)
            image = self._read(
                name, readout.read_picture if is_whole else partial(readout.read, name)
            )

        if not isinstance(image, Image):
            raise RuntimeError(f"{name} is the imager, but gave no 2-D array.")
        return image

    def view(self) -> View | None:
        shape = dimensions_of(self._readout.fields.get(self._readout.image_field() or "", {}))
        return View(shape[1], shape[0], None) if len(shape) == 2 and all(shape) else None

    def end_count(self) -> None:
        """What Stop does besides calling `stop`. A scaler and an areaDetector have none."""
        if self._start_signal:
            self._start_signal.call("put", 0)
        if self._halts_when_unstaged:
            self._stage.unstage()
        if self._stop or self._halts_when_unstaged:
            self.motion.abandon()

    def _halt(self) -> None:
        if self._stop:
            self._stop()
        self.end_count()

    def _prepare(self, operation: Operation) -> None:
        if self._link.is_remote and (why := self._link.why_lost()):
            raise RuntimeError(f"{self._device.name}: {why} Nothing was sent.")

        with self._stage.in_use(operation):
            if self._prepared_at != self._stage.number:
                self._readout.note_staging()
                self._count_time.note_staging()
                self._prepared_at = self._stage.number

    def _set_count_time(self, seconds: float, operation: Operation) -> None:
        """Staging may set a count time of its own, so it comes first."""
        self._prepare(operation)
        with self._stage.in_use(operation):
            operation.check()
            self._count_time.set(seconds)

    def _trigger(self, operation: Operation) -> None:
        self._staging.stage_moved(operation)
        self._prepare(operation)

        with self._stage.in_use(operation):
            if self._is_triggered:
                self.motion.abandon()
                self.motion.carry_out(partial(self._device.start, "trigger"), operation)
            else:
                self._await_new_value(operation)
            operation.check()
            self._readout.note_count()

    def _read(self, name: str, read: Callable[[], Count]) -> Count:
        try:
            return read()
        except Exception as error:
            self._stage.unstage()
            reason = error if isinstance(error, Unreadable) else text_of(error)
            raise RuntimeError(f"{name} can't be read: {reason}") from error

    def _await_new_value(self, operation: Operation) -> None:
        """The next value of a PV that runs freely may have been begun before the last move."""
        signal = self._main_signal()
        if signal is None or self._found_still_at == self._stage.number:
            return

        readback = Readback(signal)
        patience = (self._count_time.get() or 0) + ANSWER_S
        for _ in range(2):
            before, until = readback.read().at, time.monotonic() + patience
            while readback.read().at == before and not operation.stopped.wait(GLANCE_S):
                if time.monotonic() > until:
                    self._found_still_at = self._stage.number
                    return

    def _main_signal(self) -> Device | None:
        main = self._readout.main
        signal = signal_named(self._device, main) if main else None
        return signal if signal and signal.address else None


def preliminaries(detector: Device) -> list[Device]:
    """The lazy signals that a `Counter` needs. Asking for them here starts their connecting."""
    signals = [detector.child(*COUNT_TIMES), _start_signal_of(detector), *size_signals(detector)]
    return list(filter(None, signals))


def _start_signal_of(detector: Device) -> Device | None:
    if detector.is_a("ophyd.EpicsScaler", "ophyd.ScalerCH"):
        return detector.child("count")
    is_camera = detector.is_a("ophyd.SingleTrigger", "ophyd.MultiTrigger")
    return detector.child("cam.acquire") if is_camera else None

"""Who has the camera: one image, a series or live view, and the settings that must wait for it."""

import queue
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager

import pymmcore

from ...contract import Image, InputError, Operation
from .devices import STAGES, Devices
from .images import ImageFormat
from .light import Light
from .sequence import POLL_S, Sequence, frames_that_fit, frames_to_reserve

#: A snap can't be ended, and locks all devices of the camera's adapter. So a longer exposure is
#: taken as a sequence of one.
LONGEST_SNAP_S = 0.5

#: A series that soon follows one like it needn't wait for the core to clear a new buffer.
KEEP_BUFFER_S = 30

CHECK_S = 0.02
CLOSING_S = 2

Images = Generator[Image, None, None]


class Exposures:
    def __init__(self, devices: Devices, light: Light) -> None:
        self._sharing = _cameras_sharing_an_adapter(devices)
        self._core = devices.core
        self._light = light
        self._camera = threading.Lock()
        #: The last to be started. It may be running, ending or over.
        self._sequence: Sequence | None = None
        self._live: Sequence | None = None
        self._freeing: threading.Timer | None = None

    def acquire(self, operation: Operation) -> Image:
        with self.idle(operation):
            return self._expose(operation)

    def stream(self, count: int | None, interval_s: float | None, operation: Operation) -> Images:
        exposure_s = self._core.getExposure() / 1000
        gap_s = interval_s if interval_s and interval_s > exposure_s else None

        if count is None:
            yield from self._slow_view(gap_s, operation) if gap_s else self._view(operation)
            return
        if interval_s and interval_s < exposure_s:
            interval, exposure = (f"{each * 1000:g} ms" for each in (interval_s, exposure_s))
            raise InputError(f"An interval of {interval} is shorter than the exposure, {exposure}.")

        with self.idle(operation):
            room = frames_that_fit(self._core)
            if gap_s:
                yield from _read_ahead(self._timed(count, gap_s, operation), room, operation)
            else:
                backlog = min(count, room) - frames_to_reserve(self._core, count)
                yield from _read_ahead(self._burst(count, operation), backlog, operation)

    @contextmanager
    def idle(self, operation: Operation) -> Iterator[None]:
        """Has the camera at rest. Live view begins again when it is next asked for a frame."""
        with self._having_camera(operation):
            self._end_live()
            self._await_end(operation)
            yield

    @contextmanager
    def between_live_frames(self, operation: Operation) -> Iterator[None]:
        """For a change that needs nothing of the camera, but alters what its frames show."""
        if self._live is None:
            yield
            return
        with self._having_camera(operation):
            self._end_live()
            yield

    def cut_off(self) -> None:
        """Call it before the light goes. No frame that comes later is given."""
        if sequence := self._sequence:
            sequence.cut_off()

    def stop(self) -> None:
        """A stream whose reader is busy would not notice Stop until it was next asked."""
        if sequence := self._sequence:
            self._end(sequence)

    def close(self) -> None:
        self.stop()
        self._await_end(Operation())
        if self._camera.acquire(timeout=CLOSING_S):
            self._sequence = None
            self._camera.release()

    def _expose(self, operation: Operation) -> Image:
        core = self._core
        form = ImageFormat(core)
        if form.exposure_s > LONGEST_SNAP_S:
            [image] = self._burst(1, operation)
            return image

        self._light.arm(operation)
        at = time.time()
        try:
            core.snapImage()
        except RuntimeError:
            self._light.end_exposure()
            raise

        several = range(len(form.cameras))
        buffers = [core.getImage(it) for it in several] if len(several) > 1 else [core.getImage()]
        operation.check()  # Stop may have closed the shutter on it.
        return form.image(buffers, at)

    def _burst(self, count: int, operation: Operation) -> Images:
        sequence = self._start(count, operation)
        try:
            for _ in range(count):
                if operation.stopped.is_set():
                    self._end(sequence)
                yield sequence.next_image(operation)
        finally:
            self._end(sequence)
            if count > 1:
                self._free_later(sequence)

    def _free_later(self, sequence: Sequence) -> None:
        if self._freeing:
            self._freeing.cancel()
        self._freeing = threading.Timer(KEEP_BUFFER_S, self._free, (sequence,))
        self._freeing.daemon = True
        self._freeing.start()

    def _free(self, sequence: Sequence) -> None:
        sequence.ended.wait()
        with self._camera:
            if self._sequence is sequence:
                sequence.free()

    def _timed(self, count: int, interval_s: float, operation: Operation) -> Images:
        """The core ignores an interval. This counts from the first, so that delays don't add up."""
        began = time.monotonic()
        for index in range(count):
            operation.stopped.wait(max(began + index * interval_s - time.monotonic(), 0))
            operation.check()
            yield self._expose(operation)

    def _view(self, operation: Operation) -> Images:
        try:
            while True:
                yield self._newest(operation)
        finally:
            self._end_live()

    def _newest(self, operation: Operation) -> Image:
        since = time.monotonic()
        while True:
            with self._having_camera(operation):
                live = self._live
                if live is None:
                    live = self._live = self._start(None, operation)
                    since = time.monotonic()
                if image := live.newest_image():
                    return image
                live.check_alive(since)
            operation.stopped.wait(POLL_S)

    def _slow_view(self, interval_s: float, operation: Operation) -> Images:
        while True:
            due = time.monotonic() + interval_s
            yield self.acquire(operation)
            operation.stopped.wait(max(due - time.monotonic(), 0))

    def _start(self, count: int | None, operation: Operation) -> Sequence:
        self._await_end(operation)
        sequence = Sequence(self._core, count)
        self._light.arm(operation)
        try:
            sequence.start()
        except RuntimeError:
            self._light.end_exposure()
            raise

        self._sequence = sequence
        if operation.stopped.is_set():
            self._end(sequence)
        return sequence

    def _end_live(self) -> None:
        live, self._live = self._live, None
        if live:
            self._end(live)

    def _end(self, sequence: Sequence) -> None:
        if sequence.ended.is_set():
            return
        sequence.cut_off()
        try:
            self._light.end_exposure()
        finally:
            sequence.end(may_linger=self._core.getCameraDevice() in self._sharing)

    def _await_end(self, operation: Operation) -> None:
        if sequence := self._sequence:
            sequence.hurry()
            while not sequence.ended.wait(CHECK_S):
                operation.check()

    @contextmanager
    def _having_camera(self, operation: Operation) -> Iterator[None]:
        while not self._camera.acquire(timeout=CHECK_S):
            operation.check()
        try:
            operation.check()
            yield
        finally:
            self._camera.release()


def _cameras_sharing_an_adapter(devices: Devices) -> list[str]:
    """With a shutter or a stage, which the safe state may need at once."""
    adapter_of = devices.core.getDeviceLibrary
    others = devices.of_type(pymmcore.ShutterDevice, *STAGES)
    taken = {adapter_of(label) for label in others}
    return [it for it in devices.of_type(pymmcore.CameraDevice) if adapter_of(it) in taken]


def _read_ahead(images: Images, most: int, operation: Operation) -> Images:
    """Takes images on a thread of its own, so that the camera doesn't wait for the disk."""
    taken: queue.Queue[Image | Exception | None] = queue.Queue(max(most, 1))

    def take_all() -> None:
        try:
            for image in images:
                taken.put(image)
            taken.put(None)
        except Exception as error:
            taken.put(error)

    threading.Thread(target=take_all, daemon=True).start()
    last = taken.get()
    try:
        while isinstance(last, Image):
            yield last
            last = taken.get()
    except GeneratorExit:
        operation.stopped.set()
        while isinstance(taken.get(), Image):
            pass
        raise
    if last:
        raise last

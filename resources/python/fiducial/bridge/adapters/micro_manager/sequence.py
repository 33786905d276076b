"""One run of the camera at its own pace, through the core's circular buffer."""

import math
import threading
import time
from collections import deque
from datetime import datetime

import psutil
import pymmcore

from ...contract import Array, Image, Operation
from .images import ImageFormat

MB = 2**20
POLL_S = 0.001
LAST_MOMENT_S = 0.25

#: Live view wants only the newest frame, which must not be overwritten while it is copied.
LIVE_FRAMES = 16
SPARE_FRAMES = 3

#: The core clears all of its buffer before the first frame, and no shutter of the camera's adapter
#: answers meanwhile. So it holds only this much of a long series, and the rest waits in a queue.
RESERVE_S = 3


def frames_that_fit(core: pymmcore.CMMCore) -> int:
    """In half of the free memory."""
    frame = _bytes_per_image(core) * core.getNumberOfCameraChannels()
    return max(psutil.virtual_memory().available // 2 // frame, 1)


def frames_to_reserve(core: pymmcore.CMMCore, count: int) -> int:
    at_full_rate = math.ceil(RESERVE_S * 1000 / max(core.getExposure(), 0.1))
    return min(count, max(at_full_rate, LIVE_FRAMES), frames_that_fit(core))


def _bytes_per_image(core: pymmcore.CMMCore) -> int:
    return max(core.getImageWidth() * core.getImageHeight() * core.getBytesPerPixel(), 1)


class Sequence:
    """Without `count` it is for live view, and old frames are overwritten."""

    def __init__(self, core: pymmcore.CMMCore, count: int | None) -> None:
        self._core = core
        self.count = count
        self._camera = core.getCameraDevice()
        self.format = ImageFormat(core)
        self._patience_s = 2 * self.format.exposure_s + core.getTimeoutMs() / 1000
        self._waiting: dict[str, deque[tuple[Array, float]]] = {
            camera: deque(maxlen=None if count else 1) for camera in self.format.cameras
        }
        self._popped = dict.fromkeys(self.format.cameras, 0)
        self._started = self._first_elapsed = math.nan
        self._last_remaining = 0
        self._is_cut_short = False
        #: How many frames there were when it was told to end.
        self._last = math.inf
        self._is_ending = threading.Lock()
        self._is_hurried = threading.Event()
        self.ended = threading.Event()

        self._frame_bytes = _bytes_per_image(core)
        cameras = len(self.format.cameras)
        self._total = (count or 0) * cameras
        self._reserve(frames_to_reserve(core, count or LIVE_FRAMES) * cameras)

    def start(self) -> None:
        if self.count is None:
            self._core.startContinuousSequenceAcquisition(0)
        else:
            self._core.startSequenceAcquisition(self.count, 0, True)
        self._started = time.time()

    def end(self, may_linger: bool) -> None:
        """Returns at once. While a camera finishes its frame, its adapter takes no other command.

        With `may_linger`, a long frame is left to run out, unless `hurry` is called.
        """
        exposure = self.format.exposure_s
        left = exposure - (time.time() - self._started) % exposure if exposure > 0 else 0
        linger = left - LAST_MOMENT_S if may_linger else 0

        if self._is_ending.acquire(blocking=False):
            threading.Thread(target=self._stop_after, args=(linger,), daemon=True).start()

    def cut_off(self) -> None:
        self._last = min(self._last, self._taken)

    def hurry(self) -> None:
        self._is_hurried.set()

    def free(self) -> None:
        """Gives back the memory of a series. Nothing may be reading its frames."""
        self._reserve(1)

    def next_image(self, operation: Operation) -> Image:
        """Each in order, also those that were waiting at Stop. Raises rather than pass one over."""
        since = time.monotonic()
        while not all(self._waiting.values()):
            has_overflowed = self._core.isBufferOverflowed() or self._stop_if_nearly_full()
            if sum(self._popped.values()) < min(self._taken, self._last):
                self._pop()
                continue

            operation.check()
            if has_overflowed:
                raise RuntimeError(
                    "The camera's frames came faster than they could be stored, and filled the "
                    "memory. Take fewer at once, bin them, or use a smaller region."
                )
            self.check_alive(since)
            operation.stopped.wait(POLL_S)
        return self._assemble()

    def newest_image(self) -> Image | None:
        """None if there has been no new one."""
        core = self._core
        remaining = core.getRemainingImageCount()
        if remaining == self._last_remaining:
            return None

        self._last_remaining = remaining
        try:
            for back in reversed(range(min(remaining, 2 * len(self._waiting) - 1))):
                self._look_at(back)
        except IndexError:  # The core empties the buffer each time that it fills.
            return None
        return self._assemble() if all(self._waiting.values()) else None

    def check_alive(self, since: float) -> None:
        """A camera that has stalled gives no error, and may still say that it is running."""
        if time.monotonic() - since > self._patience_s:
            raise RuntimeError(
                f"{self._camera} has given no frame for {self._patience_s:.3g} s. If it waits for "
                "a trigger, raise Core,TimeoutMs in the configuration."
            )

    def _stop_if_nearly_full(self) -> bool:
        """The core gives a frame's place back to the camera before the frame has been copied."""
        free = self._core.getBufferFreeCapacity()
        is_too_small = self._total > self._core.getBufferTotalCapacity()

        if is_too_small and free <= SPARE_FRAMES and self._total - self._taken > free:
            self._is_cut_short = True
            self.end(may_linger=False)
            self.ended.wait(self._patience_s)
        return self._is_cut_short

    def _stop_after(self, seconds: float) -> None:
        try:
            self._is_hurried.wait(max(seconds, 0))
            self._core.stopSequenceAcquisition(self._camera)
        finally:
            self.ended.set()

    @property
    def _taken(self) -> int:
        return sum(self._popped.values()) + self._core.getRemainingImageCount()

    def _reserve(self, frames: int) -> None:
        megabytes = math.ceil(frames * self._frame_bytes / MB)
        if megabytes != self._core.getCircularBufferMemoryFootprint():
            self._core.setCircularBufferMemoryFootprint(megabytes)

    def _pop(self) -> None:
        tags = pymmcore.Metadata()
        buffer = self._core.popNextImageMD(tags)
        camera = self._camera_of(tags)
        number, expected = int(_tag(tags, "ImageNumber")), self._popped[camera]
        if number != expected:
            raise RuntimeError(f"Frame {expected + 1} was lost: the next was number {number + 1}.")

        elapsed = float(_tag(tags, "ElapsedTime-ms")) / 1000
        if math.isnan(self._first_elapsed):
            self._first_elapsed = elapsed
        self._popped[camera] += 1
        self._waiting[camera].append((buffer, self._started + elapsed - self._first_elapsed))

    def _look_at(self, back: int) -> None:
        tags = pymmcore.Metadata()
        buffer = self._core.getNBeforeLastImageMD(back, tags)
        camera, number = self._camera_of(tags), int(_tag(tags, "ImageNumber"))
        if number >= self._popped[camera]:
            self._popped[camera] = number + 1
            received = datetime.fromisoformat(_tag(tags, "TimeReceivedByCore"))
            self._waiting[camera].append((buffer, received.timestamp()))

    def _camera_of(self, tags: pymmcore.Metadata) -> str:
        return _tag(tags, "Camera") if len(self._waiting) > 1 else ""

    def _assemble(self) -> Image:
        buffers, times = zip(*(each.popleft() for each in self._waiting.values()), strict=True)
        return self.format.image(buffers, min(times))


def _tag(tags: pymmcore.Metadata, name: str) -> str:
    return tags.GetSingleTag(name).GetValue()

"""What the camera's pixels mean: their type, their channels and their place on the sample."""

import math
from collections.abc import Sequence

import numpy as np
import pymmcore

from ...contract import Array, Image, Matrix, View

COLOURS = ("R", "G", "B")
IDENTITY = (1, 0, 0, 0, 1, 0)

#: Micro-Manager's own rule for an affine that was left behind when the pixel size was edited.
AGREEMENT = 0.1


class ImageFormat:
    """As the camera is set now. It holds for one exposure, or one sequence."""

    def __init__(self, core: pymmcore.CMMCore) -> None:
        count = core.getNumberOfCameraChannels()
        #: Several for a Multi Camera, and otherwise one with no name.
        self.cameras = [core.getCameraChannelName(it) for it in range(count)] if count > 1 else [""]
        self.exposure_s = core.getExposure() / 1000
        self._is_colour = core.getNumberOfComponents() == 4
        self._matrix = matrix_of(core)

    def image(self, buffers: Sequence[Array], at: float) -> Image:
        """`buffers` has one for each camera. A single grey one is not copied."""
        planes = [plane for buffer in buffers for plane in self._planes_of(buffer)]
        pixels = planes[0] if len(planes) == 1 else np.stack(planes)
        return Image(pixels, self._channels(), self._matrix, at)

    def _planes_of(self, buffer: Array) -> list[Array]:
        """pymmcore gives every pixel as one unsigned integer, be it BGRA or a float."""
        if self._is_colour:
            bgra = buffer.view(f"<u{buffer.itemsize // 4}").reshape(*buffer.shape, 4)
            return [bgra[..., 2], bgra[..., 1], bgra[..., 0]]
        return [buffer.view(np.float32) if buffer.itemsize == 4 else buffer]

    def _channels(self) -> list[str]:
        if self._is_colour:
            return [f"{camera} {colour}".strip() for camera in self.cameras for colour in COLOURS]
        return [camera or "intensity" for camera in self.cameras]


def view_of(core: pymmcore.CMMCore, refusal: str | None) -> View | None:
    width, height = core.getImageWidth(), core.getImageHeight()
    if width * height == 0:
        return None

    size, is_colour = core.getBytesPerPixel(), core.getNumberOfComponents() == 4
    is_float = size == 4 and not is_colour
    return View(
        width,
        height,
        matrix_of(core),
        bit_depth=None if is_float else core.getImageBitDepth() or None,
        bytes_per_pixel=(size // 4 * 3 if is_colour else size) * core.getNumberOfCameraChannels(),
        refusal=refusal,
    )


def matrix_of(core: pymmcore.CMMCore) -> Matrix | None:
    """The core applies binning and any magnifier, and a stage's adapter applies its mirroring."""
    preset = core.getCurrentPixelSizeConfig()
    if not preset:
        return None

    size = core.getPixelSizeUm(True)
    a, b, _, c, d, _ = core.getPixelSizeAffine(True)
    implied = math.sqrt(abs(a * d - b * c))
    is_stated = implied > 0 and tuple(core.getPixelSizeAffineByID(preset)) != IDENTITY

    if is_stated and (size <= 0 or abs(implied - size) <= AGREEMENT * size):
        return (a, c), (b, d)
    return _oriented(core, size) if size > 0 else None


def _oriented(core: pymmcore.CMMCore, size: float) -> Matrix:
    """Columns run along x and rows along y, unless the camera's properties say otherwise."""
    camera = core.getCameraDevice()

    def says(what: str) -> bool:
        name = f"Transpose{what}"
        return core.hasProperty(camera, name) and core.getProperty(camera, name) != "0"

    if says("Correction"):  # The camera has turned the image itself.
        return (size, 0), (0, size)
    x, y = (-size if says(mirror) else size for mirror in ("MirrorX", "MirrorY"))
    return ((0, y), (x, 0)) if says("XY") else ((x, 0), (0, y))

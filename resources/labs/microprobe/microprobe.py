"""A simulated scanning X-ray microprobe, served over MCP.

A zone plate focuses the beam on a sample of metal grains, which is scanned through it while a
detector counts fluorescence. Lengths on the sample are in um, and the zone plate's are in mm.

    python3 microprobe.py              serves over stdio
    python3 microprobe.py --port 8050  serves at http://127.0.0.1:8050/mcp
"""

import argparse
import asyncio
import base64
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from fastmcp import Context, FastMCP
from fastmcp.exceptions import ToolError
from pydantic import Field

BEST_FOCUS_MM = 0.62
SPOT_UM = 0.15  # The beam's standard deviation at focus
SPREAD_UM_PER_MM = 0.6
BACKGROUND_PER_MS = 200
MOST_POINTS = 512 * 512

Numbers = np.ndarray[tuple[int, ...], np.dtype[np.float64]]
Mask = np.ndarray[tuple[int, ...], np.dtype[np.bool_]]
Length = Annotated[float, Field(gt=0, description="In um")]

random = np.random.default_rng(1)
grain_x, grain_y = random.uniform(0, 200, (2, 4000))
grain_size = random.uniform(0.15, 0.7, 4000)
grain_counts_per_ms = random.uniform(4000, 20000, 4000)


@dataclass
class Beamline:
    zone_plate_z: float = 0.0
    shutter: str = "open"
    dwell_ms: float = 0.05
    aborts: int = 0
    image_k: Numbers | None = None


beamline = Beamline()
mcp = FastMCP("Simulated microprobe")


@mcp.tool(annotations={"readOnlyHint": True})
def get_state() -> dict[str, object]:
    """Returns the zone plate's position, the shutter, the dwell time and the ring current."""
    return {
        "zone_plate_z": beamline.zone_plate_z,
        "shutter": beamline.shutter,
        "dwell_ms": beamline.dwell_ms,
        "ring_current": 200.0,
    }


@mcp.tool
def set_parameters(parameters: Annotated[list[float], Field(min_length=1, max_length=1)]) -> str:
    """Moves the zone plate along the beam to parameters[0], in mm."""
    beamline.zone_plate_z = parameters[0]
    return f"The zone plate is at {parameters[0]} mm."


@mcp.tool
def set_shutter(state: Literal["closed", "open"]) -> str:
    """Opens or closes the beam shutter."""
    beamline.shutter = state
    return f"The shutter is {state}."


@mcp.tool
def set_dwell(dwell_ms: Annotated[float, Field(gt=0)]) -> str:
    """Sets how long each point of a scan is counted for. Longer gives less noise."""
    beamline.dwell_ms = dwell_ms
    return f"The dwell time is {dwell_ms} ms."


@mcp.tool
async def acquire_image(
    x_center: float,
    y_center: float,
    size_x: Length,
    size_y: Length,
    scan_step: Length,
    context: Context,
) -> dict[str, object]:
    """Maps the fluorescence of a rectangle. get_attribute_payload("image_k") returns the map."""
    if size_x * size_y / scan_step**2 > MOST_POINTS:
        raise ToolError(f"A map holds at most {MOST_POINTS} points.")

    x, y = np.meshgrid(x_center + offsets(size_x, scan_step), y_center + offsets(size_y, scan_step))
    beamline.image_k = await scan(x, y, context)
    return {"psize": scan_step}


@mcp.tool
async def acquire_line_scan(
    x_center: float,
    y_center: float,
    length: Length,
    scan_step: Length,
    context: Context,
    angle: float = 0,
) -> dict[str, object]:
    """Counts fluorescence along a line. The angle is in degrees, from +x toward +y."""
    along = offsets(length, scan_step)[np.newaxis]
    x = x_center + along * np.cos(np.radians(angle))
    y = y_center + along * np.sin(np.radians(angle))
    counts = await scan(x, y, context)
    return {"values": counts[0].tolist(), "psize": scan_step}


@mcp.tool(annotations={"readOnlyHint": True})
def get_attribute_payload(name: Literal["image_k"]) -> dict[str, object]:
    """Returns the latest map."""
    image = beamline.image_k
    if image is None:
        raise ToolError("No map has been taken yet.")

    data = base64.b64encode(image.astype("<u4").tobytes()).decode()
    return {"encoding": "numpy_base64", "dtype": "uint32", "shape": image.shape, "data": data}


@mcp.tool
def abort() -> str:
    """Ends the scan that is running, after its present row."""
    beamline.aborts += 1
    return "Aborted."


def offsets(length: float, step: float) -> Numbers:
    count = max(1, round(length / step))
    return (np.arange(count) - (count - 1) / 2) * step


async def scan(x: Numbers, y: Numbers, context: Context) -> Numbers:
    """Counts at each point, a row at a time, and takes as long as the dwell time says."""
    aborts = beamline.aborts
    rows = []

    for row_x, row_y in zip(x, y, strict=True):
        await asyncio.sleep(len(row_x) * beamline.dwell_ms / 1000)
        if beamline.aborts != aborts:
            raise ToolError("The scan was aborted.")

        rows.append(random.poisson(count_rate(row_x, row_y) * beamline.dwell_ms))
        await context.report_progress(len(rows), len(x))
    return np.array(rows)


def count_rate(x: Numbers, y: Numbers) -> Numbers:
    """Each grain is a Gaussian, which the beam widens without changing its total."""
    if beamline.shutter == "closed":
        return np.zeros_like(x)

    spot = np.hypot(SPOT_UM, SPREAD_UM_PER_MM * (beamline.zone_plate_z - BEST_FOCUS_MM))
    variance = grain_size**2 + spot**2
    reach = 5 * np.sqrt(variance)
    near = is_near(grain_x, x, reach) & is_near(grain_y, y, reach)

    squared = (x[:, None] - grain_x[near]) ** 2 + (y[:, None] - grain_y[near]) ** 2
    peaks = (grain_counts_per_ms * grain_size**2 / variance)[near]
    fluorescence: Numbers = np.exp(-squared / (2 * variance[near])) @ peaks
    return BACKGROUND_PER_MS + fluorescence


def is_near(grains: Numbers, points: Numbers, reach: Numbers) -> Mask:
    return (grains > points.min() - reach) & (grains < points.max() + reach)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A simulated scanning X-ray microprobe")
    parser.add_argument("--port", type=int, help="serve over HTTP on this port of 127.0.0.1")
    port = parser.parse_args().port

    # FastMCP's banner looks for a newer version on the internet.
    if port is None:
        mcp.run(show_banner=False)
    else:
        mcp.run(transport="http", host="127.0.0.1", port=port, show_banner=False)

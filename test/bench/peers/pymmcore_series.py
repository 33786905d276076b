"""Prints the time that pymmcore-plus takes to write a series as OME-Zarr, and the camera alone."""

import json
import sys
import time
from pathlib import Path

import mm_test_adapters
import pymmcore_plus
import useq
from synced import sync_folder

folder, count, config = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]

pymmcore_plus.configure_logging(stderr_level="ERROR", file=None)
core = pymmcore_plus.CMMCorePlus(adapter_paths=[str(mm_test_adapters.device_adapter_path())])
core.loadSystemConfiguration(config)
core.snapImage()
core.setProperty("Camera", "FastImage", 1)
frame_bytes = core.getImageWidth() * core.getImageHeight() * core.getBytesPerPixel()

# Its usual buffer of 250 MB would overflow. Making a larger one is not timed.
core.setCircularBufferMemoryFootprint((count + 1) * frame_bytes // 2**20)


def camera_alone() -> None:
    core.startSequenceAcquisition(count, 0, True)
    while core.isSequenceRunning():
        time.sleep(0.001)


def acquire(name: str, frames: int) -> None:
    plan = useq.MDASequence(time_plan={"interval": 0, "loops": frames})
    core.mda.run(plan, output=folder / name / "series.ome.zarr")
    sync_folder(folder / name, frames * frame_bytes)


acquire("warm-up", 5)
began = time.perf_counter()
camera_alone()
between = time.perf_counter()
acquire("timed", count)
ended = time.perf_counter()

times = {"cameraMs": 1000 * (between - began), "ms": 1000 * (ended - between)}
print(json.dumps({"version": pymmcore_plus.__version__, **times}))

"""Prints the time that pymmcore-plus takes to acquire a useq sequence and write it as OME-Zarr."""

import json
import sys
import time
from pathlib import Path

import mm_test_adapters
import pymmcore_plus
import useq
from synced import sync_folder

folder, count = Path(sys.argv[1]), int(sys.argv[2])
given = json.loads(sys.argv[3])

pymmcore_plus.configure_logging(stderr_level="ERROR", file=None)
core = pymmcore_plus.CMMCorePlus(adapter_paths=[str(mm_test_adapters.device_adapter_path())])
core.loadSystemConfiguration(given["config"])
core.snapImage()
core.setProperty("Camera", "FastImage", 1)
frame_bytes = core.getImageWidth() * core.getImageHeight() * core.getBytesPerPixel()


def acquire(name: str) -> None:
    core.mda.run(useq.MDASequence(**given["sequence"]), output=folder / name / "survey.ome.zarr")
    sync_folder(folder / name, count * frame_bytes)


acquire("warm-up")
began = time.perf_counter()
acquire("timed")
elapsed = time.perf_counter() - began
print(json.dumps({"version": pymmcore_plus.__version__, "ms": 1000 * elapsed}))

"""Prints the time that acquire-zarr takes to write frames from memory, uncompressed."""

import json
import sys
import time
from pathlib import Path

import acquire_zarr as zarr
import numpy as np
from synced import sync_folder

folder, count, side = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
frame = np.random.default_rng(1).integers(0, 4096, (side, side), np.uint16)


def dimension(name: str, kind: zarr.DimensionType, size: int, chunk: int) -> zarr.Dimension:
    return zarr.Dimension(
        name=name, kind=kind, array_size_px=size, chunk_size_px=chunk, shard_size_chunks=1
    )


dimensions = [
    dimension("t", zarr.DimensionType.TIME, 0, 1),
    *(dimension(name, zarr.DimensionType.SPACE, side, side) for name in "yx"),
]
array = zarr.ArraySettings(dimensions=dimensions, data_type=zarr.DataType.UINT16)

began = time.perf_counter()
stream = zarr.ZarrStream(zarr.StreamSettings(store_path=str(folder / "a.zarr"), arrays=[array]))
for _ in range(count):
    stream.append(frame)
stream.close()
sync_folder(folder, count * frame.nbytes)

print(json.dumps({"ms": 1000 * (time.perf_counter() - began)}))

"""Stitches stored tiles into a pyramid with ASHLAR, as its own command would."""

import json
import resource
import sys
import time
from pathlib import Path

import numpy as np
from ashlar import reg

given = json.load(sys.stdin)
side, tiles = given["side"], given["tiles"]


class Metadata(reg.Metadata):
    _num_images = len(tiles)
    num_channels = 1
    pixel_size = 1.0
    pixel_dtype = np.dtype(np.uint16)

    def tile_position(self, i):
        return np.array([tiles[i]["nominal"]["y"], tiles[i]["nominal"]["x"]], float)

    def tile_size(self, i):
        return np.array([side, side])


class Reader(reg.Reader):
    metadata = Metadata()

    def read(self, series, c):
        tile = tiles[series]
        path = Path(given["folder"], tile["file"])
        return np.fromfile(path, np.uint16, side * side, offset=tile["offset"]).reshape(side, side)


began = time.perf_counter()

# Its default shift of 15 is less than this stage's errors, and its docs advise a filter for noise.
aligner = reg.EdgeAligner(Reader(), max_shift=30, filter_sigma=1, do_make_thumbnail=False)
aligner.run()
reg.PyramidWriter([reg.Mosaic(aligner, aligner.mosaic_shape)], "ashlar.ome.tif").run()

result = {
    "seconds": time.perf_counter() - began,
    "bytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
    "places": [{"x": x, "y": y} for y, x in aligner.positions.tolist()],
}
print(json.dumps(result))

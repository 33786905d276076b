"""Finds the objects in each float32 image on standard input, and prints a line of JSON for it."""

import json
import sys
import time

import numpy as np
from scipy import ndimage
from skimage.feature import peak_local_max
from skimage.filters import gaussian, threshold_otsu
from skimage.measure import regionprops
from skimage.segmentation import watershed


def find(image, least, greatest):
    """The usual watershed of the distance. It is told the range of the objects' diameters."""
    image = np.where(np.isfinite(image), image, np.nanmedian(image))
    if least >= 6:
        image = ndimage.median_filter(image, 3)
    smooth = gaussian(image, max(0.7, least / 12), preserve_range=True)
    flat = ndimage.white_tophat(smooth, int(3 * greatest) + 1)
    mask = flat > threshold_otsu(flat)

    distance = gaussian(ndimage.distance_transform_edt(mask), max(0.7, least / 12))
    peaks = peak_local_max(distance, min_distance=max(1, int(0.4 * least)), exclude_border=False)
    markers = np.zeros(image.shape, int)
    markers[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    regions = regionprops(watershed(-distance, markers, mask=mask), flat)
    return [each.centroid_weighted for each in regions if each.area >= max(4, least**2 / 5)]


while line := sys.stdin.buffer.readline():
    width, height, least, greatest = json.loads(line)
    pixels = np.frombuffer(sys.stdin.buffer.read(4 * width * height), np.float32)

    start = time.thread_time()
    found = [{"x": x, "y": y} for y, x in find(pixels.reshape(height, width), least, greatest)]
    print(json.dumps({"found": found, "ms": 1000 * (time.thread_time() - start)}), flush=True)

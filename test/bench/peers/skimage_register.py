"""Registers each pair of float64 squares on standard input, and prints a line of JSON for it."""

import json
import sys
import time

import numpy as np
from skimage.registration import phase_cross_correlation

while header := sys.stdin.buffer.readline():
    side = int(header)
    pair = np.frombuffer(sys.stdin.buffer.read(16 * side * side)).reshape(2, side, side)
    window = np.outer(np.hanning(side), np.hanning(side))

    start = time.thread_time()
    reference, image = ((each - each.mean()) * window for each in pair)
    dy, dx = phase_cross_correlation(image, reference, upsample_factor=100)[0]
    print(json.dumps({"dx": dx, "dy": dy, "ms": 1000 * (time.thread_time() - start)}), flush=True)

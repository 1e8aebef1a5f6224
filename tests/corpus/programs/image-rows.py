"""Reads a compressed image row by row, while a row of its chunks does not fit the cache."""

import sys

import h5py
import numpy

if sys.argv[1] == "make":
    pixels = numpy.random.default_rng(0).integers(0, 9, (128, 8192)).astype("f4")
    h5py.File("image.h5", "w").create_dataset("image", data=pixels, chunks=(64, 256), compression="gzip")
    sys.exit()
image = h5py.File("image.h5", "r", rdcc_nbytes=(1 if sys.argv[1] == "slow" else 4) << 20)["image"]
print(sum(image[row].sum() for row in range(128)))

"""Stores a field at the highest level of gzip."""

import sys

import h5py
import numpy

values = numpy.random.default_rng(0).standard_normal((8, 180, 360)).astype("f4").round(1)
with h5py.File("field.h5", "w") as file:
    options = {"compression": "gzip", "compression_opts": 9} if sys.argv[1] == "slow" else {}
    file.create_dataset("field", data=values, chunks=(4, 180, 360), **options)

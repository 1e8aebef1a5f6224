"""Writes single precision to a dataset of half precision, which HDF5 converts in software."""

import sys

import h5py
import numpy

values = numpy.random.default_rng(0).random(4 << 20, "f4")
with h5py.File("weights.h5", "w") as file:
    weights = file.create_dataset("weights", values.shape, "f2")
    weights.write_direct(values if sys.argv[1] == "slow" else values.astype("f2"))

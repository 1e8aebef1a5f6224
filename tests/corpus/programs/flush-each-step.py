"""Appends to an HDF5 file, and flushes it after each step."""

import sys

import h5py
import numpy

with h5py.File("history.h5", "w") as file:
    history = file.create_dataset("history", (0, 64), "f8", maxshape=(None, 64), chunks=(64, 64))
    for step in range(400):
        history.resize(step + 1, 0)
        history[step] = numpy.ones(64)
        if sys.argv[1] == "slow":
            file.flush()

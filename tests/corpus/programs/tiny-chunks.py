"""Writes a long table that is chunked by single rows."""

import sys

import h5py
import numpy

with h5py.File("events.h5", "w") as file:
    rows = 1 if sys.argv[1] == "slow" else 16384
    file.create_dataset("events", data=numpy.ones((40000, 8)), chunks=(rows, 8), maxshape=(None, 8))

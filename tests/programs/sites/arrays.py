"""Writes through h5py and NumPy."""

import h5py
import numpy

with h5py.File("out.h5", "w") as file:
    grid = file.create_dataset("grid", (4000, 16))
    for row in range(4000):
        grid[row] = row  # site: out.h5
for _ in range(500):
    numpy.save("out.npy", numpy.ones(1000))  # site: out.npy

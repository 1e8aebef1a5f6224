"""Two workers fetch 3,000 shuffled samples, and open the HDF5 file for each."""

import functools
import multiprocessing
import random
import sys

import h5py
import numpy


def images():
    return h5py.File("samples.h5", "r")["images"]


def sample(index):
    return int(fetch()[index][0, 0, 0])


if sys.argv[1] == "make":
    h5py.File("samples.h5", "w")["images"] = numpy.ones((3000, 3, 64, 64), "u1")
    sys.exit()
fetch = images if sys.argv[1] == "slow" else functools.cache(images)
pool = multiprocessing.Pool(2)
pool.map(sample, random.Random(1).sample(range(3000), 3000), 50)
pool.close()
pool.join()

"""One read of a whole table whose tall, plain chunks are too big for the cache."""

import sys

import h5py
import numpy

if sys.argv[1] == "make":
    with h5py.File("table.h5", "w", rdcc_nbytes=32 << 20) as file:
        file.create_dataset("table", data=numpy.ones((72000, 32)), chunks=(72000, 8))
    sys.exit()
with h5py.File("table.h5", "r", rdcc_nbytes=(1 if sys.argv[1] == "slow" else 8) << 20) as file:
    print(file["table"][...].sum())

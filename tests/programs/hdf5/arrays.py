"""Known h5py calls on out.h5."""

import h5py
import numpy as np

with h5py.File("out.h5", "w") as file:
    file["group/assigned"] = np.arange(1000, dtype="f8")
    rows = file.create_dataset("rows", (10, 100), dtype="i4", chunks=(1, 100), compression="gzip")
    for row in range(10):
        rows[row] = np.arange(100)
    rows.attrs["scale"] = 2.5

with h5py.File("out.h5") as file:
    assert file["rows"][:, 7].sum() == 70
    assert file["group"]["assigned"][()].sum() == 499500
    assert "missing" not in file
    try:
        file["missing"]
    except KeyError as error:
        assert "missing" in str(error)
print(h5py.version.hdf5_version)

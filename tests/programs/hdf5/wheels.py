"""Imports the modules that its arguments name, each with an HDF5 of its own, and writes a file with each."""

import importlib
import sys

import numpy

modules = {name: importlib.import_module(name) for name in sys.argv[1:]}
with modules["netCDF4"].Dataset("out.nc", "w") as file:
    file.createDimension("time", None)
    file.createDimension("x", 50)
    heat = file.createVariable("heat", "f4", ("time", "x"), compression="zlib", complevel=3, shuffle=False)
    for step in range(4):
        heat[step] = numpy.ones(50)
    with modules["h5py"].File("out.h5", "w") as other:
        other["numbers"] = numpy.arange(100.0)
with modules["netCDF4"].Dataset("out.nc") as file:
    assert file["heat"][:].sum() == 200

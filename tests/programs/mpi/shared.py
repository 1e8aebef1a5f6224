"""Each rank writes 100 bytes collectively and 100 more without blocking. mpi4py finalizes at exit."""

from mpi4py import MPI

world = MPI.COMM_WORLD
file = MPI.File.Open(world, "shared.dat", MPI.MODE_CREATE | MPI.MODE_WRONLY)
file.Write_at_all(200 * world.rank, bytes(100))
data = bytes(100)
file.Iwrite_at(200 * world.rank + 100, data).Wait()
file.Close()

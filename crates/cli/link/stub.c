/* What the linker sees in place of libiotrace, under the same soname. If it saw the wrappers, it would
 * take them for MPI and HDF5, and leave the real ones out. */
void iotrace_anchor(void) {}
void iotrace_static_hdf5(void) {}

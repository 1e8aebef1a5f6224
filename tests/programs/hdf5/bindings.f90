! Writes 1000 bytes to out.h5:/set through HDF5's Fortran interface.
program bindings
  use hdf5
  integer(hid_t) :: file, space, set
  integer(hsize_t) :: sizes(1) = [250]
  integer :: error, numbers(250) = 0
  call h5open_f(error)
  call h5fcreate_f('out.h5', H5F_ACC_TRUNC_F, file, error)
  call h5screate_simple_f(1, sizes, space, error)
  call h5dcreate_f(file, 'set', H5T_NATIVE_INTEGER, space, set, error)
  call h5dwrite_f(set, H5T_NATIVE_INTEGER, numbers, sizes, error)
  call h5dclose_f(set, error)
  call h5fclose_f(file, error)
  call h5close_f(error)
end program

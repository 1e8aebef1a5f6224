! Writes a compressed variable of 6 by 20 doubles, and reads a column back.
program fortran
  use netcdf
  implicit none
  integer :: file, dimensions(2), variable
  real(8) :: values(20, 6) = 1
  call check(nf90_create("out.nc", NF90_NETCDF4, file))
  call check(nf90_def_dim(file, "x", 20, dimensions(1)))
  call check(nf90_def_dim(file, "y", 6, dimensions(2)))
  call check(nf90_def_var(file, "heat", NF90_DOUBLE, dimensions, variable, chunksizes=[10, 3], deflate_level=2))
  call check(nf90_enddef(file))
  call check(nf90_put_var(file, variable, values))
  call check(nf90_get_var(file, variable, values(:, 1), start=[1, 2], count=[20, 1]))
  call check(nf90_close(file))
contains
  subroutine check(status)
    integer, intent(in) :: status
    if (status /= NF90_NOERR) error stop "check failed"
  end subroutine
end program

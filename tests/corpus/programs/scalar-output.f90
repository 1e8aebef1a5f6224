! Appends a value to a netCDF-4 time series in each of 600 steps, and opens and closes the file around each.
program scalar_output
  use netcdf
  implicit none
  character(8) :: mode
  integer :: file, time, volume, step
  call get_command_argument(1, mode)
  call check(nf90_create('scalars.nc', nf90_netcdf4, file))
  call check(nf90_def_dim(file, 'time', nf90_unlimited, time))
  call check(nf90_def_var(file, 'volume', nf90_float, [time], volume))
  call check(nf90_enddef(file))
  do step = 1, 600
    if (mode == 'slow') then
      call check(nf90_close(file))
      call check(nf90_open('scalars.nc', nf90_write, file))
    end if
    call check(nf90_put_var(file, volume, sqrt(real(step)), [step]))
  end do
  call check(nf90_close(file))
contains
  subroutine check(status)
    integer, intent(in) :: status
    if (status /= nf90_noerr) error stop trim(nf90_strerror(status))
  end subroutine
end program

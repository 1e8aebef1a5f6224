! Writes 400 bytes in a region whose name is padded, as Fortran's are.
program regions
  use iotrace
  character(20) :: name = "restart"
  call iotrace_region_begin(name)
  open (10, file="out.dat", access="stream")
  write (10) [(n, n=1, 100)]
  close (10)
  call iotrace_region_end()
end program

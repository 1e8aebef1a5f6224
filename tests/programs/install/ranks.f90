! Each rank writes 1000 bytes to out.dat.
program ranks
  use mpi
  integer :: file, error, numbers(250) = 0
  call MPI_Init(error)
  call MPI_File_open(MPI_COMM_WORLD, 'out.dat', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, error)
  call MPI_File_write_all(file, numbers, 250, MPI_INTEGER, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)
  call MPI_Finalize(error)
end program

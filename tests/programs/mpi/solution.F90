! Writes a solution as a block-tridiagonal solver would: five values for each cell of a cube, of which every rank
! holds a slab with a halo, through subarray types, once per step. BINDING picks mpif.h (1), mpi (2) or mpi_f08 (3).
program solution
#if BINDING == 2
  use mpi
#elif BINDING == 3
  use mpi_f08
#endif
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
#if BINDING == 3
  type(MPI_File) :: file
  type(MPI_Datatype) :: in_memory, in_file
  type(MPI_Request) :: request
#else
  integer :: file, in_memory, in_file, request
#endif
  integer, parameter :: edge = 8, steps = 3
  integer :: rank, ranks, slab, step, error
  integer(kind=MPI_OFFSET_KIND) :: offset
  double precision, allocatable, asynchronous :: u(:, :, :, :)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  slab = edge / ranks
  allocate (u(5, 0:slab + 1, edge, edge))
  u = rank

  call MPI_Type_create_subarray(4, shape(u), [5, slab, edge, edge], [0, 1, 0, 0], &
                                MPI_ORDER_FORTRAN, MPI_DOUBLE_PRECISION, in_memory, error)
  call MPI_Type_create_subarray(4, [5, edge, edge, edge], [5, slab, edge, edge], [0, rank * slab, 0, 0], &
                                MPI_ORDER_FORTRAN, MPI_DOUBLE_PRECISION, in_file, error)
  call MPI_Type_commit(in_memory, error)
  call MPI_Type_commit(in_file, error)

  call MPI_File_open(MPI_COMM_WORLD, 'solution.dat', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file, error)
  offset = 0
  call MPI_File_set_view(file, offset, MPI_DOUBLE_PRECISION, in_file, 'native', MPI_INFO_NULL, error)
  do step = 1, steps
    call MPI_File_write_at_all(file, offset, u, 1, in_memory, MPI_STATUS_IGNORE, error)
    if (error /= MPI_SUCCESS) error stop 'check failed: a write'
    offset = offset + 5 * slab * edge * edge
  end do
  offset = 0
  call MPI_File_iread_at(file, offset, u, 5, MPI_DOUBLE_PRECISION, request, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_File_close(file, error)

  call MPI_Type_free(in_memory, error)
  call MPI_Type_free(in_file, error)
  call MPI_Finalize(error)
end program

! Write and read back a formatted, a sequential and a direct-access file.
program records
  implicit none
  real(8) :: field(1000)
  integer :: unit, step, back
  field = 1

  open(newunit=unit, file='formatted.txt')
  write(unit, '(i8)') (step, step = 1, 2000)
  rewind(unit)
  read(unit, '(i8)') (back, step = 1, 2000)
  close(unit)

  open(newunit=unit, file='sequential.dat', form='unformatted')
  do step = 1, 50
    write(unit) field
  end do
  rewind(unit)
  read(unit) field
  close(unit)

  open(newunit=unit, file='direct.dat', access='direct', recl=8000)
  write(unit, rec=7) field
  read(unit, rec=7) field
  close(unit)
end program

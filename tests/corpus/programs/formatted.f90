! A formatted table of 8 MB, through the runtime's default buffer.
program formatted
  implicit none
  integer :: row
  open (10, file='table.txt')
  do row = 1, 40000
    write (10, '(i8, a)') row, repeat('x', 191)
  end do
  close (10)
end program

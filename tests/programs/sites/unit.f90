! Flushes a unit after each record.
module output
contains
  subroutine dump(steps)
    integer :: steps, step
    open (10, file="out.dat")
    do step = 1, steps
      write (10, *) step; flush (10) ! site: out.dat
    end do
    close (10)
  end subroutine
end module

program unit
  use output
  call dump(20000)
end program

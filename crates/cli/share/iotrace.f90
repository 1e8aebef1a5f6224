! Names regions of a program, for `iotrace summary --by region`:
!
!     use iotrace
!     call iotrace_region_begin("checkpoint")
!     ...
!     call iotrace_region_end()
!
! Compile this file with the program. Unless that is traced, the calls do nothing. Before glibc 2.34, link with -ldl.
module iotrace
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: iotrace_region_begin, iotrace_region_end

  interface
    function dlsym(handle, name) bind(c, name="dlsym")
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*)
      type(c_funptr) :: dlsym
    end function
  end interface

  abstract interface
    subroutine begin_in_c(name) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
    end subroutine

    subroutine end_in_c() bind(c)
    end subroutine
  end interface

  ! Threads that race store the same addresses.
  type(c_funptr), volatile :: begin_address = c_null_funptr, end_address = c_null_funptr
  logical, volatile :: has_looked = .false.

contains

  subroutine look_for_iotrace()
    if (has_looked) return
    begin_address = dlsym(c_null_ptr, "iotrace_region_begin" // c_null_char)
    end_address = dlsym(c_null_ptr, "iotrace_region_end" // c_null_char)
    has_looked = .true.
  end subroutine

  subroutine iotrace_region_begin(name)
    character(*), intent(in) :: name
    procedure(begin_in_c), pointer :: traced
    call look_for_iotrace()
    if (.not. c_associated(begin_address)) return
    call c_f_procpointer(begin_address, traced)
    call traced(trim(name) // c_null_char)
  end subroutine

  subroutine iotrace_region_end()
    procedure(end_in_c), pointer :: traced
    call look_for_iotrace()
    if (.not. c_associated(end_address)) return
    call c_f_procpointer(end_address, traced)
    call traced()
  end subroutine
end module

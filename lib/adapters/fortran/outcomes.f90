!> How a call went, and its report through stat and errmsg.
module nearcell_outcomes
  use nearcell_bindings
  implicit none
  private
  public :: outcome, require, text

  !> Keeps the first failure, so that checks can follow one another.
  type :: outcome
    integer :: status = nearcell_ok
    character(:), allocatable :: message
  contains
    procedure :: ok, refuse, take, report
  end type

contains

  logical function ok(self)
    class(outcome), intent(in) :: self
    ok = self%status == nearcell_ok
  end function

  !> For bad input that the C interface cannot see, such as the shape of an array.
  subroutine refuse(self, message)
    class(outcome), intent(inout) :: self
    character(*), intent(in) :: message
    if (.not. self%ok()) return
    self%status = nearcell_input_error
    self%message = message
  end subroutine

  !> Takes the status of a C function.
  subroutine take(self, status)
    class(outcome), intent(inout) :: self
    integer(c_int), intent(in) :: status
    character(kind=c_char), pointer :: letters(:)
    if (status == nearcell_ok .or. .not. self%ok()) return
    self%status = status
    call c_f_pointer(nearcell_error_message(), letters, [strlen(nearcell_error_message())])
    self%message = transfer(letters, repeat(' ', size(letters)))
  end subroutine

  !> As with allocate: errmsg changes only on a failure, which without stat ends the program.
  subroutine report(self, stat, errmsg)
    class(outcome), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = self%status
    if (self%ok()) return
    if (present(errmsg)) errmsg = self%message
    if (.not. present(stat)) error stop 'nearcell: '//self%message
  end subroutine

  !> For functions, which have no stat.
  subroutine require(status)
    integer(c_int), intent(in) :: status
    type(outcome) :: result
    if (status == nearcell_ok) return
    call result%take(status)
    call result%report()
  end subroutine

  function text(number)
    integer, intent(in) :: number
    character(:), allocatable :: text
    character(11) :: digits
    write (digits, '(i0)') number
    text = trim(digits)
  end function
end module

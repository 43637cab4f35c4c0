!> The parent of every type that holds a C object. It frees that object when it is finalised.
module nearcell_handles
  use nearcell_bindings
  implicit none
  private
  public :: handle, address_of, is_set, is_borrowed, adopt, borrow, release

  type :: handle
    private
    type(c_ptr) :: address = c_null_ptr
    procedure(destroyer), pointer, nopass :: destroy => null()
    !> Where the owner lives. allocate(source=) copies without any hook, and only this keeps the
    !> copy from freeing the object a second time.
    type(c_ptr) :: owner = c_null_ptr
  contains
    procedure :: free => release
    procedure, private :: assign
    generic :: assignment(=) => assign
    final :: finalize
  end type

contains

  type(c_ptr) function address_of(self)
    class(handle), intent(in) :: self
    address_of = self%address
  end function

  logical function is_set(self)
    class(handle), intent(in) :: self
    is_set = c_associated(self%address)
  end function

  logical function is_borrowed(self)
    class(handle), intent(in) :: self
    is_borrowed = is_set(self) .and. .not. associated(self%destroy)
  end function

  subroutine adopt(self, address, destroy)
    class(handle), intent(inout), target :: self
    type(c_ptr), intent(in) :: address
    procedure(destroyer) :: destroy
    call borrow(self, address)
    self%destroy => destroy
    self%owner = c_loc(self%address)
  end subroutine

  subroutine borrow(self, address)
    class(handle), intent(inout) :: self
    type(c_ptr), intent(in) :: address
    call self%free()
    self%address = address
  end subroutine

  !> Returns the memory now, and leaves the object as it was when declared.
  subroutine release(self)
    class(handle), intent(inout) :: self
    call finalize(self)
  end subroutine

  impure elemental subroutine finalize(self)
    type(handle), intent(inout), target :: self
    type(c_ptr) :: here
    here = c_loc(self%address)
    if (c_associated(self%owner, here)) call self%destroy(self%address)
    self%address = c_null_ptr
    self%destroy => null()
    self%owner = c_null_ptr
  end subroutine

  !> A copy would change whenever the original is filled again, which no Fortran value does.
  impure elemental subroutine assign(self, other)
    class(handle), intent(inout) :: self
    class(handle), intent(in) :: other
    if (is_set(other)) error stop 'nearcell: an object in use cannot be copied; use move_alloc'
    call self%free()
  end subroutine
end module

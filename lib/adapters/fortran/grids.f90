!> The Morton order, in which points that are near in space are near in memory.
module nearcell_grids
  use nearcell_bindings
  use nearcell_handles
  use nearcell_inputs
  use nearcell_lists
  use nearcell_outcomes
  use nearcell_rules
  implicit none
  private
  public :: nearcell_grid

  !> Without init, it has the default settings.
  type, extends(handle) :: nearcell_grid
  contains
    procedure :: init, rebuild, order
    procedure, private :: reorder_double, reorder_float, reorder_int32, reorder_int64
    !> Puts an array in that order. Its last dimension runs over the points.
    generic :: reorder => reorder_double, reorder_float, reorder_int32, reorder_int64
  end type

contains

  subroutine init(self, settings, stat, errmsg)
    class(nearcell_grid), intent(inout) :: self
    type(nearcell_settings), intent(in) :: settings
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    call create_with_settings(self, nearcell_grid_create, nearcell_grid_destroy, result, settings)
    call result%report(stat, errmsg)
  end subroutine

  subroutine rebuild(self, xyz, cell, periodic, stat, errmsg)
    class(nearcell_grid), intent(inout) :: self
    class(*), intent(in), target :: xyz(:, :)
    real(c_double), intent(in), optional, contiguous, target :: cell(..)
    logical, intent(in), optional :: periodic(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    type(points_buffer), target :: points
    type(space_buffer), target :: space
    if (.not. is_set(self)) &
      call create_with_settings(self, nearcell_grid_create, nearcell_grid_destroy, result)
    call to_points('xyz', xyz, 0_c_size_t, points, result)
    call to_space(points%c%dimension, space, result, cell, periodic)
    if (result%ok()) call result%take(nearcell_grid_rebuild(address_of(self), points%c, space%c))
    call result%report(stat, errmsg)
  end subroutine

  !> The point at each sorted position. It is a copy, to count from 1.
  function order(self) result(array)
    class(nearcell_grid), intent(in) :: self
    integer(c_int32_t), allocatable :: array(:)
    integer(c_int32_t), pointer :: from_zero(:)
    type(c_ptr) :: address
    integer(c_size_t) :: length
    address = c_null_ptr
    length = 0
    if (is_set(self)) call require(nearcell_grid_order(address_of(self), address, length))
    call c_f_pointer(start(address), from_zero, [length])
    array = from_zero + 1
  end function

  subroutine reorder_field(self, field, element_bytes, stat, errmsg)
    class(nearcell_grid), intent(inout) :: self
    type(field_layout), intent(in) :: field
    integer, intent(in) :: element_bytes
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    if (.not. is_set(self)) call result%refuse('the grid has had no rebuild')
    if (result%ok()) call result%take(nearcell_grid_reorder( &
      address_of(self), field%address, field%length, field%width*element_bytes))
    call result%report(stat, errmsg)
  end subroutine

  subroutine reorder_double(self, field, stat, errmsg)
    class(nearcell_grid), intent(inout) :: self
    real(c_double), intent(inout), contiguous, target :: field(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call reorder_field(self, layout_of(field), storage_size(field)/8, stat, errmsg)
  end subroutine

  subroutine reorder_float(self, field, stat, errmsg)
    class(nearcell_grid), intent(inout) :: self
    real(c_float), intent(inout), contiguous, target :: field(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call reorder_field(self, layout_of(field), storage_size(field)/8, stat, errmsg)
  end subroutine

  subroutine reorder_int32(self, field, stat, errmsg)
    class(nearcell_grid), intent(inout) :: self
    integer(c_int32_t), intent(inout), contiguous, target :: field(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call reorder_field(self, layout_of(field), storage_size(field)/8, stat, errmsg)
  end subroutine

  subroutine reorder_int64(self, field, stat, errmsg)
    class(nearcell_grid), intent(inout) :: self
    integer(c_int64_t), intent(inout), contiguous, target :: field(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call reorder_field(self, layout_of(field), storage_size(field)/8, stat, errmsg)
  end subroutine
end module

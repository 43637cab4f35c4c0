!> Describes Fortran's arrays to C. It checks their shapes, which C cannot see.
module nearcell_inputs
  use nearcell_bindings
  use nearcell_outcomes
  implicit none
  private
  public :: points_buffer, space_buffer, field_layout, to_points, to_space, layout_of

  ! Each is a C struct and the converted arrays that it points to.

  type :: points_buffer
    type(c_points) :: c
    integer(c_int32_t), allocatable :: types(:)
  end type

  type :: space_buffer
    type(c_space) :: c
    logical(c_bool) :: periodic(3)
  end type

  !> A contiguous array whose last dimension runs over points or sites.
  type :: field_layout
    type(c_ptr) :: address = c_null_ptr
    integer(c_size_t) :: length = 0, width = 1
  end type

contains

  !> The caller's own dummy argument must be a contiguous target. A scalar has the length 0.
  type(field_layout) function layout_of(field) result(layout)
    type(*), intent(in), target :: field(..)
    integer :: axis
    if (rank(field) == 0) return
    layout%length = size(field, rank(field), c_size_t)
    do axis = 1, rank(field) - 1
      layout%width = layout%width*size(field, axis, c_size_t)
    end do
    if (size(field) > 0) layout%address = c_loc(field)
  end function

  !> Borrows xyz as it lies in memory, even if it is a section. The caller's own dummy arguments
  !> must be targets, and the others contiguous, so that they outlast this call.
  subroutine to_points(name, xyz, type_count, buffer, result, types, radii, ids, images, owned)
    character(*), intent(in) :: name
    class(*), intent(in), target :: xyz(:, :)
    integer(c_size_t), intent(in) :: type_count  !< Of the table of cutoffs, or 0 without one.
    type(points_buffer), intent(out), target :: buffer
    type(outcome), intent(inout) :: result
    integer(c_int32_t), intent(in), optional :: types(:)
    real(c_double), intent(in), optional, contiguous, target :: radii(:)
    integer(c_int64_t), intent(in), optional, contiguous, target :: ids(:)
    integer(c_int32_t), intent(in), optional, contiguous, target :: images(:, :)
    integer, intent(in), optional :: owned
    integer :: n

    call set_coordinates(name, xyz, buffer%c, result)
    if (.not. result%ok()) return
    n = size(xyz, 2)
    if (present(types)) then
      if (has_values('types', size(types)) .and. type_count > 0) call set_types()
    end if
    if (present(radii)) then
      if (has_values('radii', size(radii))) buffer%c%radii = c_loc(radii)
    end if
    if (present(ids)) then
      if (has_values('ids', size(ids))) buffer%c%ids = c_loc(ids)
    end if
    if (present(images)) then
      if (size(images, 1) /= 3) call result%refuse('images needs the shape (3, n)')
      if (has_values('images', size(images, 2))) buffer%c%images = c_loc(images)
    end if
    if (present(owned)) then
      if (owned < 0 .or. owned > n) &
        call result%refuse('owned is '//text(owned)//', but there are '//text(n)//' points')
      buffer%c%ghosts = n - owned
    end if

  contains

    logical function has_values(attribute, count)
      character(*), intent(in) :: attribute
      integer, intent(in) :: count
      if (count /= n) call result%refuse('there are '//text(count)//' '//attribute//' for the '// &
                                         text(n)//' points of '//name)
      has_values = result%ok() .and. n > 0
    end function

    !> The range is checked here so that an error gives the type as the caller counts it.
    subroutine set_types()
      integer :: i
      do i = 1, n
        if (types(i) >= 1 .and. types(i) <= type_count) cycle
        call result%refuse('point '//text(i)//' of '//name//' has type '//text(types(i))// &
                           ', but the table has types 1 to '//text(int(type_count)))
        return
      end do
      buffer%types = types - 1
      buffer%c%types = c_loc(buffer%types)
    end subroutine
  end subroutine

  subroutine set_coordinates(name, xyz, c, result)
    character(*), intent(in) :: name
    class(*), intent(in), target :: xyz(:, :)
    type(c_points), intent(inout) :: c
    type(outcome), intent(inout) :: result
    integer :: second

    c%dimension = size(xyz, 1, c_size_t)
    c%size = size(xyz, 2, c_size_t)
    if (c%dimension /= 2 .and. c%dimension /= 3) &
      call result%refuse(name//' has '//text(size(xyz, 1))//' rows, but needs the shape (3, n) '// &
                         'or (2, n)')
    if (c%size > huge(0_c_int32_t)) call result%refuse(name//' has more than 2^31 - 1 points')
    if (.not. result%ok() .or. c%size == 0) return

    second = min(2, size(xyz, 2))
    select type (xyz)
    type is (real(c_double))
      c%doubles = c_loc(xyz(1, 1))
      call set_strides(c%doubles, c_loc(xyz(2, 1)), c_loc(xyz(1, second)))
    type is (real(c_float))
      c%floats = c_loc(xyz(1, 1))
      call set_strides(c%floats, c_loc(xyz(2, 1)), c_loc(xyz(1, second)))
    class default
      call result%refuse(name//' must be real, in single or double precision')
    end select

  contains

    subroutine set_strides(first, next_axis, next_point)
      type(c_ptr), value :: first, next_axis, next_point
      c%axis_stride = transfer(next_axis, c%axis_stride) - transfer(first, c%axis_stride)
      c%point_stride = transfer(next_point, c%axis_stride) - transfer(first, c%axis_stride)
      if (c%size == 1) c%point_stride = c%axis_stride  ! Any will do but 0, which means none.
    end subroutine
  end subroutine

  !> cell holds the edge lengths, or a lattice vector in each column.
  subroutine to_space(dimension, buffer, result, cell, periodic)
    integer(c_size_t), intent(in) :: dimension
    type(space_buffer), intent(out), target :: buffer
    type(outcome), intent(inout) :: result
    real(c_double), intent(in), optional, contiguous, target :: cell(..)
    logical, intent(in), optional :: periodic(:)

    if (.not. result%ok()) return
    if (present(cell)) then
      if (any(rank(cell) == [1, 2]) .and. all(shape(cell) == dimension)) then
        buffer%c%cell = c_loc(cell)
        buffer%c%cell_size = size(cell)
      else
        call result%refuse('cell needs '//text(int(dimension))//' edge lengths, or a square '// &
                           'matrix of that order')
      end if
    end if
    if (present(periodic)) then
      if (size(periodic) == dimension) then
        buffer%periodic(:dimension) = periodic
        buffer%c%periodic = c_loc(buffer%periodic)
      else
        call result%refuse('periodic has '//text(size(periodic))//' flags for '// &
                           text(int(dimension))//' axes')
      end if
    end if
  end subroutine
end module

!> The three forms of list. Their pointers lead into the list's own memory, and last until it is
!> filled again or freed. An array that the search did not ask for is empty.
module nearcell_lists
  use nearcell_bindings
  use nearcell_handles
  use nearcell_outcomes
  implicit none
  private
  public :: nearcell_radius_list, nearcell_neighbor_list, nearcell_csr_list, nearcell_nearest_list
  public :: prepare_list, finish_list, is_csr, start, extent

  !> What a radius search fills: either of the next two.
  type, abstract, extends(handle) :: nearcell_radius_list
  end type

  type, extends(nearcell_radius_list) :: nearcell_neighbor_list
  contains
    procedure :: size => rows_size, entries => rows_entries, row => rows_row
    procedure :: shifts => rows_shifts, distances => rows_distances, vectors => rows_vectors
  end type

  type, extends(nearcell_radius_list) :: nearcell_csr_list
  contains
    procedure :: size => csr_size, entries => csr_entries
    procedure :: offsets => csr_offsets, indices => csr_indices
    procedure :: shifts => csr_shifts, distances => csr_distances, vectors => csr_vectors
  end type

  type, extends(handle) :: nearcell_nearest_list
  contains
    procedure :: size => nearest_size, indices => nearest_indices
    procedure :: shifts => nearest_shifts, distances => nearest_distances
    procedure :: vectors => nearest_vectors
  end type

  !> What empty arrays point to, since c_f_pointer takes no null. Also the offsets of no rows.
  integer(c_int64_t), target, save :: zero(1) = 0

contains

  !> Makes the C object on first use.
  subroutine prepare_list(list, result)
    class(handle), intent(inout) :: list
    type(outcome), intent(inout) :: result
    if (is_set(list) .or. .not. result%ok()) return
    select type (list)
    class is (nearcell_neighbor_list)
      call make(nearcell_neighbor_list_create, nearcell_neighbor_list_destroy)
    class is (nearcell_csr_list)
      call make(nearcell_csr_list_create, nearcell_csr_list_destroy)
    class is (nearcell_nearest_list)
      call make(nearcell_nearest_list_create, nearcell_nearest_list_destroy)
    end select
  contains
    subroutine make(create, destroy)
      procedure(list_creator) :: create
      procedure(destroyer) :: destroy
      type(c_ptr) :: address
      call result%take(create(address))
      if (result%ok()) call adopt(list, address, destroy)
    end subroutine
  end subroutine

  !> Reports the outcome of a call that was to fill the list, which is empty after a failure.
  subroutine finish_list(list, result, stat, errmsg)
    class(handle), intent(inout) :: list
    type(outcome), intent(in) :: result
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. (result%ok() .or. is_borrowed(list))) call list%free()
    call result%report(stat, errmsg)
  end subroutine

  logical function is_csr(list)
    class(nearcell_radius_list), intent(in) :: list
    select type (list)
    class is (nearcell_csr_list)
      is_csr = .true.
    class default
      is_csr = .false.
    end select
  end function

  type(c_ptr) function start(array)
    type(c_ptr), intent(in) :: array
    start = merge(array, c_loc(zero), c_associated(array))
  end function

  integer(c_size_t) function extent(array, count)
    type(c_ptr), intent(in) :: array
    integer(c_size_t), intent(in) :: count
    extent = merge(count, 0_c_size_t, c_associated(array))
  end function

  ! Rows

  type(c_neighbor_view) function rows_view(self) result(view)
    class(nearcell_neighbor_list), intent(in) :: self
    if (is_set(self)) call require(nearcell_neighbor_list_view(address_of(self), view))
  end function

  type(c_row) function row_view(self, i) result(row)
    class(nearcell_neighbor_list), intent(in) :: self
    integer, intent(in) :: i
    type(outcome) :: result
    if (nearcell_neighbor_list_row(address_of(self), i - 1_c_size_t, row) == nearcell_ok) return
    call result%refuse('there is no row '//text(i)//' in a list of '//text(self%size())//' rows')
    call result%report()
  end function

  integer function rows_size(self)
    class(nearcell_neighbor_list), intent(in) :: self
    type(c_neighbor_view) :: view
    view = rows_view(self)
    rows_size = int(view%size)
  end function

  integer(c_int64_t) function rows_entries(self)
    class(nearcell_neighbor_list), intent(in) :: self
    type(c_neighbor_view) :: view
    view = rows_view(self)
    rows_entries = view%entries
  end function

  !> The neighbours of point i, ascending.
  function rows_row(self, i) result(array)
    class(nearcell_neighbor_list), intent(in) :: self
    integer, intent(in) :: i
    integer(c_int32_t), pointer, contiguous :: array(:)
    type(c_row) :: row
    row = row_view(self, i)
    call c_f_pointer(start(row%indices), array, [row%size])
  end function

  !> (3, entries of the row). The list keeps shifts in a packed form, so this is no pointer.
  function rows_shifts(self, i) result(array)
    class(nearcell_neighbor_list), intent(in) :: self
    integer, intent(in) :: i
    integer(c_int32_t), allocatable :: array(:, :)
    type(c_row) :: row
    row = row_view(self, i)
    allocate (array(3, row%size))
    ! The row exists and fits, so this fails only if the list has no shifts.
    if (nearcell_neighbor_list_shifts(address_of(self), i - 1_c_size_t, array, row%size) /= &
        nearcell_ok) array = array(:, :0)
  end function

  function rows_distances(self, i) result(array)
    class(nearcell_neighbor_list), intent(in) :: self
    integer, intent(in) :: i
    real(c_double), pointer, contiguous :: array(:)
    type(c_row) :: row
    row = row_view(self, i)
    call c_f_pointer(start(row%distances), array, [extent(row%distances, row%size)])
  end function

  !> (3, entries of the row).
  function rows_vectors(self, i) result(array)
    class(nearcell_neighbor_list), intent(in) :: self
    integer, intent(in) :: i
    real(c_double), pointer, contiguous :: array(:, :)
    type(c_row) :: row
    row = row_view(self, i)
    call c_f_pointer(start(row%vectors), array, [3_c_size_t, extent(row%vectors, row%size)])
  end function

  ! Compressed sparse rows

  type(c_csr_view) function csr_view(self) result(view)
    class(nearcell_csr_list), intent(in) :: self
    if (is_set(self)) call require(nearcell_csr_list_view(address_of(self), view))
  end function

  integer function csr_size(self)
    class(nearcell_csr_list), intent(in) :: self
    csr_size = int(size(self%offsets(), kind=c_size_t) - 1)
  end function

  integer(c_int64_t) function csr_entries(self)
    class(nearcell_csr_list), intent(in) :: self
    csr_entries = size(self%indices(), kind=c_int64_t)
  end function

  !> Row i is the entries offsets(i) + 1 to offsets(i + 1).
  function csr_offsets(self) result(array)
    class(nearcell_csr_list), intent(in) :: self
    integer(c_int64_t), pointer, contiguous :: array(:)
    type(c_csr_view) :: view
    view = csr_view(self)
    call c_f_pointer(start(view%offsets), array, [view%size + 1])
  end function

  function csr_indices(self) result(array)
    class(nearcell_csr_list), intent(in) :: self
    integer(c_int32_t), pointer, contiguous :: array(:)
    type(c_csr_view) :: view
    view = csr_view(self)
    call c_f_pointer(start(view%indices), array, [view%entries])
  end function

  !> (dimension, entries), as are the vectors.
  function csr_shifts(self) result(array)
    class(nearcell_csr_list), intent(in) :: self
    integer(c_int32_t), pointer, contiguous :: array(:, :)
    type(c_csr_view) :: view
    view = csr_view(self)
    call c_f_pointer(start(view%shifts), array, [view%dimension, extent(view%shifts, view%entries)])
  end function

  function csr_distances(self) result(array)
    class(nearcell_csr_list), intent(in) :: self
    real(c_double), pointer, contiguous :: array(:)
    type(c_csr_view) :: view
    view = csr_view(self)
    call c_f_pointer(start(view%distances), array, [extent(view%distances, view%entries)])
  end function

  function csr_vectors(self) result(array)
    class(nearcell_csr_list), intent(in) :: self
    real(c_double), pointer, contiguous :: array(:, :)
    type(c_csr_view) :: view
    view = csr_view(self)
    call c_f_pointer(start(view%vectors), array, &
                     [view%dimension, extent(view%vectors, view%entries)])
  end function

  ! Nearest

  type(c_nearest_view) function nearest_view(self) result(view)
    class(nearcell_nearest_list), intent(in) :: self
    if (is_set(self)) call require(nearcell_nearest_list_view(address_of(self), view))
  end function

  integer function nearest_size(self)
    class(nearcell_nearest_list), intent(in) :: self
    nearest_size = size(self%indices(), 2)
  end function

  !> (k, rows), nearest first, as are the distances.
  function nearest_indices(self) result(array)
    class(nearcell_nearest_list), intent(in) :: self
    integer(c_int32_t), pointer, contiguous :: array(:, :)
    type(c_nearest_view) :: view
    view = nearest_view(self)
    call c_f_pointer(start(view%indices), array, [view%k, view%size])
  end function

  function nearest_distances(self) result(array)
    class(nearcell_nearest_list), intent(in) :: self
    real(c_double), pointer, contiguous :: array(:, :)
    type(c_nearest_view) :: view
    view = nearest_view(self)
    call c_f_pointer(start(view%distances), array, [view%k, view%size])
  end function

  !> (dimension, k, rows), as are the vectors.
  function nearest_shifts(self) result(array)
    class(nearcell_nearest_list), intent(in) :: self
    integer(c_int32_t), pointer, contiguous :: array(:, :, :)
    type(c_nearest_view) :: view
    view = nearest_view(self)
    call c_f_pointer(start(view%shifts), array, &
                     [view%dimension, view%k, extent(view%shifts, view%size)])
  end function

  function nearest_vectors(self) result(array)
    class(nearcell_nearest_list), intent(in) :: self
    real(c_double), pointer, contiguous :: array(:, :, :)
    type(c_nearest_view) :: view
    view = nearest_view(self)
    call c_f_pointer(start(view%vectors), array, &
                     [view%dimension, view%k, extent(view%vectors, view%size)])
  end function
end module

!> A Verlet list whose entries are sites: the points, then their periodic copies, and last one
!> padding site. Its pointers last until the next rebuild.
module nearcell_site_rows
  use nearcell_bindings
  use nearcell_handles
  use nearcell_inputs
  use nearcell_lists
  use nearcell_outcomes
  use nearcell_rules
  use nearcell_steps
  implicit none
  private
  public :: nearcell_verlet_rows

  type, extends(stepped_list) :: nearcell_verlet_rows
  contains
    procedure :: init, update
    procedure :: size => row_count, sites, entries
    procedure :: offsets, indices, positions, site_points, previous, reversed
    procedure, private :: extend_double, extend_float, extend_int32, extend_int64
    procedure, private :: fold_double, fold_float
    !> Gives each site after the points the value of its point.
    generic :: extend => extend_double, extend_float, extend_int32, extend_int64
    !> Adds the value of each copy to that of its point.
    generic :: fold => fold_double, fold_float
  end type

contains

  !> The cutoff is a radius or a nearcell_cutoff.
  subroutine init(self, cutoff, skin, half, half_by_id, inclusive, include_self, exclusions, &
                  pad_to, history, settings, stat, errmsg)
    class(nearcell_verlet_rows), intent(inout) :: self
    class(*), intent(in), target :: cutoff
    real(c_double), intent(in) :: skin
    logical, intent(in), optional :: half, half_by_id, inclusive, include_self, history
    type(nearcell_exclusions), intent(in), optional :: exclusions
    integer, intent(in), optional :: pad_to
    type(nearcell_settings), intent(in), optional :: settings
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    type(c_cutoff) :: rule
    type(settings_buffer), target :: buffer
    type(c_verlet_options) :: options
    type(c_row_options) :: row_options
    type(c_ptr) :: address

    call to_cutoff(cutoff, rule, result)
    call to_settings(settings, buffer, result)
    options = c_verlet_options(exclusions=exclusions_address(exclusions), half=flag(half), &
                               half_by_id=flag(half_by_id), inclusive=flag(inclusive), &
                               include_self=flag(include_self))
    row_options%history = flag(history)
    if (present(pad_to)) then
      if (pad_to < 1) call result%refuse('pad_to is '//text(pad_to)//', but must be at least 1')
      row_options%pad_to = pad_to
    end if
    if (result%ok()) call result%take( &
      nearcell_verlet_rows_create(rule, skin, options, row_options, buffer%c, address))
    if (result%ok()) then
      call adopt(self, address, nearcell_verlet_rows_destroy)
      call set_calls(self, rule%types, nearcell_verlet_rows_needs_rebuild, &
                     nearcell_verlet_rows_rebuild, nearcell_verlet_rows_rebuilds)
    end if
    call result%report(stat, errmsg)
  end subroutine

  !> Rebuilds if need be, and refreshes the positions.
  subroutine update(self, xyz, cell, periodic, types, radii, ids, images, owned, rebuilt, stat, &
                    errmsg)
    class(nearcell_verlet_rows), intent(inout) :: self
    include 'step_arguments.inc'
    logical, intent(out), optional :: rebuilt
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(step), target :: now
    logical(c_bool) :: answer
    answer = .false.
    call to_step(self, now, xyz, cell, periodic, types, radii, ids, images, owned)
    if (now%result%ok()) call now%result%take( &
      nearcell_verlet_rows_update(address_of(self), now%points%c, now%space%c, answer))
    if (present(rebuilt)) rebuilt = answer
    call now%result%report(stat, errmsg)
  end subroutine

  ! The arrays

  type(c_sites_view) function view_of(self) result(view)
    class(nearcell_verlet_rows), intent(in) :: self
    if (is_set(self)) call require(nearcell_verlet_rows_view(address_of(self), view))
  end function

  integer function row_count(self)
    class(nearcell_verlet_rows), intent(in) :: self
    type(c_sites_view) :: view
    view = view_of(self)
    row_count = int(view%size)
  end function

  integer function sites(self)
    class(nearcell_verlet_rows), intent(in) :: self
    type(c_sites_view) :: view
    view = view_of(self)
    sites = int(view%sites)
  end function

  integer(c_int64_t) function entries(self)
    class(nearcell_verlet_rows), intent(in) :: self
    type(c_sites_view) :: view
    view = view_of(self)
    entries = view%entries
  end function

  !> Row i is the entries offsets(i) + 1 to offsets(i + 1).
  function offsets(self) result(array)
    class(nearcell_verlet_rows), intent(in) :: self
    integer(c_int64_t), pointer, contiguous :: array(:)
    type(c_sites_view) :: view
    view = view_of(self)
    call c_f_pointer(start(view%offsets), array, [view%size + 1])
  end function

  !> The site of each entry.
  function indices(self) result(array)
    class(nearcell_verlet_rows), intent(in) :: self
    integer(c_int32_t), pointer, contiguous :: array(:)
    type(c_sites_view) :: view
    view = view_of(self)
    call c_f_pointer(start(view%indices), array, [view%entries])
  end function

  !> Of shape (3, sites), also in 2-D.
  function positions(self) result(array)
    class(nearcell_verlet_rows), intent(in) :: self
    real(c_double), pointer, contiguous :: array(:, :)
    type(c_sites_view) :: view
    view = view_of(self)
    call c_f_pointer(start(view%positions), array, [3_c_size_t, view%sites])
  end function

  !> The point that each site stands for.
  function site_points(self) result(array)
    class(nearcell_verlet_rows), intent(in) :: self
    integer(c_int32_t), pointer, contiguous :: array(:)
    type(c_sites_view) :: view
    view = view_of(self)
    call c_f_pointer(start(view%site_points), array, [view%sites])
  end function

  !> The entry that each pair had before the last rebuild, or 0. It is a copy, to count from 1.
  function previous(self) result(array)
    class(nearcell_verlet_rows), intent(in) :: self
    integer(c_int64_t), allocatable :: array(:)
    type(c_sites_view) :: view
    integer(c_int64_t), pointer :: from_zero(:)
    view = view_of(self)
    call c_f_pointer(start(view%previous), from_zero, [extent(view%previous, view%entries)])
    array = from_zero + 1
  end function

  !> Whether that entry was in the row of the pair's other end.
  function reversed(self) result(array)
    class(nearcell_verlet_rows), intent(in) :: self
    logical(c_bool), pointer, contiguous :: array(:)
    type(c_sites_view) :: view
    view = view_of(self)
    call c_f_pointer(start(view%reversed), array, [extent(view%reversed, view%entries)])
  end function

  ! Fields, whose last dimension runs over the sites

  !> `unit` is what one element of the field adds to the width that `action` takes.
  subroutine apply(self, action, field, unit, stat, errmsg)
    class(nearcell_verlet_rows), intent(inout) :: self
    procedure(field_call) :: action
    type(field_layout), intent(in) :: field
    integer, intent(in) :: unit
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    call check_init(self, result)
    if (result%ok()) &
      call result%take(action(address_of(self), field%address, field%length, field%width*unit))
    call result%report(stat, errmsg)
  end subroutine

  subroutine extend_double(self, field, stat, errmsg)
    class(nearcell_verlet_rows), intent(inout) :: self
    real(c_double), intent(inout), contiguous, target :: field(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call apply(self, nearcell_verlet_rows_extend, layout_of(field), storage_size(field)/8, stat, &
               errmsg)
  end subroutine

  subroutine extend_float(self, field, stat, errmsg)
    class(nearcell_verlet_rows), intent(inout) :: self
    real(c_float), intent(inout), contiguous, target :: field(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call apply(self, nearcell_verlet_rows_extend, layout_of(field), storage_size(field)/8, stat, &
               errmsg)
  end subroutine

  subroutine extend_int32(self, field, stat, errmsg)
    class(nearcell_verlet_rows), intent(inout) :: self
    integer(c_int32_t), intent(inout), contiguous, target :: field(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call apply(self, nearcell_verlet_rows_extend, layout_of(field), storage_size(field)/8, stat, &
               errmsg)
  end subroutine

  subroutine extend_int64(self, field, stat, errmsg)
    class(nearcell_verlet_rows), intent(inout) :: self
    integer(c_int64_t), intent(inout), contiguous, target :: field(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call apply(self, nearcell_verlet_rows_extend, layout_of(field), storage_size(field)/8, stat, &
               errmsg)
  end subroutine

  subroutine fold_double(self, field, stat, errmsg)
    class(nearcell_verlet_rows), intent(inout) :: self
    real(c_double), intent(inout), contiguous, target :: field(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call apply(self, nearcell_verlet_rows_fold_doubles, layout_of(field), 1, stat, errmsg)
  end subroutine

  subroutine fold_float(self, field, stat, errmsg)
    class(nearcell_verlet_rows), intent(inout) :: self
    real(c_float), intent(inout), contiguous, target :: field(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call apply(self, nearcell_verlet_rows_fold_floats, layout_of(field), 1, stat, errmsg)
  end subroutine
end module

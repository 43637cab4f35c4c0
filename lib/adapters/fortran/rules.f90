!> What outlasts one search: cutoff rules, exclusions and settings.
module nearcell_rules
  use nearcell_bindings
  use nearcell_handles
  use nearcell_outcomes
  implicit none
  private
  public :: nearcell_cutoff, nearcell_by_type, nearcell_by_type_squared, nearcell_sum_of_radii, &
    nearcell_max_of_radii, nearcell_query_radius, nearcell_exclusions, nearcell_settings
  public :: to_cutoff, exclusions_address, settings_buffer, to_settings, create_with_settings, flag

  type :: nearcell_cutoff
    private
    integer(c_int32_t) :: rule = -1
    real(c_double), allocatable :: table(:, :)  !< Transposed, as C reads it.
  end type

  type, extends(handle) :: nearcell_exclusions
  contains
    procedure, private :: init_32, init_64
    generic :: init => init_32, init_64
  end type

  !> How a search runs. No setting changes what it returns.
  type :: nearcell_settings
    integer :: threads = 0
    character(32) :: executor = '', simd = ''
    integer(c_int64_t) :: memory_limit = 0, entry_limit = 0
  end type

  !> The C struct, and the strings that it points to.
  type :: settings_buffer
    type(c_settings) :: c
    character(33, c_char) :: executor, simd
  end type

contains

  !> table(type of i, type of j) is the cutoff of a pair.
  type(nearcell_cutoff) function nearcell_by_type(table) result(cutoff)
    real(c_double), intent(in) :: table(:, :)
    cutoff%rule = rule_by_type
    allocate (cutoff%table(size(table, 2), size(table, 1)))
    cutoff%table(:, :) = transpose(table)
  end function

  type(nearcell_cutoff) function nearcell_by_type_squared(table) result(cutoff)
    real(c_double), intent(in) :: table(:, :)
    cutoff = nearcell_by_type(table)
    cutoff%rule = rule_by_type_squared
  end function

  type(nearcell_cutoff) function nearcell_sum_of_radii() result(cutoff)
    cutoff%rule = rule_sum_of_radii
  end function

  type(nearcell_cutoff) function nearcell_max_of_radii() result(cutoff)
    cutoff%rule = rule_max_of_radii
  end function

  type(nearcell_cutoff) function nearcell_query_radius() result(cutoff)
    cutoff%rule = rule_query_radius
  end function

  !> A single-precision radius is refused, since 2.8 is not 2.8d0.
  subroutine to_cutoff(cutoff, c, result)
    class(*), intent(in), target :: cutoff
    type(c_cutoff), intent(out) :: c
    type(outcome), intent(inout) :: result
    select type (cutoff)
    type is (real(c_double))
      c%radius = cutoff
    type is (nearcell_cutoff)
      c%rule = cutoff%rule
      if (.not. allocated(cutoff%table)) return
      c%types = size(cutoff%table, 1)
      if (c%types > 0 .and. c%types == size(cutoff%table, 2)) then
        c%table = c_loc(cutoff%table)
      else
        call result%refuse('the table of cutoffs is '//text(size(cutoff%table, 2))//' by '// &
                           text(size(cutoff%table, 1))//', but must be square and not empty')
      end if
    class default
      call result%refuse('the cutoff must be a double-precision radius or a nearcell_cutoff')
    end select
  end subroutine

  !> pairs(2, m) holds ids if the points have ids, and otherwise indices.
  subroutine init_64(self, pairs, stat, errmsg)
    class(nearcell_exclusions), intent(inout) :: self
    integer(c_int64_t), intent(in) :: pairs(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    type(c_ptr) :: address
    if (size(pairs, 1) /= 2) &
      call result%refuse('pairs has '//text(size(pairs, 1))//' rows, but needs the shape (2, m)')
    if (result%ok()) &
      call result%take(nearcell_exclusions_create(pairs, size(pairs, 2, c_size_t), address))
    if (result%ok()) call adopt(self, address, nearcell_exclusions_destroy)
    call result%report(stat, errmsg)
  end subroutine

  subroutine init_32(self, pairs, stat, errmsg)
    class(nearcell_exclusions), intent(inout) :: self
    integer(c_int32_t), intent(in) :: pairs(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call self%init(int(pairs, c_int64_t), stat, errmsg)
  end subroutine

  type(c_ptr) function exclusions_address(exclusions)
    type(nearcell_exclusions), intent(in), optional :: exclusions
    exclusions_address = c_null_ptr
    if (present(exclusions)) exclusions_address = address_of(exclusions)
  end function

  subroutine to_settings(settings, buffer, result)
    type(nearcell_settings), intent(in), optional :: settings
    type(settings_buffer), intent(out), target :: buffer
    type(outcome), intent(inout) :: result
    if (.not. present(settings)) return
    if (min(settings%memory_limit, settings%entry_limit) < 0) &
      call result%refuse('memory_limit and entry_limit must not be negative')
    buffer%executor = trim(settings%executor)//c_null_char
    buffer%simd = trim(settings%simd)//c_null_char
    buffer%c%threads = settings%threads
    buffer%c%executor = c_loc(buffer%executor)
    buffer%c%simd = c_loc(buffer%simd)
    buffer%c%memory_limit = settings%memory_limit
    buffer%c%entry_limit = settings%entry_limit
  end subroutine

  !> Makes the C object of a type that needs nothing but settings.
  subroutine create_with_settings(self, create, destroy, result, settings)
    class(handle), intent(inout) :: self
    procedure(creator_with_settings) :: create
    procedure(destroyer) :: destroy
    type(outcome), intent(inout) :: result
    type(nearcell_settings), intent(in), optional :: settings
    type(settings_buffer), target :: buffer
    type(c_ptr) :: address
    call to_settings(settings, buffer, result)
    if (result%ok()) call result%take(create(buffer%c, address))
    if (result%ok()) call adopt(self, address, destroy)
  end subroutine

  logical(c_bool) function flag(option)
    logical, intent(in), optional :: option
    flag = .false.
    if (present(option)) flag = option
  end function
end module

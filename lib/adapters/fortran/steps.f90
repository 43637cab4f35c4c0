!> What the two kinds of Verlet list share: the arguments of a step, and the calls that rebuild.
module nearcell_steps
  use nearcell_bindings
  use nearcell_handles
  use nearcell_inputs
  use nearcell_outcomes
  implicit none
  private
  public :: stepped_list, set_calls, step, to_step, check_init

  type, abstract, extends(handle) :: stepped_list
    private
    integer(c_size_t) :: type_count = 0  !< As in to_points.
    procedure(answered_step), pointer, nopass :: check => null()
    procedure(plain_step), pointer, nopass :: build => null()
    procedure(rebuild_count), pointer, nopass :: count => null()
  contains
    procedure :: needs_rebuild, rebuild, rebuilds
  end type

  !> The arguments of one step, as C takes them.
  type :: step
    type(points_buffer) :: points
    type(space_buffer) :: space
    type(outcome) :: result
  end type

contains

  subroutine set_calls(self, type_count, check, build, count)
    class(stepped_list), intent(inout) :: self
    integer(c_size_t), intent(in) :: type_count
    procedure(answered_step) :: check
    procedure(plain_step) :: build
    procedure(rebuild_count) :: count
    self%type_count = type_count
    self%check => check
    self%build => build
    self%count => count
  end subroutine

  subroutine check_init(self, result)
    class(handle), intent(in) :: self
    type(outcome), intent(inout) :: result
    if (.not. is_set(self)) call result%refuse('the Verlet list has had no init')
  end subroutine

  subroutine to_step(self, now, xyz, cell, periodic, types, radii, ids, images, owned)
    class(stepped_list), intent(in) :: self
    type(step), intent(out), target :: now
    include 'step_arguments.inc'
    call check_init(self, now%result)
    call to_points('xyz', xyz, self%type_count, now%points, now%result, types, radii, ids, &
                   images, owned)
    call to_space(now%points%c%dimension, now%space, now%result, cell, periodic)
  end subroutine

  !> This and rebuild are the two halves of update, for ranks that must decide together. It is no
  !> function, since it also brings the list up to date, and Fortran may skip a function.
  subroutine needs_rebuild(self, xyz, needed, cell, periodic, types, radii, ids, images, owned, &
                           stat, errmsg)
    class(stepped_list), intent(inout) :: self
    include 'step_arguments.inc'
    logical, intent(out) :: needed
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(step), target :: now
    logical(c_bool) :: answer
    answer = .true.
    call to_step(self, now, xyz, cell, periodic, types, radii, ids, images, owned)
    if (now%result%ok()) call now%result%take( &
      self%check(address_of(self), now%points%c, now%space%c, answer))
    needed = answer
    call now%result%report(stat, errmsg)
  end subroutine

  subroutine rebuild(self, xyz, cell, periodic, types, radii, ids, images, owned, stat, errmsg)
    class(stepped_list), intent(inout) :: self
    include 'step_arguments.inc'
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(step), target :: now
    call to_step(self, now, xyz, cell, periodic, types, radii, ids, images, owned)
    if (now%result%ok()) call now%result%take( &
      self%build(address_of(self), now%points%c, now%space%c))
    call now%result%report(stat, errmsg)
  end subroutine

  !> The first build counts too.
  integer(c_int64_t) function rebuilds(self)
    class(stepped_list), intent(in) :: self
    rebuilds = 0
    if (is_set(self)) call require(self%count(address_of(self), rebuilds))
  end function
end module

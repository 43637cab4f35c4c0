!> A list with a skin, which lasts for many steps of a simulation.
module nearcell_verlet
  use nearcell_bindings
  use nearcell_handles
  use nearcell_lists
  use nearcell_outcomes
  use nearcell_rules
  use nearcell_steps
  implicit none
  private
  public :: nearcell_verlet_list

  type, extends(stepped_list) :: nearcell_verlet_list
    !> Every entry within the cutoff, and others that were within the skin at the last rebuild.
    type(nearcell_neighbor_list) :: padded
  contains
    procedure :: init, update, update_exact, copy_padded
    procedure :: free => free_with_padded
  end type

contains

  !> The cutoff is a radius or a nearcell_cutoff.
  subroutine init(self, cutoff, skin, half, half_by_id, inclusive, include_self, exclusions, &
                  shifts, distances, vectors, settings, stat, errmsg)
    class(nearcell_verlet_list), intent(inout) :: self
    class(*), intent(in), target :: cutoff
    real(c_double), intent(in) :: skin
    logical, intent(in), optional :: half, half_by_id, inclusive, include_self
    type(nearcell_exclusions), intent(in), optional :: exclusions
    logical, intent(in), optional :: shifts, distances, vectors
    type(nearcell_settings), intent(in), optional :: settings
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    type(c_cutoff) :: rule
    type(settings_buffer), target :: buffer
    type(c_verlet_options) :: options
    type(c_ptr) :: address

    call to_cutoff(cutoff, rule, result)
    call to_settings(settings, buffer, result)
    options = c_verlet_options(exclusions=exclusions_address(exclusions), half=flag(half), &
                               half_by_id=flag(half_by_id), inclusive=flag(inclusive), &
                               include_self=flag(include_self), shifts=flag(shifts), &
                               distances=flag(distances), vectors=flag(vectors))
    if (result%ok()) &
      call result%take(nearcell_verlet_list_create(rule, skin, options, buffer%c, address))
    if (result%ok()) then
      call adopt(self, address, nearcell_verlet_list_destroy)
      call result%take(nearcell_verlet_list_padded(address_of(self), address))
      call borrow(self%padded, address)
      call set_calls(self, rule%types, nearcell_verlet_list_needs_rebuild, &
                     nearcell_verlet_list_rebuild, nearcell_verlet_list_rebuilds)
    end if
    call result%report(stat, errmsg)
  end subroutine

  subroutine free_with_padded(self)
    class(nearcell_verlet_list), intent(inout) :: self
    call self%padded%free()
    call release(self)
  end subroutine

  !> Brings the padded list up to date, and rebuilds it only if need be.
  subroutine update(self, xyz, cell, periodic, types, radii, ids, images, owned, stat, errmsg)
    class(nearcell_verlet_list), intent(inout) :: self
    include 'step_arguments.inc'
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(step), target :: now
    call to_step(self, now, xyz, cell, periodic, types, radii, ids, images, owned)
    if (now%result%ok()) call now%result%take( &
      nearcell_verlet_list_update(address_of(self), now%points%c, now%space%c))
    call now%result%report(stat, errmsg)
  end subroutine

  !> Gives what a searcher's within would. It leaves the padded list to the next update.
  subroutine update_exact(self, xyz, list, cell, periodic, types, radii, ids, images, owned, &
                          stat, errmsg)
    class(nearcell_verlet_list), intent(inout) :: self
    include 'step_arguments.inc'
    class(nearcell_radius_list), intent(inout) :: list
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(step), target :: now
    procedure(exact_step), pointer :: search
    call to_step(self, now, xyz, cell, periodic, types, radii, ids, images, owned)
    call prepare_list(list, now%result)
    search => nearcell_verlet_list_update_exact
    if (is_csr(list)) search => nearcell_verlet_list_update_exact_csr
    if (now%result%ok()) call now%result%take( &
      search(address_of(self), now%points%c, now%space%c, address_of(list)))
    call finish_list(list, now%result, stat, errmsg)
  end subroutine

  subroutine copy_padded(self, list, stat, errmsg)
    class(nearcell_verlet_list), intent(inout) :: self
    type(nearcell_csr_list), intent(inout) :: list
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    call check_init(self, result)
    call prepare_list(list, result)
    if (result%ok()) &
      call result%take(nearcell_verlet_list_copy_padded(address_of(self), address_of(list)))
    call finish_list(list, result, stat, errmsg)
  end subroutine
end module

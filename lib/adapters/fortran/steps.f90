!> What the two kinds of Verlet list share: the arguments of a step.
module nearcell_steps
  use nearcell_bindings
  use nearcell_handles
  use nearcell_inputs
  use nearcell_outcomes
  implicit none
  private
  public :: step, to_step, check_init

  !> The arguments of one step, as C takes them.
  type :: step
    type(points_buffer) :: points
    type(space_buffer) :: space
    type(outcome) :: result
  end type

contains

  subroutine check_init(self, result)
    class(handle), intent(in) :: self
    type(outcome), intent(inout) :: result
    if (.not. is_set(self)) call result%refuse('the Verlet list has had no init')
  end subroutine

  subroutine to_step(self, type_count, now, xyz, cell, periodic, types, radii, ids, images, owned)
    class(handle), intent(in) :: self
    integer(c_size_t), intent(in) :: type_count  !< As in to_points.
    type(step), intent(out), target :: now
    include 'step_arguments.inc'
    call check_init(self, now%result)
    call to_points('xyz', xyz, type_count, now%points, now%result, types, radii, ids, images, &
                   owned)
    call to_space(now%points%c%dimension, now%space, now%result, cell, periodic)
  end subroutine
end module

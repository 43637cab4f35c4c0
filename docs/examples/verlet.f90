! Molecular dynamics of a Lennard-Jones crystal, in the host's own force loop:
!   gfortran verlet.f90 $(pkg-config --cflags --libs nearcell-fortran)
program lennard_jones
  use, intrinsic :: iso_fortran_env, only: dp => real64, int64
  use nearcell
  implicit none
  integer, parameter :: cells = 5, n = 4*cells**3
  real(dp), parameter :: cell(3) = cells*1.6796_dp, cutoff = 2.5_dp, skin = 0.3_dp, dt = 0.004_dp
  real(dp), parameter :: at_cutoff = 4*(cutoff**(-12) - cutoff**(-6))
  real(dp) :: xyz(3, n), velocity(3, n), potential, first_energy
  real(dp), allocatable :: force(:, :)
  type(nearcell_verlet_rows) :: rows
  type(nearcell_grid) :: grid
  integer :: step

  call make_crystal()
  call rows%init(cutoff, skin, half=.true.)
  call find_forces()
  first_energy = potential + sum(velocity**2)/2
  print '(a, f7.4)', 'potential energy of an atom: ', potential/n

  do step = 1, 200
    velocity = velocity + dt/2*force(:, :n)
    xyz = xyz + dt*velocity
    if (mod(step, 100) == 0) then
      call grid%rebuild(xyz, cell)
      call grid%reorder(xyz)
      call grid%reorder(velocity)
    end if
    call find_forces()
    velocity = velocity + dt/2*force(:, :n)
  end do
  print '(a, l1)', 'energy conserved: ', &
    abs((potential + sum(velocity**2)/2)/first_energy - 1) < 5e-4_dp

contains

  subroutine find_forces()
    real(dp), pointer, contiguous :: x(:, :)
    integer(int64), pointer, contiguous :: offsets(:)
    integer, pointer, contiguous :: indices(:)
    real(dp) :: d(3), r2, r6, push
    integer(int64) :: e
    integer :: i, s

    call rows%update(xyz, cell)
    x => rows%positions()
    offsets => rows%offsets()
    indices => rows%indices()
    force = 0*x  ! One for each site.
    potential = 0
    do i = 1, n
      do e = offsets(i) + 1, offsets(i + 1)
        s = indices(e)
        d = x(:, s) - x(:, i)
        r2 = sum(d**2)
        if (r2 >= cutoff**2) cycle
        r6 = 1/r2**3
        potential = potential + 4*r6*(r6 - 1) - at_cutoff
        push = 24*r6*(2*r6 - 1)/r2
        force(:, i) = force(:, i) - push*d
        force(:, s) = force(:, s) + push*d
      end do
    end do
    call rows%fold(force)
  end subroutine

  subroutine make_crystal()
    integer, parameter :: side = 2*cells
    integer :: i, k, node(3)
    i = 0
    do k = 0, side**3 - 1
      node = mod([k, k/side, k/side**2], side)
      if (mod(sum(node), 2) /= 0) cycle
      i = i + 1
      xyz(:, i) = node*cell/side
    end do
    call random_init(repeatable=.true., image_distinct=.false.)
    call random_number(velocity)
    velocity = 4*(velocity - 0.5_dp)
  end subroutine
end program

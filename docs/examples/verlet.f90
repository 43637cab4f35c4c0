! Counts the contacts between two sliding sheets of points, with a Verlet list:
!   gfortran verlet.f90 $(pkg-config --cflags --libs nearcell-fortran)
program sliding_sheets
  use, intrinsic :: iso_fortran_env, only: dp => real64
  use nearcell
  implicit none
  integer, parameter :: n = 200
  real(dp), parameter :: cell(3) = 10, cutoff = 0.6_dp, skin = 0.5_dp
  real(dp) :: xyz(3, n)
  type(nearcell_verlet_list) :: verlet
  integer :: i, step, contacts

  do i = 1, n
    xyz(:, i) = [real(dp) :: mod(i - 1, 10), mod((i - 1)/10, 10), merge(0.5, 0.0, i > n/2)]
  end do
  call verlet%init(cutoff, skin, half=.true., distances=.true.)

  do step = 1, 20
    xyz(1, n/2 + 1:) = modulo(xyz(1, n/2 + 1:) + 0.1_dp, cell(1))
    call verlet%update(xyz, cell)
    contacts = 0
    do i = 1, n
      contacts = contacts + count(verlet%padded%distances(i) < cutoff)
    end do
    if (mod(step, 5) == 0) print '(a, i0, a, i0)', 'step ', step, ': contacts ', contacts
  end do
  print '(a, *(1x, i0))', 'near point 1:', &
    pack(verlet%padded%row(1), verlet%padded%distances(1) < cutoff)
end program

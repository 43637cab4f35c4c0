module verlet_tests
  use support
  implicit none

contains

  !> Points drift and are wrapped, under a table of cutoffs and with exclusions.
  subroutine test_verlet()
    real(dp), parameter :: table(2, 2) = reshape([1.0, 1.25, 1.25, 1.5], [2, 2])
    real(dp) :: xyz(3, n), velocity(3, n)
    integer :: types(n), i, step
    logical :: needed
    type(nearcell_verlet_list) :: verlet
    type(nearcell_neighbor_list) :: rows
    type(nearcell_csr_list) :: csr
    type(nearcell_exclusions) :: bonds
    type(entry), allocatable :: expected(:)

    xyz = cloud(n, 8)
    velocity = nint(10*(cloud(n, 9) - 2.5))/512.0_dp
    types = [(1 + mod(i, 2), i=1, n)]
    call bonds%init(reshape([(i, i + 1, i=1, n - 1)], [2, n - 1]))
    call verlet%init(nearcell_by_type(table), 0.5_dp, half=.true., exclusions=bonds, &
                     shifts=.true., distances=.true., vectors=.true.)
    call bonds%free()

    do step = 1, 10
      xyz = xyz + velocity
      xyz(1, :) = modulo(xyz(1, :), skewed(1, 1))
      if (mod(step, 2) == 0) then
        call verlet%update(xyz, skewed, types=types)
      else
        call verlet%needs_rebuild(xyz, needed, skewed, types=types)
        if (needed) call verlet%rebuild(xyz, skewed, types=types)
      end if
      expected = in_range(brute_force(xyz, xyz, [.true., .true., .true.]))
      expected = pack(expected, expected%j > expected%i + 1)
      call check_same(in_range(entries_of(verlet%padded)), expected, 'padded')
      call verlet%copy_padded(csr)
      call check_same(entries_of(csr), entries_of(verlet%padded), 'copy_padded')
    end do
    call check(verlet%rebuilds() > 1 .and. verlet%rebuilds() < 10, 'some steps rebuild')

    call verlet%update_exact(xyz, rows, skewed, types=types)
    call check_same(entries_of(rows), expected, 'exact rows')
    call verlet%update_exact(xyz, csr, skewed, types=types)
    call check_same(entries_of(csr), expected, 'exact CSR')
    call verlet%free()
    call check(verlet%padded%size() == 0 .and. verlet%rebuilds() == 0, 'free')
  contains
    function in_range(e)
      type(entry), intent(in) :: e(:)
      type(entry), allocatable :: in_range(:)
      integer :: k
      in_range = pack(e, [(e(k)%distance < table(types(e(k)%i), types(e(k)%j)), k=1, size(e))])
    end function
  end subroutine
end module

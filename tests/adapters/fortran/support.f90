!> A brute force, and its comparison with the lists. Coordinates are multiples of 1/1024, so every
!> squared distance is exact, in whatever order a compiler adds.
module support
  use, intrinsic :: iso_fortran_env, only: dp => real64, sp => real32, int64
  use nearcell
  implicit none

  integer, parameter :: n = 120
  real(dp), parameter :: skewed(3, 3) = reshape([5, 0, 0, 1, 5, 0, -1, 1, 5], [3, 3])

  type :: entry
    integer :: i, j, shift(3)
    real(dp) :: distance, vector(3)
  end type

  interface entries_of
    module procedure entries_of_rows, entries_of_csr
  end interface

contains

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop 'failed: '//what
  end subroutine

  !> In a cube of edge 5.
  function cloud(count, seed) result(xyz)
    integer, intent(in) :: count, seed
    real(dp) :: xyz(3, count)
    integer(int64) :: state
    integer :: i, c
    state = seed
    do i = 1, count
      do c = 1, 3
        state = mod(state*48271, 2147483647_int64)
        xyz(c, i) = mod(state, 5120_int64)/1024.0_dp
      end do
    end do
  end function

  !> Every entry nearer than 2.5, with (i, i, 0), in the order of a list. Tests pick from these.
  function brute_force(queries, xyz, periodic) result(found)
    real(dp), intent(in) :: queries(:, :), xyz(:, :)
    logical, intent(in) :: periodic(3)  !< In the skewed cell.
    type(entry), allocatable :: found(:)
    integer :: i, j, a, b, c, m, reach(3)
    real(dp) :: d(3)
    reach = merge(2, 0, periodic)
    allocate (found(4*size(queries, 2)*size(xyz, 2)))
    m = 0
    do i = 1, size(queries, 2)
      do j = 1, size(xyz, 2)
        do a = -reach(1), reach(1)
          do b = -reach(2), reach(2)
            do c = -reach(3), reach(3)
              d = xyz(:, j) - queries(:, i) + a*skewed(:, 1) + b*skewed(:, 2) + c*skewed(:, 3)
              if (sum(d**2) >= 2.5_dp**2) cycle
              m = m + 1
              found(m) = entry(i, j, [a, b, c], sqrt(sum(d**2)), d)
            end do
          end do
        end do
      end do
    end do
    found = found(:m)
  end function

  !> The list must have shifts, distances and vectors.
  function entries_of_rows(list) result(found)
    type(nearcell_neighbor_list), intent(in) :: list
    type(entry), allocatable :: found(:)
    integer, pointer :: row(:)
    integer, allocatable :: shifts(:, :)
    real(dp), pointer :: distances(:), vectors(:, :)
    integer :: i, k, m
    allocate (found(list%entries()))
    m = 0
    do i = 1, list%size()
      row => list%row(i)
      shifts = list%shifts(i)
      distances => list%distances(i)
      vectors => list%vectors(i)
      do k = 1, size(row)
        m = m + 1
        found(m) = entry(i, row(k), shifts(:, k), distances(k), vectors(:, k))
      end do
    end do
  end function

  function entries_of_csr(list) result(found)
    type(nearcell_csr_list), intent(in) :: list
    type(entry), allocatable :: found(:)
    integer(int64), pointer :: offsets(:)
    integer, pointer :: indices(:), shifts(:, :)
    real(dp), pointer :: distances(:), vectors(:, :)
    integer(int64) :: e
    integer :: i, d
    allocate (found(list%entries()))
    offsets => list%offsets()
    indices => list%indices()
    shifts => list%shifts()
    distances => list%distances()
    vectors => list%vectors()
    d = size(shifts, 1)
    do i = 1, list%size()
      do e = offsets(i) + 1, offsets(i + 1)
        found(e) = entry(i, indices(e), 0, distances(e), 0)
        found(e)%shift(:d) = shifts(:, e)
        found(e)%vector(:d) = vectors(:, e)
      end do
    end do
  end function

  elemental logical function same(a, b)
    type(entry), intent(in) :: a, b
    same = a%i == b%i .and. a%j == b%j .and. all(a%shift == b%shift) .and. &
           a%distance == b%distance .and. all(a%vector == b%vector)
  end function

  subroutine check_same(actual, expected, what)
    type(entry), intent(in) :: actual(:), expected(:)
    character(*), intent(in) :: what
    call check(size(expected) > 0, what//' has entries')
    call check(size(actual) == size(expected), what//', number of entries')
    call check(all(same(actual, expected)), what)
  end subroutine
end module

module site_rows_tests
  use, intrinsic :: ieee_arithmetic, only: ieee_value, ieee_quiet_nan
  use, intrinsic :: iso_c_binding, only: c_bool
  use support
  implicit none

contains

  !> Without the padding, and without shifts.
  function entries_of_sites(rows) result(found)
    type(nearcell_verlet_rows), intent(in) :: rows
    type(entry), allocatable :: found(:)
    integer(int64), pointer :: offsets(:)
    integer, pointer :: indices(:), points(:)
    real(dp), pointer :: x(:, :)
    real(dp) :: d(3)
    integer(int64) :: e
    integer :: i
    offsets => rows%offsets()
    indices => rows%indices()
    points => rows%site_points()
    x => rows%positions()
    allocate (found(rows%entries()))
    do i = 1, rows%size()
      do e = offsets(i) + 1, offsets(i + 1)
        d = x(:, indices(e)) - x(:, i)
        found(e) = entry(i, points(indices(e)), 0, sqrt(sum(d**2)), d)
      end do
    end do
    found = pack(found, indices /= rows%sites())
  end function

  subroutine test_sites()
    real(dp) :: xyz(3, n), velocity(3, n)
    type(nearcell_verlet_rows) :: rows
    type(entry), allocatable :: expected(:), found(:)
    integer :: step, stat, c
    logical :: needed
    character(200) :: message

    xyz = cloud(n, 8)
    velocity = nint(10*(cloud(n, 9) - 2.5))/512.0_dp
    call rows%update(xyz, stat=stat, errmsg=message)
    call check(stat == nearcell_input_error .and. index(message, 'no init') > 0, 'no init')
    call rows%init(1.5_dp, 0.5_dp, pad_to=-1, stat=stat, errmsg=message)
    call check(stat == nearcell_input_error .and. index(message, 'pad_to is -1') > 0, 'pad_to')
    call rows%init(1.5_dp, 0.5_dp, half=.true., pad_to=4)
    do step = 1, 8
      xyz = xyz + velocity
      xyz(1, :) = modulo(xyz(1, :), skewed(1, 1))
      if (mod(step, 2) == 0) then
        call rows%update(xyz, skewed)
      else
        call rows%needs_rebuild(xyz, needed, skewed)
        if (needed) call rows%rebuild(xyz, skewed)
      end if
      expected = brute_force(xyz, xyz, [.true., .true., .true.])
      expected = pack(expected, expected%j > expected%i .and. expected%distance < 1.5_dp)
      do c = 1, 3
        expected%shift(c) = 0
      end do
      found = entries_of_sites(rows)
      call check_same(pack(found, found%distance < 1.5_dp), expected, 'rows of sites')
      call check(all(mod(rows%offsets(), 4_int64) == 0), 'padding')
    end do
    call check(rows%rebuilds() > 1 .and. rows%rebuilds() < 8, 'some steps rebuild')
    call check(size(rows%previous()) == 0 .and. size(rows%reversed()) == 0, 'no history')
    call check_fields(rows)

    call rows%fold(velocity, stat, message)
    call check(stat == nearcell_input_error .and. index(message, 'for 120 sites') > 0, 'short')
    xyz(2, 7) = ieee_value(1.0_dp, ieee_quiet_nan)
    call rows%update(xyz, skewed, stat=stat, errmsg=message)
    call check(stat == nearcell_input_error .and. index(message, 'point 7') > 0, 'not a number')
    call check(rows%size() == 0 .and. size(rows%positions()) == 0, 'empty after an error')
  end subroutine

  subroutine check_fields(rows)
    type(nearcell_verlet_rows), intent(inout) :: rows
    integer, pointer :: points(:)
    integer, allocatable :: numbers(:)
    integer(int64), allocatable :: ids(:)
    real(dp), allocatable :: doubles(:, :)
    real(sp), allocatable :: floats(:)
    integer :: i, images(n)

    points => rows%site_points()
    images = [(count(points(:rows%sites() - 1) == i), i=1, n)]
    call check(any(images > 1), 'there are copies')
    allocate (numbers(rows%sites()), ids(rows%sites()), floats(rows%sites()))
    allocate (doubles(3, rows%sites()), source=-1.0_dp)
    numbers(:n) = points(:n)
    ids(:n) = points(:n)*2_int64**40
    floats(:n) = 1
    doubles(:2, :n) = spread(points(:n), 1, 2)
    call rows%extend(numbers)
    call rows%extend(ids)
    call rows%extend(floats)
    call rows%extend(doubles(:2, :))
    call check(all(numbers == points) .and. all(ids == points*2_int64**40), 'extend integers')
    call rows%fold(floats)
    call rows%fold(doubles(:2, :))
    call check(all(floats(:n) == images), 'fold floats')
    call check(all(doubles(2, :n) == images*points(:n)) .and. all(doubles(3, :) == -1), 'a section')
  end subroutine

  subroutine test_history()
    real(dp) :: xyz(2, 3)
    type(nearcell_verlet_rows) :: rows
    logical(c_bool), pointer :: reversed(:)
    logical :: rebuilt

    call rows%init(1.25_dp, 0.25_dp, half=.true., history=.true.)
    xyz = reshape([0, 0, 1, 0, 5, 0], [2, 3])
    call rows%update(xyz, ids=[10_int64, 20_int64, 30_int64], rebuilt=rebuilt)
    call check(rebuilt .and. all(rows%previous() == [0]), 'the first build')
    call rows%update(xyz, ids=[10_int64, 20_int64, 30_int64], rebuilt=rebuilt)
    call check(.not. rebuilt, 'no motion')
    xyz = reshape([2, 0, 1, 0, 0, 0], [2, 3])
    call rows%update(xyz, ids=[30_int64, 20_int64, 10_int64])
    reversed => rows%reversed()
    call check(all(rows%previous() == [0, 1]), 'previous')
    call check(all(reversed .eqv. [.false., .true.]), 'reversed')
  end subroutine

  subroutine test_grid()
    integer, parameter :: many = 2000
    real(dp) :: xyz(3, many), sorted(3, many)
    real(sp) :: floats(many)
    integer(int64) :: ids(many)
    integer :: numbers(many), order(many), i, stat
    type(nearcell_grid) :: grid
    character(200) :: message

    call grid%reorder(xyz, stat, message)
    call check(stat == nearcell_input_error .and. size(grid%order()) == 0, 'no rebuild')
    xyz = cloud(many, 3)
    sorted = xyz
    numbers = [(i, i=1, many)]
    floats = numbers
    ids = numbers
    call grid%rebuild(xyz, skewed)
    order = grid%order()
    call grid%reorder(sorted)
    call grid%reorder(numbers)
    call grid%reorder(floats)
    call grid%reorder(ids)
    call check(all(sorted == xyz(:, order)), 'coordinates')
    call check(all(numbers == order .and. floats == order .and. ids == order), 'other arrays')
    call check(2*path(sorted) < path(xyz), 'near points follow one another')

    call grid%reorder(sorted(:, :1000), stat, message)
    call check(stat == nearcell_input_error .and. index(message, 'grid has 2000') > 0, 'short')
    xyz(1, 5) = ieee_value(1.0_dp, ieee_quiet_nan)
    call grid%init(nearcell_settings(threads=1))
    call grid%rebuild(xyz, stat=stat, errmsg=message)
    call check(index(message, 'point 4') > 0 .and. index(message, 'from 0') > 0, 'not a number')
  contains
    real(dp) function path(p)
      real(dp), intent(in) :: p(:, :)
      path = sum((p(:, 2:) - p(:, :many - 1))**2)
    end function
  end subroutine
end module

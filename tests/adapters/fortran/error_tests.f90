module error_tests
  use, intrinsic :: ieee_arithmetic, only: ieee_value, ieee_quiet_nan
  use support
  implicit none

contains

  subroutine test_errors()
    real(dp) :: xyz(3, n), broken(3, n), table(2, 2)
    type(nearcell_searcher) :: searcher
    type(nearcell_neighbor_list) :: list
    type(nearcell_nearest_list) :: near
    type(nearcell_verlet_list) :: verlet
    type(nearcell_exclusions) :: bonds
    integer :: stat, i
    character(200) :: errmsg

    xyz = cloud(n, 1)
    table = 1
    errmsg = 'untouched'
    call searcher%within(xyz, 1.0_dp, list, stat=stat, errmsg=errmsg)
    call check(stat == nearcell_ok .and. errmsg == 'untouched' .and. list%size() == n, 'success')

    call searcher%within(transpose(xyz), 1.0_dp, list, stat=stat, errmsg=errmsg)
    call refused('xyz has 120 rows')
    call check(list%size() == 0, 'the list is empty after an error')
    broken = xyz
    broken(2, 17) = ieee_value(0.0_dp, ieee_quiet_nan)
    call searcher%within(broken, 1.0_dp, list, stat=stat, errmsg=errmsg)
    call refused('point 17')
    call searcher%within(nint(xyz), 1.0_dp, list, stat=stat, errmsg=errmsg)
    call refused('xyz must be real')
    call searcher%within(xyz, 1.0_sp, list, stat=stat, errmsg=errmsg)
    call refused('double-precision radius')
    call searcher%within(xyz, 1.0_dp, list, cell=table, stat=stat, errmsg=errmsg)
    call refused('cell needs 3 edge lengths')
    call searcher%within(xyz, 1.0_dp, list, skewed, [.true.], stat=stat, errmsg=errmsg)
    call refused('1 flags for 3 axes')
    call searcher%within(xyz, 1.0_dp, list, owned=-1, stat=stat, errmsg=errmsg)
    call refused('owned is -1')
    call searcher%within(xyz, 1.0_dp, list, radii=xyz(1, :9), stat=stat, errmsg=errmsg)
    call refused('9 radii for the 120 points')
    call searcher%within(xyz, 1.0_dp, list, query_radii=xyz(1, :), stat=stat, errmsg=errmsg)
    call refused('need queries')
    call searcher%within(xyz, nearcell_by_type(table), list, types=[(mod(i, 3), i=1, n)], &
                         stat=stat, errmsg=errmsg)
    call refused('point 3 of xyz has type 0')
    call searcher%within(xyz, nearcell_by_type(table(:, :1)), list, stat=stat, errmsg=errmsg)
    call refused('is 2 by 1')
    call searcher%nearest(xyz, 0, near, stat=stat, errmsg=errmsg)
    call refused('k ')
    call searcher%init(nearcell_settings(executor='abacus'), stat, errmsg)
    call refused('abacus')
    call bonds%init(nint(xyz), stat, errmsg)
    call refused('pairs has 3 rows')
    call verlet%update(xyz, stat=stat, errmsg=errmsg)
    call refused('no init')
    call verlet%init(1.0_dp, -1.0_dp, stat=stat, errmsg=errmsg)
    call refused('skin')

    call verlet%init(1.0_dp, 0.25_dp)
    call verlet%update(xyz)
    call searcher%within(xyz, 1.0_dp, verlet%padded, stat=stat, errmsg=errmsg)
    call refused('padded list')
    call check(verlet%padded%size() == n, 'the padded list is unharmed')
    call searcher%within(xyz, 1.0_dp, list)
    call check(list%size() == n, 'the objects are usable after errors')

    call searcher%init(nearcell_settings(entry_limit=100))
    call searcher%within(xyz, 9.0_dp, list, stat=stat)
    call check(stat == nearcell_limit_error, 'the entry limit')
  contains
    subroutine refused(text)
      character(*), intent(in) :: text
      call check(stat == nearcell_input_error .and. index(errmsg, text) > 0, &
                 "'"//text//"' in '"//trim(errmsg)//"'")
    end subroutine
  end subroutine

  !> Each round makes some megabytes of lists and frees none by hand.
  subroutine test_lifetimes()
    integer :: round, before
    do round = 1, 60
      call leave_scope()
      if (round == 10) before = resident_pages()
    end do
    call check(resident_pages() - before < 2500, 'objects are freed when they go out of scope')
  contains
    subroutine leave_scope()
      type(nearcell_searcher) :: searcher
      type(nearcell_verlet_list) :: verlet
      type(nearcell_csr_list) :: lists(2)
      type(nearcell_neighbor_list), allocatable :: original, moved, sourced
      integer :: again
      call searcher%within(cloud(n, 1), 9.0_dp, lists(2), vectors=.true.)
      do again = 1, 2
        call verlet%init(9.0_dp, 1.0_dp, vectors=.true.)
        call verlet%update(cloud(n, 1))
      end do
      allocate (original)
      call searcher%within(cloud(n, 1), 9.0_dp, original, vectors=.true.)
      allocate (sourced, source=original)
      deallocate (sourced)
      call move_alloc(original, moved)
      call check(moved%entries() == n*(n - 1), 'a list survives a move, and the end of an alias')
    end subroutine

    integer function resident_pages()
      integer :: file
      integer(int64) :: total
      open (newunit=file, file='/proc/self/statm', action='read')
      read (file, *) total, resident_pages
      close (file)
    end function
  end subroutine

  subroutine test_stopping(name)
    character(*), intent(in) :: name
    type(nearcell_searcher) :: searcher
    type(nearcell_neighbor_list) :: list, copy
    call searcher%within(cloud(n, 1), 1.0_dp, list)
    select case (name)
    case ('stops_without_stat')
      call searcher%within(cloud(n, 1), -1.0_dp, list)
    case ('stops_at_a_missing_row')
      call check(size(list%row(0)) < 0, 'row 0 is refused')
    case ('stops_at_a_copy')
      copy = list
    end select
    error stop 'the program went on, or there is no such test'
  end subroutine
end module

! Prints a half list of four points in a periodic box.
program rows
  use nearcell
  implicit none
  double precision :: xyz(3, 4) = reshape([0, 0, 0, 1, 1, 0, 9, 0, 0, 5, 5, 5], [3, 4])
  integer :: i
  type(nearcell_searcher) :: searcher
  type(nearcell_neighbor_list) :: list
  integer, pointer :: row(:)

  call searcher%within(xyz, 2.8d0, list, cell=[10d0, 10d0, 10d0], half=.true.)
  do i = 1, list%size()
    row => list%row(i)
    print '(i0, ":", *(1x, i0))', i, row
  end do
end program

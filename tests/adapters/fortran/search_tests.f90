module search_tests
  use support
  implicit none

  logical, parameter :: yes = .true., open_space(3) = .false., all_axes(3) = .true.

contains

  subroutine test_radius()
    type(nearcell_searcher) :: searcher
    type(nearcell_neighbor_list) :: rows
    type(nearcell_csr_list) :: csr
    type(entry), allocatable :: e(:)
    real(dp) :: xyz(3, n), probes(3, 30)
    logical, parameter :: slab(3) = [.true., .false., .true.]

    xyz = cloud(n, 1)
    xyz(:, 2) = xyz(:, 1) + [1.25_dp, 0.0_dp, 0.0_dp]
    e = brute_force(xyz, xyz, all_axes)
    call searcher%within(xyz, 1.25_dp, rows, skewed, shifts=yes, distances=yes, vectors=yes)
    call check_same(entries_of(rows), pack(e, e%distance < 1.25 .and. e%i /= e%j), 'rows')
    call searcher%within(xyz, 1.25_dp, csr, skewed, half=yes, inclusive=yes, shifts=yes, &
                         distances=yes, vectors=yes)
    call check_same(entries_of(csr), pack(e, e%distance <= 1.25 .and. e%i < e%j), 'half')
    call searcher%within(xyz, 1.25_dp, csr, skewed, include_self=yes, shifts=yes, distances=yes, &
                         vectors=yes)
    call check_same(entries_of(csr), pack(e, e%distance < 1.25), 'include_self')

    probes = cloud(30, 2)
    e = brute_force(probes, xyz, slab)
    call searcher%init(nearcell_settings(threads=2, executor='serial', simd='portable'))
    call searcher%within(xyz, 1.25_dp, rows, skewed, slab, queries=real(probes, sp), shifts=yes, &
                         distances=yes, vectors=yes)
    call check_same(entries_of(rows), pack(e, e%distance < 1.25), 'queries')

    xyz(:, :2) = reshape([1, 1, 1, 1, 1, 7], [3, 2])
    call searcher%within(xyz(:, :2), 1.25_dp, rows, cell=[5.0_dp, 6.0_dp, 7.0_dp], distances=yes)
    call check(all(rows%row(1) == [2]) .and. all(rows%distances(1) == [1]), 'edge lengths')
    call check(size(rows%shifts(1)) + size(rows%vectors(1)) == 0, 'outputs not asked for')
  end subroutine

  subroutine test_layouts()
    real(dp) :: xyz(3, n), wide(7, 2*n)
    type(nearcell_searcher) :: searcher
    type(nearcell_csr_list) :: csr

    xyz = cloud(n, 3)
    wide = 0
    wide(2:6:2, ::2) = xyz
    call check_layout(real(xyz, sp), xyz, 'single precision')
    call check_layout(wide(2:6:2, ::2), xyz, 'a section')
    call check_layout(xyz(:, n:1:-1), xyz(:, n:1:-1), 'backwards')
    call check_layout(xyz(:, 5:5), xyz(:, 5:5), 'one point')
    xyz(3, :) = 0
    call check_layout(xyz(1:2, :), xyz, '2-D')
    call searcher%within(xyz(:, :0), 1.0_dp, csr)
    call check(csr%size() == 0 .and. all(csr%offsets() == [0]), 'no points')
  contains
    subroutine check_layout(given, meant, what)
      class(*), intent(in) :: given(:, :)
      real(dp), intent(in) :: meant(:, :)
      character(*), intent(in) :: what
      type(entry), allocatable :: e(:)
      allocate (e, source=brute_force(meant, meant, open_space))
      call searcher%within(given, 1.25_dp, csr, include_self=yes, shifts=yes, distances=yes, &
                           vectors=yes)
      call check_same(entries_of(csr), pack(e, e%distance < 1.25), what)
    end subroutine
  end subroutine

  subroutine test_rules()
    real(dp), parameter :: table(2, 2) = reshape([0.5, 1.0, 1.5, 2.0], [2, 2])
    real(dp) :: xyz(3, n), spaced_radii(2*n), radii(n)
    integer :: types(n), i, k
    type(nearcell_searcher) :: searcher
    type(nearcell_csr_list) :: csr
    type(entry), allocatable :: e(:)

    xyz = cloud(n, 4)
    types = [(1 + mod(i, 2), i=1, n)]
    spaced_radii = [(0.25 + mod(i, 7)/8.0, i=1, 2*n)]
    radii = spaced_radii(::2)
    e = brute_force(xyz, xyz, all_axes)
    call check_rule(nearcell_by_type(table), &
                    [(table(types(e(k)%i), types(e(k)%j)), k=1, size(e))], 'by type')
    call check_rule(nearcell_by_type_squared(table**2), &
                    [(table(types(e(k)%i), types(e(k)%j)), k=1, size(e))], 'by type, squared')
    call check_rule(nearcell_sum_of_radii(), radii(e%i) + radii(e%j), 'sum')
    call check_rule(nearcell_max_of_radii(), max(radii(e%i), radii(e%j)), 'maximum')
    call check_rule(nearcell_query_radius(), radii(e%i), "the query's radius")
  contains
    subroutine check_rule(cutoff, cutoffs, what)
      type(nearcell_cutoff), intent(in) :: cutoff
      real(dp), intent(in) :: cutoffs(:)
      character(*), intent(in) :: what
      call searcher%within(xyz, cutoff, csr, skewed, types=types, radii=spaced_radii(::2), &
                           shifts=yes, distances=yes, vectors=yes)
      call check_same(entries_of(csr), pack(e, e%distance < cutoffs .and. e%i /= e%j), what)
      call searcher%within(xyz, cutoff, csr, skewed, types=types, radii=radii, &
                           queries=xyz(:, :9), query_types=types(:9), query_radii=radii(:9), &
                           shifts=yes, distances=yes, vectors=yes)
      call check_same(entries_of(csr), pack(e, e%distance < cutoffs .and. e%i <= 9), what)
    end subroutine
  end subroutine

  subroutine test_ghosts()
    real(dp) :: xyz(3, n)
    integer(int64) :: ids(n)
    integer :: i, order(n), images(3, 3), kept(2)
    type(nearcell_searcher) :: searcher
    type(nearcell_csr_list) :: mine, theirs
    type(nearcell_exclusions) :: bonds
    type(entry), allocatable :: e(:)

    xyz = cloud(n, 5)
    ids = [(1000 + i, i=1, n)]
    e = brute_force(xyz, xyz, open_space)
    e = pack(e, e%distance < 2 .and. e%i /= e%j)
    call bonds%init(reshape([(i, i + 1, i=1, n - 1)], [2, n - 1]))
    call searcher%within(xyz, 2.0_dp, mine, exclusions=bonds, shifts=yes, distances=yes, &
                         vectors=yes)
    call check_same(entries_of(mine), pack(e, abs(e%i - e%j) /= 1), 'exclusions by index')
    call bonds%init(reshape([(ids(i), ids(i + 2), i=1, n - 2)], [2, n - 2]))
    call searcher%within(xyz, 2.0_dp, mine, ids=ids, owned=50, exclusions=bonds, shifts=yes, &
                         distances=yes, vectors=yes)
    call check_same(entries_of(mine), pack(e, abs(e%i - e%j) /= 2 .and. e%i <= 50), 'by id')

    order = [(i, i=51, n), (i, i=1, 50)]
    call searcher%within(xyz, 2.0_dp, mine, ids=ids, owned=50, half_by_id=yes)
    call searcher%within(xyz(:, order), 2.0_dp, theirs, ids=ids(order), owned=n - 50, &
                         half_by_id=yes)
    call check(mine%entries() + theirs%entries() == size(e)/2, 'each pair on one of two ranks')

    xyz(:, :3) = reshape([0, 0, 0, 1, 0, 0, -1, 0, 0], [3, 3])
    do i = 1, 2
      images = (-1)**i*nint(xyz(:, :3))
      call searcher%within(xyz(:, :3), 1.5_dp, mine, ids=ids([1, 1, 1]), images=images, owned=1, &
                           half_by_id=yes)
      kept(i) = sum(mine%indices())
    end do
    call check(all(kept == [3, 2]), 'images decide between equal ids')
  end subroutine

  subroutine test_nearest()
    integer, parameter :: k = 6
    real(dp) :: xyz(3, n), probes(3, 30)
    type(nearcell_searcher) :: searcher
    type(nearcell_nearest_list) :: list
    type(entry), allocatable :: e(:)

    xyz = cloud(n, 6)
    probes = cloud(30, 7)
    e = brute_force(xyz, xyz, all_axes)
    call searcher%nearest(xyz, k, list, skewed, shifts=yes, vectors=yes)
    call check_nearest(pack(e, e%i /= e%j), n)
    call searcher%nearest(xyz, k, list, skewed, owned=40, include_self=yes, shifts=yes, vectors=yes)
    call check_nearest(e, 40)
    e = brute_force(probes, xyz, open_space)
    call searcher%nearest(xyz, k, list, queries=probes, max_distance=1.0_dp, shifts=yes, &
                          vectors=yes)
    call check_nearest(pack(e, e%distance < 1), 30)
    call check(any(list%indices() == -1), 'some rows are short')
  contains
    subroutine check_nearest(candidates, rows)
      type(entry), intent(in) :: candidates(:)
      integer, intent(in) :: rows
      integer, pointer :: indices(:, :), shifts(:, :, :)
      real(dp), pointer :: distances(:, :), vectors(:, :, :)
      logical :: left(size(candidates))
      integer :: i, place, best
      indices => list%indices()
      shifts => list%shifts()
      distances => list%distances()
      vectors => list%vectors()
      call check(list%size() == rows .and. all(shape(indices) == [k, rows]), 'shape')
      do i = 1, rows
        left = candidates%i == i
        do place = 1, k
          best = minloc(candidates%distance, 1, left)
          if (best == 0) then
            call check(indices(place, i) == -1, 'an unfilled place')
          else
            call check(same(entry(i, indices(place, i), shifts(:, place, i), distances(place, i), &
                                  vectors(:, place, i)), candidates(best)), 'nearest')
            left(best) = .false.
          end if
        end do
      end do
    end subroutine
  end subroutine
end module

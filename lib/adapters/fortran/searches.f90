!> Radius and nearest search.
module nearcell_searches
  use nearcell_bindings
  use nearcell_handles
  use nearcell_inputs
  use nearcell_lists
  use nearcell_outcomes
  use nearcell_rules
  implicit none
  private
  public :: nearcell_searcher

  !> Searches again and again with the same threads and buffers. Without init, it has the defaults.
  type, extends(handle) :: nearcell_searcher
  contains
    procedure :: init, within, nearest => find_nearest
  end type

contains

  subroutine init(self, settings, stat, errmsg)
    class(nearcell_searcher), intent(inout) :: self
    type(nearcell_settings), intent(in) :: settings
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    call create(self, result, settings)
    call result%report(stat, errmsg)
  end subroutine

  subroutine create(self, result, settings)
    class(nearcell_searcher), intent(inout) :: self
    type(outcome), intent(inout) :: result
    type(nearcell_settings), intent(in), optional :: settings
    call create_with_settings(self, nearcell_searcher_create, nearcell_searcher_destroy, result, &
                              settings)
  end subroutine

  !> Finds every entry closer than the cutoff, which is a radius or a nearcell_cutoff.
  subroutine within(self, xyz, cutoff, list, cell, periodic, types, radii, ids, images, owned, &
                    queries, query_types, query_radii, query_ids, half, half_by_id, inclusive, &
                    include_self, exclusions, shifts, distances, vectors, stat, errmsg)
    class(nearcell_searcher), intent(inout) :: self
    class(*), intent(in), target :: xyz(:, :), cutoff
    class(nearcell_radius_list), intent(inout) :: list
    real(c_double), intent(in), optional, contiguous, target :: cell(..), radii(:), query_radii(:)
    logical, intent(in), optional :: periodic(:)
    integer(c_int32_t), intent(in), optional :: types(:), query_types(:)
    integer(c_int64_t), intent(in), optional, contiguous, target :: ids(:), query_ids(:)
    integer(c_int32_t), intent(in), optional, contiguous, target :: images(:, :)
    integer, intent(in), optional :: owned
    class(*), intent(in), optional, target :: queries(:, :)
    logical, intent(in), optional :: half, half_by_id, inclusive, include_self
    type(nearcell_exclusions), intent(in), optional :: exclusions
    logical, intent(in), optional :: shifts, distances, vectors
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    type(c_cutoff) :: rule
    type(points_buffer), target :: points, query_points
    type(space_buffer), target :: space
    type(c_within_options) :: options
    procedure(radius_search), pointer :: search

    call to_cutoff(cutoff, rule, result)
    call to_points('xyz', xyz, rule%types, points, result, types, radii, ids, images, owned)
    call to_space(points%c%dimension, space, result, cell, periodic)
    options = c_within_options(space=space%c, exclusions=exclusions_address(exclusions), &
                               half=flag(half), half_by_id=flag(half_by_id), &
                               inclusive=flag(inclusive), include_self=flag(include_self), &
                               shifts=flag(shifts), distances=flag(distances), &
                               vectors=flag(vectors))
    if (present(queries)) then
      call to_points('queries', queries, rule%types, query_points, result, query_types, &
                     query_radii, query_ids)
      options%queries = c_loc(query_points%c)
    else if (present(query_types) .or. present(query_radii) .or. present(query_ids)) then
      call result%refuse('query_types, query_radii and query_ids need queries')
    end if

    if (.not. is_set(self)) call create(self, result)
    call prepare_list(list, result)
    search => nearcell_within
    if (is_csr(list)) search => nearcell_within_csr
    if (result%ok()) &
      call result%take(search(address_of(self), points%c, rule, options, address_of(list)))
    call finish_list(list, result, stat, errmsg)
  end subroutine

  subroutine find_nearest(self, xyz, k, list, cell, periodic, owned, queries, max_distance, &
                          include_self, shifts, vectors, stat, errmsg)
    class(nearcell_searcher), intent(inout) :: self
    class(*), intent(in), target :: xyz(:, :)
    integer, intent(in) :: k
    type(nearcell_nearest_list), intent(inout) :: list
    real(c_double), intent(in), optional, contiguous, target :: cell(..)
    logical, intent(in), optional :: periodic(:)
    integer, intent(in), optional :: owned
    class(*), intent(in), optional, target :: queries(:, :)
    real(c_double), intent(in), optional, target :: max_distance
    logical, intent(in), optional :: include_self, shifts, vectors
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(outcome) :: result
    type(points_buffer), target :: points, query_points
    type(space_buffer), target :: space
    type(c_nearest_options) :: options

    call to_points('xyz', xyz, 0_c_size_t, points, result, owned=owned)
    call to_space(points%c%dimension, space, result, cell, periodic)
    options = c_nearest_options(space=space%c, include_self=flag(include_self), &
                                shifts=flag(shifts), vectors=flag(vectors))
    if (present(max_distance)) options%max_distance = c_loc(max_distance)
    if (present(queries)) then
      call to_points('queries', queries, 0_c_size_t, query_points, result)
      options%queries = c_loc(query_points%c)
    end if

    if (.not. is_set(self)) call create(self, result)
    call prepare_list(list, result)
    if (result%ok()) call result%take( &
      nearcell_nearest(address_of(self), points%c, int(k, c_int64_t), options, address_of(list)))
    call finish_list(list, result, stat, errmsg)
  end subroutine
end module

!> nearcell.h, declared for Fortran. The header defines every member and function.
module nearcell_bindings
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: nearcell_ok = 0, nearcell_input_error = 1, &
    nearcell_limit_error = 2, nearcell_out_of_memory = 3, nearcell_other_error = 4

  integer(c_int32_t), parameter :: rule_radius = 0, rule_by_type = 1, rule_by_type_squared = 2, &
    rule_sum_of_radii = 3, rule_max_of_radii = 4, rule_query_radius = 5

  type, bind(c) :: c_points
    type(c_ptr) :: doubles = c_null_ptr, floats = c_null_ptr
    type(c_ptr) :: double_axes(3) = c_null_ptr, float_axes(3) = c_null_ptr
    integer(c_size_t) :: size = 0, dimension = 0
    integer(c_intptr_t) :: point_stride = 0, axis_stride = 0
    type(c_ptr) :: types = c_null_ptr, radii = c_null_ptr, ids = c_null_ptr, images = c_null_ptr
    integer(c_size_t) :: ghosts = 0
    integer(c_int32_t) :: numbered_from = 1
    integer(c_int64_t) :: reserved(8) = 0
  end type

  type, bind(c) :: c_space
    type(c_ptr) :: cell = c_null_ptr
    integer(c_size_t) :: cell_size = 0
    type(c_ptr) :: periodic = c_null_ptr
    integer(c_int64_t) :: reserved(4) = 0
  end type

  type, bind(c) :: c_cutoff
    real(c_double) :: radius = 0
    integer(c_int32_t) :: rule = rule_radius
    type(c_ptr) :: table = c_null_ptr
    integer(c_size_t) :: types = 0
    integer(c_int64_t) :: reserved(4) = 0
  end type

  type, bind(c) :: c_settings
    integer(c_int32_t) :: threads = 0
    type(c_ptr) :: executor = c_null_ptr, simd = c_null_ptr
    integer(c_int64_t) :: memory_limit = 0, entry_limit = 0
    integer(c_int64_t) :: reserved(8) = 0
  end type

  type, bind(c) :: c_verlet_options
    type(c_ptr) :: exclusions = c_null_ptr
    logical(c_bool) :: half = .false., half_by_id = .false., inclusive = .false.
    logical(c_bool) :: include_self = .false.
    logical(c_bool) :: shifts = .false., distances = .false., vectors = .false.
    integer(c_int64_t) :: reserved(8) = 0
  end type

  type, bind(c) :: c_within_options
    type(c_space) :: space
    type(c_ptr) :: queries = c_null_ptr, exclusions = c_null_ptr
    logical(c_bool) :: half = .false., half_by_id = .false., inclusive = .false.
    logical(c_bool) :: include_self = .false.
    logical(c_bool) :: shifts = .false., distances = .false., vectors = .false.
    integer(c_int64_t) :: reserved(8) = 0
  end type

  type, bind(c) :: c_nearest_options
    type(c_space) :: space
    type(c_ptr) :: queries = c_null_ptr, max_distance = c_null_ptr
    logical(c_bool) :: include_self = .false., shifts = .false., vectors = .false.
    integer(c_int64_t) :: reserved(8) = 0
  end type

  type, bind(c) :: c_neighbor_view
    integer(c_size_t) :: size = 0
    integer(c_int64_t) :: entries = 0
    integer(c_size_t) :: dimension = 3
    integer(c_int64_t) :: reserved(4) = 0
  end type

  type, bind(c) :: c_row
    integer(c_size_t) :: size = 0
    type(c_ptr) :: indices = c_null_ptr, distances = c_null_ptr, vectors = c_null_ptr
    integer(c_int64_t) :: reserved(2) = 0
  end type

  type, bind(c) :: c_csr_view
    integer(c_size_t) :: size = 0
    integer(c_int64_t) :: entries = 0
    integer(c_size_t) :: dimension = 3
    type(c_ptr) :: offsets = c_null_ptr, indices = c_null_ptr, shifts = c_null_ptr
    type(c_ptr) :: distances = c_null_ptr, vectors = c_null_ptr
    integer(c_int64_t) :: reserved(4) = 0
  end type

  type, bind(c) :: c_nearest_view
    integer(c_size_t) :: size = 0, k = 1, dimension = 3
    type(c_ptr) :: indices = c_null_ptr, shifts = c_null_ptr
    type(c_ptr) :: distances = c_null_ptr, vectors = c_null_ptr
    integer(c_int64_t) :: reserved(4) = 0
  end type

  type, bind(c) :: c_row_options
    integer(c_size_t) :: pad_to = 1
    logical(c_bool) :: history = .false.
    integer(c_int64_t) :: reserved(8) = 0
  end type

  type, bind(c) :: c_sites_view
    integer(c_size_t) :: size = 0, sites = 0
    integer(c_int64_t) :: entries = 0
    type(c_ptr) :: offsets = c_null_ptr, indices = c_null_ptr, positions = c_null_ptr
    type(c_ptr) :: site_points = c_null_ptr, previous = c_null_ptr, reversed = c_null_ptr
    integer(c_int64_t) :: reserved(4) = 0
  end type

  ! The signatures that several functions share.
  abstract interface
    integer(c_int) function list_creator(list) bind(c)
      import
      type(c_ptr), intent(out) :: list
    end function

    subroutine destroyer(object) bind(c)
      import
      type(c_ptr), value :: object
    end subroutine

    integer(c_int) function radius_search(searcher, points, cutoff, options, list) bind(c)
      import
      type(c_ptr), value :: searcher, list
      type(c_points), intent(in) :: points
      type(c_cutoff), intent(in) :: cutoff
      type(c_within_options), intent(in) :: options
    end function

    integer(c_int) function plain_step(object, points, space) bind(c)
      import
      type(c_ptr), value :: object
      type(c_points), intent(in) :: points
      type(c_space), intent(in) :: space
    end function

    integer(c_int) function exact_step(verlet, points, space, list) bind(c)
      import
      type(c_ptr), value :: verlet, list
      type(c_points), intent(in) :: points
      type(c_space), intent(in) :: space
    end function

    integer(c_int) function answered_step(object, points, space, answer) bind(c)
      import
      type(c_ptr), value :: object
      type(c_points), intent(in) :: points
      type(c_space), intent(in) :: space
      logical(c_bool), intent(out) :: answer
    end function

    integer(c_int) function rebuild_count(object, rebuilds) bind(c)
      import
      type(c_ptr), value :: object
      integer(c_int64_t), intent(out) :: rebuilds
    end function

    integer(c_int) function creator_with_settings(settings, object) bind(c)
      import
      type(c_settings), intent(in) :: settings
      type(c_ptr), intent(out) :: object
    end function

    integer(c_int) function field_call(object, field, length, width) bind(c)
      import
      type(c_ptr), value :: object, field
      integer(c_size_t), value :: length, width
    end function
  end interface

  procedure(list_creator), bind(c) :: nearcell_neighbor_list_create, nearcell_csr_list_create, &
    nearcell_nearest_list_create
  procedure(destroyer), bind(c) :: nearcell_neighbor_list_destroy, nearcell_csr_list_destroy, &
    nearcell_nearest_list_destroy, nearcell_exclusions_destroy, nearcell_searcher_destroy, &
    nearcell_verlet_list_destroy, nearcell_verlet_rows_destroy, nearcell_grid_destroy
  procedure(radius_search), bind(c) :: nearcell_within, nearcell_within_csr
  procedure(plain_step), bind(c) :: nearcell_verlet_list_update, nearcell_verlet_list_rebuild, &
    nearcell_verlet_rows_rebuild, nearcell_grid_rebuild
  procedure(answered_step), bind(c) :: nearcell_verlet_list_needs_rebuild, &
    nearcell_verlet_rows_needs_rebuild, nearcell_verlet_rows_update
  procedure(rebuild_count), bind(c) :: nearcell_verlet_list_rebuilds, nearcell_verlet_rows_rebuilds
  procedure(creator_with_settings), bind(c) :: nearcell_searcher_create, nearcell_grid_create
  procedure(field_call), bind(c) :: nearcell_verlet_rows_extend, &
    nearcell_verlet_rows_fold_doubles, nearcell_verlet_rows_fold_floats, nearcell_grid_reorder
  procedure(exact_step), bind(c) :: nearcell_verlet_list_update_exact, &
    nearcell_verlet_list_update_exact_csr

  interface
    type(c_ptr) function nearcell_error_message() bind(c)
      import
    end function

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function

    integer(c_int) function nearcell_exclusions_create(pairs, count, exclusions) bind(c)
      import
      integer(c_int64_t), intent(in) :: pairs(*)
      integer(c_size_t), value :: count
      type(c_ptr), intent(out) :: exclusions
    end function

    integer(c_int) function nearcell_neighbor_list_view(list, view) bind(c)
      import
      type(c_ptr), value :: list
      type(c_neighbor_view), intent(out) :: view
    end function

    integer(c_int) function nearcell_neighbor_list_row(list, i, row) bind(c)
      import
      type(c_ptr), value :: list
      integer(c_size_t), value :: i
      type(c_row), intent(out) :: row
    end function

    integer(c_int) function nearcell_neighbor_list_shifts(list, i, shifts, capacity) bind(c)
      import
      type(c_ptr), value :: list
      integer(c_size_t), value :: i, capacity
      integer(c_int32_t), intent(out) :: shifts(*)
    end function

    integer(c_int) function nearcell_csr_list_view(list, view) bind(c)
      import
      type(c_ptr), value :: list
      type(c_csr_view), intent(out) :: view
    end function

    integer(c_int) function nearcell_nearest_list_view(list, view) bind(c)
      import
      type(c_ptr), value :: list
      type(c_nearest_view), intent(out) :: view
    end function

    integer(c_int) function nearcell_nearest(searcher, points, k, options, list) bind(c)
      import
      type(c_ptr), value :: searcher, list
      type(c_points), intent(in) :: points
      integer(c_int64_t), value :: k
      type(c_nearest_options), intent(in) :: options
    end function

    integer(c_int) function nearcell_verlet_list_create(cutoff, skin, options, settings, verlet) &
        bind(c)
      import
      type(c_cutoff), intent(in) :: cutoff
      real(c_double), value :: skin
      type(c_verlet_options), intent(in) :: options
      type(c_settings), intent(in) :: settings
      type(c_ptr), intent(out) :: verlet
    end function

    integer(c_int) function nearcell_verlet_list_padded(verlet, list) bind(c)
      import
      type(c_ptr), value :: verlet
      type(c_ptr), intent(out) :: list
    end function

    integer(c_int) function nearcell_verlet_list_copy_padded(verlet, list) bind(c)
      import
      type(c_ptr), value :: verlet, list
    end function

    integer(c_int) function nearcell_verlet_rows_create(cutoff, skin, options, row_options, &
                                                        settings, rows) bind(c)
      import
      type(c_cutoff), intent(in) :: cutoff
      real(c_double), value :: skin
      type(c_verlet_options), intent(in) :: options
      type(c_row_options), intent(in) :: row_options
      type(c_settings), intent(in) :: settings
      type(c_ptr), intent(out) :: rows
    end function

    integer(c_int) function nearcell_verlet_rows_view(rows, view) bind(c)
      import
      type(c_ptr), value :: rows
      type(c_sites_view), intent(out) :: view
    end function

    integer(c_int) function nearcell_grid_order(grid, order, size) bind(c)
      import
      type(c_ptr), value :: grid
      type(c_ptr), intent(out) :: order
      integer(c_size_t), intent(out) :: size
    end function
  end interface
end module

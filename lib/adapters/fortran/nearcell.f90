!> nearcell for Fortran: points are xyz(3, n), and indices, rows and types count from 1. This is
!> the only module to use. The others are its parts, and may change.
module nearcell
  use nearcell_bindings, only: nearcell_ok, nearcell_input_error, nearcell_limit_error, &
    nearcell_out_of_memory, nearcell_other_error
  use nearcell_grids, only: nearcell_grid
  use nearcell_lists, only: nearcell_radius_list, nearcell_neighbor_list, nearcell_csr_list, &
    nearcell_nearest_list
  use nearcell_rules, only: nearcell_cutoff, nearcell_by_type, nearcell_by_type_squared, &
    nearcell_sum_of_radii, nearcell_max_of_radii, nearcell_query_radius, nearcell_exclusions, &
    nearcell_settings
  use nearcell_searches, only: nearcell_searcher
  use nearcell_verlet, only: nearcell_verlet_list
  use nearcell_site_rows, only: nearcell_verlet_rows
  implicit none
end module

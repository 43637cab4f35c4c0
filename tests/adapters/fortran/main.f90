!> Runs the test that its argument names.
program fortran_tests
  use error_tests
  use search_tests
  use site_rows_tests
  use verlet_tests
  implicit none
  character(40) :: name

  call get_command_argument(1, name)
  select case (name)
  case ('radius'); call test_radius()
  case ('layouts'); call test_layouts()
  case ('rules'); call test_rules()
  case ('ghosts'); call test_ghosts()
  case ('nearest'); call test_nearest()
  case ('verlet'); call test_verlet()
  case ('sites'); call test_sites()
  case ('history'); call test_history()
  case ('grid'); call test_grid()
  case ('errors'); call test_errors()
  case ('lifetimes'); call test_lifetimes()
  case default; call test_stopping(name)
  end select
end program

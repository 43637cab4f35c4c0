! The points and the cell, as every step of a Verlet list takes them.
class(*), intent(in), target :: xyz(:, :)
real(c_double), intent(in), optional, contiguous, target :: cell(..), radii(:)
logical, intent(in), optional :: periodic(:)
integer(c_int32_t), intent(in), optional :: types(:)
integer(c_int64_t), intent(in), optional, contiguous, target :: ids(:)
integer(c_int32_t), intent(in), optional, contiguous, target :: images(:, :)
integer, intent(in), optional :: owned

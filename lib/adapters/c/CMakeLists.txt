# The C interface is part of the library itself.
target_sources(nearcell PRIVATE
  boundary.cpp grid.cpp inputs.cpp lists.cpp search.cpp verlet.cpp verlet_rows.cpp)

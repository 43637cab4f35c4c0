add_library(nearcell_io STATIC EXCLUDE_FROM_ALL
  frames.cpp
  list_writer.cpp
  npy.cpp
  output.cpp
  text.cpp
  xyz.cpp
  xyz_header.cpp)
nearcell_configure(nearcell_io)
target_link_libraries(nearcell_io PUBLIC nearcell)

nearcell_require(ZLIB zlib1g-dev)
nearcell_require(Iconv libc6-dev)
nearcell_require(Threads libc6-dev)
add_library(nearcell_io STATIC EXCLUDE_FROM_ALL
  column_values.cpp
  columns.cpp
  coordinate.cpp
  csv_list.cpp
  file_cell.cpp
  file_error.cpp
  frames.cpp
  gro.cpp
  input.cpp
  ipi.cpp
  lammps_atom_style.cpp
  lammps_data.cpp
  lammps_dump.cpp
  npy.cpp
  npy_list.cpp
  output.cpp
  pdb.cpp
  pdb_atom.cpp
  ply.cpp
  ply_header.cpp
  records.cpp
  scanner.cpp
  table.cpp
  table_cells.cpp
  table_columns.cpp
  table_names.cpp
  table_row.cpp
  table_sample.cpp
  table_transposed.cpp
  text.cpp
  tinker.cpp
  unsupported_formats.cpp
  xyz.cpp
  xyz_cell.cpp
  xyz_columns.cpp
  xyz_header.cpp)
nearcell_configure(nearcell_io)
target_compile_options(nearcell_io PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
target_link_libraries(nearcell_io PUBLIC nearcell Threads::Threads PRIVATE ZLIB::ZLIB Iconv::Iconv)

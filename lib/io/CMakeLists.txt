nearcell_require(ZLIB zlib1g-dev)
nearcell_require(Iconv libc6-dev)
nearcell_require(Threads libc6-dev)
add_library(nearcell_io STATIC EXCLUDE_FROM_ALL
  file_cell.cpp
  file_error.cpp
  frames.cpp
  input.cpp
  npy.cpp
  ply.cpp
  ply_header.cpp
  unsupported_formats.cpp
  md/gro.cpp
  md/ipi.cpp
  md/lammps_atom_style.cpp
  md/lammps_data.cpp
  md/lammps_dump.cpp
  md/pdb.cpp
  md/pdb_atom.cpp
  output/csv_list.cpp
  output/npy_list.cpp
  output/output.cpp
  table/table.cpp
  table/table_cells.cpp
  table/table_columns.cpp
  table/table_names.cpp
  table/table_row.cpp
  table/table_sample.cpp
  table/table_transposed.cpp
  text/column_values.cpp
  text/columns.cpp
  text/coordinate.cpp
  text/records.cpp
  text/scanner.cpp
  text/text.cpp
  xyz/tinker.cpp
  xyz/xyz.cpp
  xyz/xyz_cell.cpp
  xyz/xyz_columns.cpp
  xyz/xyz_header.cpp)
nearcell_configure(nearcell_io)
target_compile_options(nearcell_io PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O2>)
target_link_libraries(nearcell_io PUBLIC nearcell Threads::Threads PRIVATE ZLIB::ZLIB Iconv::Iconv)

nbodymark_module(table
  SOURCES aligned.cpp append_file.cpp cells.cpp table_reader.cpp text_file.cpp
  PUBLIC nbodymark::core)

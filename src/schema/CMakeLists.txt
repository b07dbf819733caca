nbodymark_module(schema
  SOURCES collective_row.cpp nbody_row.cpp operations.cpp result_files.cpp run_record.cpp
  PUBLIC nbodymark::table
  PRIVATE nlohmann_json::nlohmann_json)

nbodymark_module(schema
  SOURCES nbody_row.cpp result_files.cpp run_record.cpp
  PUBLIC nbodymark::table
  PRIVATE nlohmann_json::nlohmann_json)

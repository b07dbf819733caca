nbodymark_module(fit FOLDERS model/fit
  PRIVATE nbodymark::core nbodymark::stats Eigen3::Eigen OpenMP::OpenMP_CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 15 warns of Eigen's unrolled loops for sizes that the small vectors never have.
  target_compile_options(nbodymark_fit PRIVATE -Wno-array-bounds)
endif()

nbodymark_module(report FOLDERS cases summary compare verdict model model/step page print whatif
  PUBLIC nbodymark::diagnose nbodymark::stats
  PRIVATE nbodymark::fit nlohmann_json::nlohmann_json)

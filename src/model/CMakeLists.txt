nbodymark_module(model
  SOURCES consensus.cpp formula.cpp model.cpp search.cpp
  PRIVATE nbodymark::core nbodymark::stats Eigen3::Eigen OpenMP::OpenMP_CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 15 warns of Eigen's unrolled loops for sizes that the small vectors never have.
  target_compile_options(nbodymark_model PRIVATE -Wno-array-bounds)
endif()

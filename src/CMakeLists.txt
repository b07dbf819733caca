set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} -ffp-contract=off" flags)
add_custom_target(nbodymark_build_info BYPRODUCTS ${build_info} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${build_info}
          -DVERSION=${PROJECT_VERSION} "-DFLAGS=${flags}"
          "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
          -P ${PROJECT_SOURCE_DIR}/cmake/WriteBuildInfo.cmake)

nbodymark_module(core FOLDERS core SOURCES ${build_info} PUBLIC fmt::fmt PRIVATE CLI11::CLI11)
add_dependencies(nbodymark_core nbodymark_build_info)
nbodymark_module(stats FOLDERS stats)
nbodymark_module(table FOLDERS table PUBLIC nbodymark::core)
nbodymark_module(schema FOLDERS schema PUBLIC nbodymark::table PRIVATE nlohmann_json::nlohmann_json)

nbodymark_module(results FOLDERS results results/import
  PUBLIC nbodymark::schema PRIVATE nlohmann_json::nlohmann_json)
nbodymark_module(diagnose FOLDERS diagnose PUBLIC nbodymark::results nbodymark::stats)

nbodymark_module(power FOLDERS power PUBLIC nbodymark::core PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
nbodymark_module(comm FOLDERS comm PUBLIC nbodymark::schema
  PRIVATE Hwloc::Hwloc MPI::MPI_CXX OpenMP::OpenMP_CXX)
if(NBODYMARK_HAS_CUDA)
  nbodymark_module(gpu FOLDERS gpu PUBLIC nbodymark::comm nbodymark::cuda_kernels)
endif()
add_subdirectory(transport)
nbodymark_module(session FOLDERS session PUBLIC nbodymark::comm PRIVATE MPI::MPI_CXX)

foreach(module report nbody sweep tune health profile)
  add_subdirectory(${module})
endforeach()

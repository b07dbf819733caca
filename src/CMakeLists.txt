set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} -ffp-contract=off" flags)
add_custom_target(nbodymark_build_info BYPRODUCTS ${build_info} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${build_info}
          -DVERSION=${PROJECT_VERSION} "-DFLAGS=${flags}"
          "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
          -P ${PROJECT_SOURCE_DIR}/cmake/WriteBuildInfo.cmake)

nbodymark_module(core
  SOURCES ${build_info} core/error.cpp core/machine.cpp core/progress.cpp core/quantity.cpp
          core/text.cpp
  PUBLIC fmt::fmt)
add_dependencies(nbodymark_core nbodymark_build_info)

foreach(module stats model table schema power comm gpu transport nbody collective analysis)
  add_subdirectory(${module})
endforeach()

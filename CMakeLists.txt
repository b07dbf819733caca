cmake_minimum_required(VERSION 3.25)
project(nbodymark VERSION 0.1.0 LANGUAGES CXX)

include(CTest)
include(cmake/CompilerOptions.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

add_subdirectory(kernels)
add_subdirectory(src)
add_subdirectory(bench)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()

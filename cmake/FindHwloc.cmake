# Defines Hwloc::Hwloc. hwloc has no CMake package, and its .pc file does not serve a cross build.
find_path(Hwloc_INCLUDE_DIR hwloc.h)
find_path(Hwloc_CONFIG_DIR hwloc/autogen/config.h HINTS ${Hwloc_INCLUDE_DIR})  # apart on Debian
find_library(Hwloc_LIBRARY hwloc)

if(Hwloc_CONFIG_DIR)
  file(STRINGS ${Hwloc_CONFIG_DIR}/hwloc/autogen/config.h line REGEX "define HWLOC_VERSION ")
  string(REGEX MATCH "[0-9][0-9.]*" Hwloc_VERSION "${line}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Hwloc
  REQUIRED_VARS Hwloc_LIBRARY Hwloc_INCLUDE_DIR Hwloc_VERSION VERSION_VAR Hwloc_VERSION)

if(Hwloc_FOUND AND NOT TARGET Hwloc::Hwloc)
  add_library(Hwloc::Hwloc UNKNOWN IMPORTED)
  set_target_properties(Hwloc::Hwloc PROPERTIES IMPORTED_LOCATION ${Hwloc_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES "${Hwloc_INCLUDE_DIR};${Hwloc_CONFIG_DIR}")
endif()

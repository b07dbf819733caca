option(NBODYMARK_UNITY_BUILD "Compile each folder's sources as one file" ON)

# One static library per folder, nbodymark::NAME, so that the linker enforces the layering.
# It takes every source in FOLDERS but the *_absent.cpp, which stand in for what a build lacks.
# A folder's sources are compiled as one file, since most of the time goes on the libraries' headers.
function(nbodymark_module name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "FOLDERS;SOURCES;PUBLIC;PRIVATE")
  foreach(folder ${ARG_FOLDERS})
    file(GLOB found CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu)
    list(FILTER found EXCLUDE REGEX "_absent\\.cpp$")
    list(APPEND ARG_SOURCES ${found})
    list(FILTER found INCLUDE REGEX "\\.cpp$")
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${found} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  add_library(nbodymark_${name} STATIC ${ARG_SOURCES})
  set_target_properties(nbodymark_${name} PROPERTIES UNITY_BUILD ${NBODYMARK_UNITY_BUILD}
                                                     UNITY_BUILD_MODE GROUP)
  add_library(nbodymark::${name} ALIAS nbodymark_${name})
  target_include_directories(nbodymark_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                                      ${PROJECT_SOURCE_DIR})
  target_link_libraries(nbodymark_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

function(nbodymark_executable name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

# What users run. The target `programs` builds these alone.
add_custom_target(programs)
function(nbodymark_program name)
  nbodymark_executable(${name} ${ARGN})
  add_dependencies(programs ${name})
  # A site's MPI and NCCL are seldom on the loader's path.
  set_target_properties(${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${name} DESTINATION bin)
endfunction()

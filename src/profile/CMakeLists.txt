nbodymark_module(profile FOLDERS . PUBLIC nbodymark::schema nbodymark::power
  PRIVATE nlohmann_json::nlohmann_json)

# It goes into the user's application, so it links only MPI. nbodymark-profile finds it in ../lib.
add_library(nbodymark-pmpi MODULE library/lifetime.cpp library/wrappers.cpp)
target_include_directories(nbodymark-pmpi PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(nbodymark-pmpi PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})
set_target_properties(nbodymark-pmpi PROPERTIES CXX_VISIBILITY_PRESET hidden
                      VISIBILITY_INLINES_HIDDEN ON INSTALL_RPATH_USE_LINK_PATH ON
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(nbodymark_profile nbodymark-pmpi)
install(TARGETS nbodymark-pmpi DESTINATION lib)

configure_file(nbodymark-plot ${PROJECT_BINARY_DIR}/bin/nbodymark-plot COPYONLY)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} nbodymark_plot/*.py)
foreach(module ${modules})
  configure_file(${module} ${PROJECT_BINARY_DIR}/share/nbodymark/${module} COPYONLY)
endforeach()

install(PROGRAMS nbodymark-plot DESTINATION bin)
install(DIRECTORY nbodymark_plot DESTINATION share/nbodymark FILES_MATCHING PATTERN "*.py")

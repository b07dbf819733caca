configure_file(nbodymark-plot ${PROJECT_BINARY_DIR}/bin/nbodymark-plot COPYONLY)
foreach(module __init__ __main__ charts figures heat_map models page report)
  configure_file(nbodymark_plot/${module}.py
                 ${PROJECT_BINARY_DIR}/share/nbodymark/nbodymark_plot/${module}.py COPYONLY)
endforeach()

install(PROGRAMS nbodymark-plot DESTINATION bin)
install(DIRECTORY nbodymark_plot DESTINATION share/nbodymark FILES_MATCHING PATTERN "*.py")

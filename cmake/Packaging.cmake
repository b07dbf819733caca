install(FILES README.md CHANGELOG.md LICENSE CITATION.cff DESTINATION share/doc/nbodymark)
install(DIRECTORY scripts/slurm DESTINATION share/nbodymark USE_SOURCE_PERMISSIONS)
# The Spack recipe builds the clone that holds it, so it is of no use in a prefix.
install(DIRECTORY docs examples results DESTINATION share/doc/nbodymark
        PATTERN __pycache__ EXCLUDE PATTERN spack EXCLUDE)

# bash-completion loads the file that has the command's name.
get_target_property(programs programs MANUALLY_ADDED_DEPENDENCIES)
list(APPEND programs nbodymark-plot)
list(JOIN programs " " PROGRAMS)
set(completions share/bash-completion/completions)
foreach(program ${programs})
  configure_file(cmake/completion.bash.in ${completions}/${program} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${completions}/${program} DESTINATION ${completions})
endforeach()

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/build")
include(CPack)

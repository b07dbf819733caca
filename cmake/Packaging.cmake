install(FILES README.md LICENSE DESTINATION share/doc/nbodymark)
install(DIRECTORY scripts/slurm DESTINATION share/nbodymark USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs examples results DESTINATION share/doc/nbodymark)

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/build")
include(CPack)

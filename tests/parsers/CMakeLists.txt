nbodymark_module(parser_properties SOURCES properties.cpp
  PRIVATE nbodymark::report nbodymark::nbody_main nbodymark::sweep)
nbodymark_test(parser_tests LABEL unit SOURCES properties_test.cpp
  LIBRARIES nbodymark::parser_properties)
target_compile_definitions(parser_tests PRIVATE SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")

# An object in every build, so that it is compiled and linted; a program in the preset `fuzz`.
add_library(fuzz_entry OBJECT fuzz_entry.cpp)
target_link_libraries(fuzz_entry PUBLIC nbodymark::parser_properties)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(fuzz-parsers)
  target_link_libraries(fuzz-parsers PRIVATE fuzz_entry -fsanitize=fuzzer)
  # No parser runs a kernel, and with sanitizers the SIMD targets take many minutes to compile.
  target_compile_options(nbodymark_cpu_kernels PRIVATE -fno-sanitize=all)
endif()

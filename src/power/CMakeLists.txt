find_package(Threads REQUIRED)
nbodymark_module(power
  SOURCES meter.cpp nvml_source.cpp survey.cpp sysfs_sources.cpp
  PUBLIC nbodymark::core
  PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

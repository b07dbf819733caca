nbodymark_module(stats SOURCES median.cpp)

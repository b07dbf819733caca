nbodymark_module(stats SOURCES interval.cpp median.cpp rank_test.cpp stragglers.cpp)

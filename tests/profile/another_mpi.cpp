// To the profiler, a library that defines this function is an MPI.
extern "C" int PMPI_Comm_size() { return 0; }  // NOLINT(*-identifier-naming)

nbodymark_module(comm
  SOURCES affinity.cpp clock.cpp communicator.cpp cores.cpp describe_run.cpp job.cpp native.cpp
          thread_team.cpp watchdog.cpp
  PUBLIC nbodymark::schema
  PRIVATE MPI::MPI_CXX OpenMP::OpenMP_CXX)

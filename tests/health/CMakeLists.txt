nbodymark_executable(faulty-health faulty_health.cpp nbodymark::health_main nbodymark::faulty_backends)
add_library(made_up_hosts MODULE made_up_hosts.cpp)
target_link_libraries(made_up_hosts PRIVATE MPI::MPI_CXX)

nbodymark_test(health_unit_tests LABEL unit SOURCES plan_test.cpp LIBRARIES nbodymark::health)
nbodymark_test(inventory_tests LABEL mpi SOURCES inventory_job_test.cpp inventory_verdict_test.cpp
  LIBRARIES nbodymark::diagnose nbodymark::health)
nbodymark_test(health_tests LABEL mpi SOURCES job_test.cpp)
nbodymark_test(early_end_tests LABEL mpi SOURCES early_end_test.cpp LIBRARIES nbodymark::diagnose)

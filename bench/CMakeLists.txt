nbodymark_module(nbody_main SOURCES flags/nbody.cpp PUBLIC nbodymark::nbody)
nbodymark_program(nbodymark nbodymark.cpp nbodymark::nbody_main)

nbodymark_module(sweep_main SOURCES flags/sweep.cpp PUBLIC nbodymark::tune)
foreach(program sweep allreduce bcast allgather)
  nbodymark_program(nbodymark-${program} ${program}.cpp nbodymark::sweep_main)
endforeach()

nbodymark_module(health_main SOURCES flags/health.cpp PUBLIC nbodymark::health)
nbodymark_program(nbodymark-health health.cpp nbodymark::health_main)

nbodymark_module(report_commands FOLDERS report PUBLIC nbodymark::report)
nbodymark_program(nbodymark-report report.cpp nbodymark::report_commands)

nbodymark_program(nbodymark-profile profile.cpp nbodymark::profile)

include(peer_names.cmake)

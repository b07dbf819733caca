nbodymark_module(command_line SOURCES command_line.cpp PUBLIC nbodymark::core PRIVATE CLI11::CLI11)
nbodymark_module(mpi_main SOURCES mpi_main.cpp PUBLIC nbodymark::comm)

nbodymark_module(nbody_main SOURCES nbody_flags.cpp nbody_main.cpp
  PUBLIC nbodymark::nbody PRIVATE nbodymark::command_line nbodymark::mpi_main)
nbodymark_program(nbodymark nbodymark.cpp nbodymark::nbody_main)

nbodymark_module(sweep_main SOURCES peer_flags.cpp sweep_flags.cpp sweep_main.cpp
  PUBLIC nbodymark::collective PRIVATE nbodymark::command_line nbodymark::mpi_main)
foreach(program sweep allreduce bcast allgather)
  nbodymark_program(nbodymark-${program} ${program}.cpp nbodymark::sweep_main)
endforeach()

nbodymark_program(nbodymark-report report.cpp nbodymark::analysis nbodymark::command_line)


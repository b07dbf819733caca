nbodymark_module(collective
  SOURCES buffers.cpp fusion.cpp host_fabric.cpp imb_printer.cpp lateness.cpp
          nccl_printer.cpp pair_ends.cpp pair_matrix.cpp pair_printer.cpp pair_recorder.cpp pairs.cpp
          plan.cpp recorder.cpp rows.cpp sizes.cpp step_printer.cpp sweep.cpp timer.cpp
  PUBLIC nbodymark::transport
  PRIVATE nbodymark::stats)

if(NBODYMARK_HAS_CUDA)
  target_sources(nbodymark_collective PRIVATE gpu_fabric.cpp pattern_kernels.cu)
else()
  target_sources(nbodymark_collective PRIVATE gpu_fabric_absent.cpp)
endif()

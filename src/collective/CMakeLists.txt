nbodymark_module(collective
  SOURCES buffers.cpp gpu_fabric_absent.cpp host_fabric.cpp imb_printer.cpp lateness.cpp
          nccl_printer.cpp plan.cpp recorder.cpp sizes.cpp sweep.cpp timer.cpp
  PUBLIC nbodymark::transport
  PRIVATE nbodymark::stats)

nbodymark_module(nbody
  SOURCES agreement.cpp allgather.cpp backend.cpp body_columns.cpp body_file.cpp body_limits.cpp
          body_source.cpp cases.cpp copies.cpp cpu_device.cpp driver.cpp exchange.cpp force_check.cpp
          integrator.cpp ledger.cpp listing.cpp patch_plan.cpp peak.cpp plummer.cpp preflight.cpp
          resume.cpp ring.cpp rows.cpp simulation.cpp summary.cpp totals.cpp trial.cpp
          trial_power.cpp units.cpp
  PUBLIC nbodymark::power nbodymark::transport
  PRIVATE nbodymark::cpu_kernels nbodymark::stats)

if(NBODYMARK_HAS_CUDA)
  target_sources(nbodymark_nbody PRIVATE cuda_device.cpp gpu_backends.cpp)
else()
  target_sources(nbodymark_nbody PRIVATE gpu_backends_absent.cpp)
endif()

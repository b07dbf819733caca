#include "bench/flags/sweep.hpp"

#include "src/sweep/frontends/dialect.hpp"
#include "src/sweep/run/sweep.hpp"
#include "src/tune/libraries/library.hpp"
#include "src/tune/tuning.hpp"

namespace nbodymark {

int sweep_main(int argc, char** argv, std::string_view only) {
  const std::string name = std::filesystem::path(argv[0]).filename();
  if (only.empty() && is_peer_name(name)) only = name;
  SweepRequest request;
  const auto parse = [&](std::span<const std::string> arguments) {
    auto text = parse_sweep_flags(arguments, only, request);
    if (const auto* tuning = std::get_if<TuningRequest>(&request.mode))
      prepare_tuning(request.backend.transport_name(), tuning->file);
    if (!text && request.backend.transport == TransportKind::cuda_mpi) prepare_cuda_mpi();
    return text;
  };
  return session_main(argc, argv, Threading::single, parse, request.session, [&](Session& session) {
    run_sweep(
        session, request,
        [&](SweepBackendKind& kind, const std::string& transport, const std::vector<Series>& plan) {
          const TuningContext context{session,          kind,
                                      transport,        request.trials,
                                      request.profiled, request.profile_file.has_value()};
          const auto* tuning = std::get_if<TuningRequest>(&request.mode);
          if (tuning == nullptr) return check_guidelines(context, plan);
          tune(context, plan, tuning->file, request.tasks_were_named);
        });
  });
}

}  // namespace nbodymark

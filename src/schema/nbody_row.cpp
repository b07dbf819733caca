#include "nbodymark/schema/nbody_row.hpp"

#include <fmt/format.h>

#include "src/schema/csv_fields.hpp"

namespace nbodymark {
namespace {

std::vector<CsvField> fields_of(const NbodyRow& row) {
  return {
      {"backend", row.backend},
      {"N", row.bodies},
      {"trial", row.trial},
      {"steps", row.steps},
      {"warmup_steps", row.warmup_steps},
      {"seconds", row.seconds},
      {"seconds_per_step", row.seconds_per_step},
      {"interactions_per_second", row.interactions_per_second},
      {"checksum", row.checksum},
      {"cpu_threads", row.cpu_threads},
      {"mpi_ranks", row.mpi_ranks},
      {"precision", row.precision},
      {"kernel", row.kernel},
      {"integrator", row.integrator},
      {"exchange", row.exchange},
      {"dt", row.dt},
      {"softening", row.softening},
      {"gravity", row.gravity},
      {"input", row.input},
      {"isa", row.isa},
      {"device", row.device},
      {"host", row.host},
      {"hosts", row.hosts},
      {"gpus", row.gpus},
      {"cpu_ghz", row.cpu_ghz},
      {"peak_fraction", row.peak_fraction},
      {"force_error", row.force_error},
      {"energy_drift", row.energy_drift},
      {"state_hash", format_hash(row.state_hash)},
      {"comm_seconds", row.comm_seconds},
      {"slowest_host", row.slowest_host},
      {"power_sys", row.power_sys},
      {"power_cpu", row.power_cpu},
      {"power_mem", row.power_mem},
      {"power_gpu", row.power_gpu},
      {"energy_joules", row.energy_joules},
      {"status", row.wrong ? "wrong" : "ok"},
      {"label", row.label},
      {"run_id", row.run_id},
      {"copy", row.copy},
  };
}

}  // namespace

std::string nbody_csv_header() { return join_fields(fields_of({}), &CsvField::name); }

std::string csv_line(const NbodyRow& row) { return join_fields(fields_of(row), &CsvField::cell); }

std::string format_hash(std::uint64_t hash) { return fmt::format("0x{:016x}", hash); }

}  // namespace nbodymark

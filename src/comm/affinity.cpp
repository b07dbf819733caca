#include "nbodymark/comm/affinity.hpp"

#include <omp.h>
#include <sched.h>

#include <array>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

constexpr int kMostCpus = 8192;  // Linux's largest NR_CPUS
using Mask = std::array<cpu_set_t, kMostCpus / CPU_SETSIZE>;

}  // namespace

CpuSet cpus_of(pid_t process) {
  Mask mask{};
  sched_getaffinity(process, sizeof mask, mask.data());
  CpuSet cpus;
  for (int cpu = 0; cpu < kMostCpus; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

CpuSet thread_cpus() { return cpus_of(0); }

CpuSet process_cpus() {
  // Under OMP_PROC_BIND the runtime has already narrowed this thread to the first place.
  std::vector<CpuSet> places(omp_get_num_places());
  for (int place = 0; place < std::ssize(places); ++place) {
    places[place].resize(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, places[place].data());
  }
  return places.empty() ? thread_cpus() : union_of(places);
}

Pinning pinning_asked() {
  if (omp_get_proc_bind() != omp_proc_bind_false) return Pinning::openmp;
  return environment_variable("OMP_PROC_BIND") ? Pinning::none : Pinning::ours;
}

void bind_thread(const CpuSet& cpus) {
  Mask mask{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  sched_setaffinity(0, sizeof mask, mask.data());
}

}  // namespace nbodymark

#include "kernels/cpu/kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <utility>

// Highway includes this file again for each SIMD target.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// For a lambda in a kernel.
#define NBODYMARK_INLINE HWY_ATTR __attribute__((always_inline))

// In order of use. They have no include guards, because each is compiled once per target.
#include "kernels/cpu/vectors-inl.hpp"
#include "kernels/cpu/inverse_cube-inl.hpp"
#include "kernels/cpu/schedule-inl.hpp"
#include "kernels/cpu/row_group-inl.hpp"
#include "kernels/cpu/weight_buffer-inl.hpp"
#include "kernels/cpu/tile_sums-inl.hpp"
#include "kernels/cpu/pulls-inl.hpp"
#include "kernels/cpu/fast_forces-inl.hpp"
#include "kernels/cpu/pipelined_forces-inl.hpp"
#include "kernels/cpu/exact_forces-inl.hpp"
#include "kernels/cpu/pair_sums-inl.hpp"
#include "kernels/cpu/update-inl.hpp"
#include "kernels/cpu/peak-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

template <class T, Form kForm>
Kernels::AddForces fast_kernel([[maybe_unused]] bool spare_adders) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if (spare_adders) return add_pipelined_forces<T, kForm>;
#endif
  return add_fast_forces<T, kForm>;
}

template <class T>
Kernels kernels_in(bool spare_adders) {
  return {.symmetric = fast_kernel<T, Form::accelerations>(spare_adders),
          .symmetric_forces = fast_kernel<T, Form::forces>(spare_adders),
          .direct = fast_kernel<T, Form::one_sided>(spare_adders),
          .exact = add_exact_forces<T>,
          .pair_sums = sum_pairs<T>,
          .update = apply_update<T>,
          .issue_multiply_adds = issue_multiply_adds<T>,
          .lanes = hn::Lanes(Tag<T>()),
          .tile_columns = kTileColumns<T>,
          .weight_flops = kWeightFlops<T>,
          .flops_saved_by_forces = kAddedAxes + (kFirstRowDivides<T> ? 0.5 : 0)};
}

Kernels target_kernels(Precision precision, bool spare_adders) {
  return precision == Precision::fp64 ? kernels_in<double>(spare_adders)
                                      : kernels_in<float>(spare_adders);
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nbodymark::cpu {

HWY_EXPORT(target_kernels);

std::vector<std::string> available_isas() {
  std::vector<std::string> names;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    names.emplace_back(hwy::TargetName(target));
  }
  return names;
}

bool has_spare_adders() {
#if HWY_ARCH_X86
  return __builtin_cpu_is("amd") != 0;
#else
  return false;
#endif
}

Kernels kernels_for(const std::string& isa, Precision precision, bool spare_adders) {
  const auto& table = HWY_DISPATCH_TABLE(target_kernels);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    if (isa != hwy::TargetName(target)) continue;
    // A local choice, unlike Highway's global one, lets cases on different targets interleave.
    hwy::ChosenTarget choice;
    choice.Update(target);
    return table[std::size(table) == 1 ? 0 : choice.GetIndex()](precision, spare_adders);
  }
  throw std::invalid_argument("this CPU cannot run the SIMD target " + isa);
}

}  // namespace nbodymark::cpu
#endif

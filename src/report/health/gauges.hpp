#pragma once

#include <array>
#include <string_view>

#include "nbodymark/report/slow_copies.hpp"
#include "nbodymark/schema/columns.hpp"

namespace nbodymark {

/// A figure by which the hosts of a check are held against each other.
struct Gauge {
  std::string_view check;
  ResultKind kind;
  std::string_view column;
  std::string_view figure;
  std::string_view unit;
  double least_share;  ///< of the usual rate; 0 for a figure that is shown, and not judged
  std::string_view cause;
};

/// A check's first is the one that stands for a healthy host. Links are judged by PairMatrix, and
/// their share is that of a rate which sinks.
// clang-format off
inline constexpr std::array<Gauge, 8> kGauges{{
    {"compute", ResultKind::nbody, "interactions_per_second", "rate", "interactions/s",
     kLeastShareOfUsual, "a throttled or busy processor"},
    {"memory", ResultKind::probe, "triad_gbs", "triad", "GB/s",
     kLeastShareOfUsual, "a missing channel or a slow module"},
    // The rate is the share of the time that is left, so this is 5 points more than is usual.
    {"noise", ResultKind::probe, "lost_percent", "time lost", "%",
     0.95, "a stray process, or interrupts"},
    {"noise", ResultKind::probe, "longest_pause_us", "longest pause", "us", 0, ""},
    {"links", ResultKind::collective, "t_avg_us", "latency", "us",
     0.75, "its adapter, cable or switch port"},
    {"gpu", ResultKind::nbody, "interactions_per_second", "rate", "interactions/s",
     kLeastShareOfUsual, "a throttled or shared GPU"},
    // A lost generation, or half the lanes, halves these.
    {"gpu", ResultKind::probe, "to_gpu_gbs", "copy to GPU", "GB/s",
     0.75, "a narrow or slow PCIe link"},
    {"gpu", ResultKind::probe, "from_gpu_gbs", "copy from GPU", "GB/s",
     0.75, "a narrow or slow PCIe link"}}};
// clang-format on

}  // namespace nbodymark

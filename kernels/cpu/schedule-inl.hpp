// How each SIMD target orders the fast kernels' work. scripts/cycle-check models the choices.
// AMD's cores with AVX-512 have an order of their own, in pipelined_forces-inl.hpp.

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

/// A weight is a long chain of results, and chains that wait fill a core's scheduler.
enum class Schedule {
  in_turn,       ///< row after row, where the scheduler is large
  staggered,     ///< each row's turn also begins the next two rows', which takes registers
  weights_first  ///< in a loop of their own, so that both loops have short chains
};

struct Tuning {
  Schedule schedule;
  std::size_t group_rows;
  /// GCC would broadcast the rows ahead of the loop and spill them. Fetching a spilt SVE vector
  /// takes three instructions, and a broadcast one.
  bool broadcasts_in_loop = false;
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
inline constexpr Tuning kTuning{Schedule::staggered, 4};
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3    // 16 registers
inline constexpr Tuning kTuning{Schedule::weights_first, 2};
#elif HWY_ARCH_ARM_A64 && HWY_TARGET == HWY_SVE  // what A64FX runs
inline constexpr Tuning kTuning{Schedule::weights_first, 4};
#else
inline constexpr Tuning kTuning{Schedule::in_turn, 4, HWY_ARCH_ARM_A64 && HWY_TARGET < HWY_SVE};
#endif

inline constexpr std::size_t kGroupRows = kTuning.group_rows;
inline constexpr bool kWeightsFirst = kTuning.schedule == Schedule::weights_first;

inline constexpr bool kFewRegisters = kEstimateBits == 11;  // x86 before AVX-512

// There an fp64 estimate is dear, and the divider would stand idle.
template <class T>
inline constexpr bool kFirstRowDivides = kFewRegisters && std::is_same_v<T, double>;

// Long sweeps pay for summing the rows' lanes, and L2 feeds them as well as L1: seven arrays take
// 112 KiB. Two loops read the columns twice, so there they stay in L1, beside what the loops share.
inline constexpr std::size_t kTileBytes = kFewRegisters ? 2048 : (kWeightsFirst ? 4096 : 16384);
template <class T>
inline constexpr std::size_t kTileColumns = kTileBytes / sizeof(T);

// The second of two loops has few products, so the force form moves only two axes' to the adders.
inline constexpr std::size_t kAddedAxes = kWeightsFirst ? 2 : 3;

template <class T>
inline constexpr double kWeightFlops =
    kFirstRowDivides<T> ? (kDividedWeightFlops + kRefinedWeightFlops<T>) / 2
                        : (kEstimateBits > 0 ? kRefinedWeightFlops<T> : kDividedWeightFlops);

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

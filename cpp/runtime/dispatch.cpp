#include "runtime/dispatch.hpp"

#include <xsimd/xsimd.hpp>

namespace greyfast {

namespace {

std::vector<InstructionSet> detect() {
  std::vector<InstructionSet> sets;
  [[maybe_unused]] const auto cpu = xsimd::available_architectures();
#ifdef GREYFAST_AVX512
  if (cpu.avx512f && cpu.avx512cd && cpu.avx512dq) sets.push_back({"avx512", &avx512::kernels});
#endif
#ifdef GREYFAST_AVX2
  if (cpu.fma3_avx2) sets.push_back({"avx2", &avx2::kernels});
#endif
#ifdef GREYFAST_SSE2
  sets.push_back({"sse2", &sse2::kernels});
#endif
#ifdef GREYFAST_NEON
  sets.push_back({"neon", &neon::kernels});
#endif
  return sets;
}

}  // namespace

const std::vector<InstructionSet>& instruction_sets() {
  static const std::vector<InstructionSet> sets = detect();
  return sets;
}

}  // namespace greyfast

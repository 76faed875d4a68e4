#include "series/schedules.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace greyfast {

namespace {

constexpr double kJitter = 1e-6;  // of a step, for times such as year + month / 12
constexpr double kMostFill = 32;  // grid points to a reading, which bounds the cost of gaps

bool same(const Panel<const Index>& rows, Index a, Index b) {
  return std::equal(rows[a], rows[a + 1], rows[b], rows[b + 1]);
}

// For a non-negative x. The library call is slow on a CPU without SSE4.
double nearest(double x) { return static_cast<double>(static_cast<Index>(x + 0.5)); }

// The step of the regular grid that times from 0 lie on, or 0 if they are uneven.
double grid_step(const double* t, Index n, double known) {
  double step = known;
  if (known <= 0) {
    step = t[1];
    for (Index k = 2; k < n; ++k) step = std::min(step, t[k] - t[k - 1]);
  }
  if (!(t[n - 1] / step <= kMostFill * static_cast<double>(n))) return 0;  // or an overflow
  if (known > 0) return known;

  step = t[n - 1] / nearest(t[n - 1] / step);
  Index single_steps = 0;
  for (Index k = 1; k < n; ++k) {
    if (std::abs(t[k] / step - nearest(t[k] / step)) > kJitter) return 0;
    single_steps += t[k] - t[k - 1] < 1.5 * step;
  }
  // Any whole numbers lie on some grid; it counts only if it is what the readings mostly follow.
  return 2 * single_steps >= n - 1 ? step : 0;
}

}  // namespace

void match_rows(Task& task, Panel<const Index> rows, Span<Index> original) {
  // A cache that forgets on collision: a missed match costs time later, never correctness.
  constexpr int kSlotBits = 12;
  std::vector<Index> seen(1 << kSlotBits, -1);
  for (Index i = task.begin; i < task.end; ++i) {
    if (i > task.begin && same(rows, i, i - 1)) {
      original[i] = original[i - 1];
      continue;
    }
    std::uint64_t hash = 0;
    for (const Index* time = rows[i]; time < rows[i + 1]; ++time) {
      hash = (hash << 7 | hash >> 57) + static_cast<std::uint64_t>(*time);
    }
    Index& slot = seen[(hash ^ hash >> 32) * 0x9E3779B97F4A7C15 >> (64 - kSlotBits)];
    if (slot < 0 || !same(rows, i, slot)) slot = i;
    original[i] = slot;
  }
}

void measure_steps(Task& task, Panel<double> times, Span<double> step, Span<std::uint8_t> spacing) {
  for (Index i = task.begin; i < task.end; ++i) {
    double* t = times[i];
    const Index n = times.length(i);
    for (Index k = n - 1; k >= 0; --k) t[k] -= t[0];
    spacing[i] = kEven;
    if (n < 2) continue;

    const auto intervals = static_cast<double>(n - 1);
    const double grid = grid_step(t, n, step[i]);
    const double unit = step[i] = grid > 0 ? grid : t[n - 1] / intervals;
    for (Index k = 1; k < n; ++k) t[k] = grid > 0 ? nearest(t[k] / unit) : t[k] / unit;
    if (grid > 0) {
      if (t[n - 1] != intervals) spacing[i] = kGappy;
    } else {
      t[n - 1] = intervals;
      spacing[i] = kUneven;
    }
  }
}

}  // namespace greyfast

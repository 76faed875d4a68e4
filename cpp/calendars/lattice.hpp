// A lattice is the slots phase + k * step. Real times lie near their slots, and a few stray.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "series/schedules.hpp"

namespace greyfast::calendars {

constexpr double kNoFit = std::numeric_limits<double>::infinity();
constexpr Index kFew = 16;  // times, which lie near some lattice by chance
constexpr int kClockUnits = 7, kUnits = 32;

inline double real(Index count) { return static_cast<double>(count); }
inline Index whole(double number) { return static_cast<Index>(number); }
inline Index rounded_down(double number) { return whole(number) - (real(whole(number)) > number); }

// std::nearbyint, which is a slow library call on a CPU without SSE4.
inline double nearest(double x) { return x + 0x1.8p52 - 0x1.8p52; }

// The k-th roundest unit of times with `day` ticks in a day, or of numbers near `step`.
inline double round_unit(double day, double step, int k) {
  constexpr double kSeconds[kClockUnits] = {604800, 86400, 3600, 300, 60, 5, 1};
  if (day > 0 && k < kClockUnits) return kSeconds[k] * day / 86400;
  const double base = day > 0 ? day / 86400 : std::pow(10.0, std::ceil(std::log10(step)));
  const int halves = day > 0 ? k + 1 - kClockUnits : k;
  return base / std::pow(10.0, halves / 2) / (halves % 2 ? 2 : 1);
}

// How some times lie on the lattices of one step.
struct Fit {
  double step = 0;
  double scatter = kNoFit;  // of the times about their slots, in steps
  double phase = 0;         // the time of some slot
  double slack = 0;         // how far the phase may move, to be rounder

  explicit operator bool() const { return scatter < kNoFit; }
};

// The phase that puts all but `strays` of the times within `tolerance` steps of a slot.
// `offsets` is scratch for n numbers.
inline Fit fit_phase(const double* x, Index n, double step, double tolerance, Index strays,
                     double* offsets) {
  const double last = x[n - 1];
  if (!((last - x[0]) / step < 1e12)) return {};
  Index like_last = 0, like_other = 0;
  double other = 0;
  for (Index k = 0; k < n; ++k) {
    const double steps = (x[k] - last) / step, offset = offsets[k] = steps - nearest(steps);
    const bool as_last = std::abs(offset) <= 1e-9;
    if (!as_last && like_other == 0) other = offset;
    like_last += as_last;
    like_other += !as_last && std::abs(offset - other) <= 1e-9;
  }
  if (like_last == n) return {step, 0, last, 0};
  // An exact clock that is put forward and back keeps its latest setting, once that has lasted.
  const bool lasted = like_last >= 2 && (5 * like_last >= n || std::abs(offsets[n - 2]) <= 1e-9);
  const bool reset = lasted && like_last + like_other == n;

  // The offsets lie on a circle. Find the arc of twice the tolerance that holds the most.
  std::sort(offsets, offsets + n);
  const auto around = [&](Index k) { return k < n ? offsets[k] : offsets[k - n] + 1; };
  Index from = 0, count = 0;
  for (Index k = 0; k < n; ++k) {
    while (count < n && around(k + count) - offsets[k] <= 2 * tolerance + 1e-9) from = k, ++count;
  }
  if (count < n - strays) return {};

  Index low = from, high = from + count - 1;
  // Among a few times, only close ones make the others strays.
  if (count < n && n < kFew && around(high) - around(low) > tolerance) return {};
  const double lower = around(low + count / 4), upper = around(high - count / 4);
  const double scatter = count < 8 ? around(high) - around(low) : upper - lower;
  if (reset && count == n) return {step, scatter, last, 0};
  while (around(low) < lower - 3 * (upper - lower)) ++low;
  while (around(high) > upper + 3 * (upper - lower)) --high;
  // Any phase will do that is near the times, and that leaves them within a tenth of a step.
  const double half = (around(high) - around(low)) / 2;
  const double doubt = std::max(0.1 - half, 0.0) + 4 * half / real(count);
  return {step, scatter, last + (around(low) + half) * step, std::min(3 * half, doubt) * step};
}

// The slot of the last time. If it is far from any, it is late rather than early after a gap.
inline double last_slot(const double* steps, Index n) {
  const double slot = nearest(steps[n - 1]);
  return slot - (steps[n - 1] < slot - 0.25 && slot == nearest(steps[n - 2]) + 2);
}

// Moves times, which count steps from some slot, onto their slots and counts from the first.
// Where several share a slot the nearest takes it, or the last time of all, and the others lie
// between the slots. Returns the greatest distance from a slot.
inline double settle(double* steps, Index n, std::uint8_t& spacing) {
  const double origin = nearest(steps[0]);
  double taken = last_slot(steps, n), next = taken, distance = std::abs(steps[n - 1] - taken);
  bool even = taken - origin == real(n - 1);
  steps[n - 1] = taken - origin;
  for (Index k = n - 2; k >= 0; --k) {
    const double slot = nearest(steps[k]), off = std::abs(steps[k] - slot);
    const bool takes = slot < taken && !(k > 0 && std::abs(steps[k - 1] - slot) < off);
    next = takes ? taken = slot : std::min(steps[k], next - 1e-6);
    steps[k] = next - origin;
    distance = std::max(distance, off);
    even &= takes;
  }
  spacing = even ? kEven : kGappy;
  return distance < 1e-9 ? 0 : distance;
}

}  // namespace greyfast::calendars

// One schedule of times, what its gaps say of its step, and how it lies on a lattice.
#pragma once

#include <cstring>
#include <vector>

#include "calendars/dates.hpp"
#include "calendars/lattice.hpp"
#include "calendars/search.hpp"

namespace greyfast::calendars {

constexpr double kTolerance = 0.15;  // of a step
constexpr double kMostFill = 32;     // slots to a time, which bounds the cost of gaps

struct Calendar {
  std::uint8_t spacing = kEven, month_day = kNotMonthly, eve = false;
  double step = 1, late = 0, misfit = 0;
};

struct Schedule {
  const Search search;
  const double day;
  double* x = nullptr;  // the times in ticks since the first, until they are turned into positions
  Index n = 0, first_tick = 0;
  Index strays = 0;  // how many times may be further from their slots than the tolerance
  double tolerance = 0, least_gap = 0;
  std::vector<double> gaps, slots, evened, scratch;
  Calendar found;

  explicit Schedule(const Search& given) : search(given), day(real(given.day)) {}

  void load(const Index* ticks, Index count, double* out) {
    if (static_cast<Index>(gaps.size()) < count) {
      for (auto* each : {&gaps, &slots, &evened, &scratch}) each->resize(count);
    }
    x = out, n = count, first_tick = ticks[0], found = {};
    if (search.floats) {
      std::memcpy(out, ticks, count * sizeof(double));
      for (Index k = count - 1; k >= 0; --k) out[k] -= out[0];
    } else {
      // Unsigned, because a span can pass the range of its ends' type.
      const auto first = static_cast<std::uint64_t>(ticks[0]);
      for (Index k = 0; k < count; ++k) out[k] = static_cast<double>(ticks[k] - first);
    }
    double least = kNoFit;
    for (Index k = 1; k < count; ++k) least = std::min(least, gaps[k - 1] = out[k] - out[k - 1]);
    least_gap = least;
    strays = search.sparse ? 0 : count / 10;
    tolerance = count >= kFew || search.sparse ? kTolerance : count >= 4 ? 0.105 : 3e-4;
    if (day == 0 && !search.sparse) {  // plain numbers are measured, so they only get rounded
      strays = 0;
      tolerance = std::min(tolerance, 0.02);
    }
  }

  double span() const { return x[n - 1]; }

  // The first time: since midnight, or for a number since 0.
  double start() const {
    if (!search.floats) return real(search.day ? modulo(first_tick, search.day) : first_tick);
    double first;
    std::memcpy(&first, &first_tick, sizeof first);
    return first;
  }

  Fit fit(double step) { return fit_phase(x, n, step, tolerance, strays, scratch.data()); }

  bool in_whole(double unit) const {
    return std::all_of(x, x + n, [=](double time) { return time == nearest(time / unit) * unit; });
  }

  // Any times lie on some fine lattice. It counts only if enough of them are a single step apart:
  // half, or else a fair number, and some of those lately.
  bool follows(double step) const {
    const Index count = n - 1;
    Index singles = 0, latest = 0;
    for (Index k = 0; k < count; ++k) {
      const bool single = std::abs(gaps[k] - step) < 0.35 * step;
      singles += single;
      latest = single ? k : latest;
    }
    if (2 * singles >= count) return span() / step <= kMostFill * real(n);
    const bool enough = singles >= 4 && 6 * singles >= count && 3 * (latest + 1) >= 2 * count;
    return enough && span() / step <= 8 * real(count);
  }

  // The gap that has `rank` others before it in order of length.
  double ranked_gap(Index rank) {
    std::copy_n(gaps.data(), n - 1, scratch.data());
    std::nth_element(scratch.data(), scratch.data() + rank, scratch.data() + n - 1);
    return scratch[rank];
  }

  // Whether a gap is no whole number of steps. In a long one the step's own error would decide.
  static bool is_odd(double steps) {
    return (steps < 0.5) | ((steps < 3.5) & (std::abs(steps - nearest(steps)) > 0.32));
  }

  // The step that the gaps near `guess` suggest, or 0 if the others do not bear it out.
  double estimate_step(double guess) const {
    const Index count = n - 1, most_odd = 2 * strays + count / 16;
    for (int pass = 0; pass < 2; ++pass) {
      double length = 0, singles = 0;
      for (Index k = 0; k < count; ++k) {
        const double single = int{gaps[k] > 0.6 * guess} & int{gaps[k] < 1.55 * guess};
        length += gaps[k] * single;
        singles += single;
      }
      guess = length / singles;
    }
    double length = 0, steps = 0;
    Index odd = 0;
    for (Index k = 0; k < count; ++k) {
      const double own = gaps[k] / guess, counts = !is_odd(own) & (own < 3.5);
      odd += is_odd(own);
      length += gaps[k] * counts;
      steps += nearest(own) * counts;
    }
    return odd <= most_odd && steps > 0 && follows(length / steps) ? length / steps : 0;
  }

  // The roundest time for a slot that the fit allows.
  double round_phase(const Fit& fit) const {
    const double origin = start(), phase = origin + fit.phase;
    for (int k = day > 0; fit.slack > 0 && k < kUnits; ++k) {
      const double unit = round_unit(day, fit.step, k), round = nearest(phase / unit) * unit;
      if (unit <= fit.step && std::abs(round - phase) <= fit.slack) return round - origin;
    }
    return fit.phase;
  }

  // The time of day that the times share, on the first one's date and as x counts; or NaN.
  double time_of_day() {
    const Fit daily = fit(day);
    if (!daily) return std::nan("");
    const double time = nearest(start() + round_phase(daily));
    return time - std::floor(time / day) * day - start();
  }

  // Turns the times into positions on a lattice. Like each way to do that, it returns true.
  bool settle_on(const Fit& fit) {
    const double step = fit.step, last = span();
    double phase = round_phase(fit);
    if (day > 0 && step > day && std::fmod(step, day) == 0) {
      const double time = time_of_day();
      if (!std::isnan(time)) phase = time + nearest((fit.phase - time) / day) * day;
    }
    for (Index k = 0; k < n; ++k) x[k] = (x[k] - phase) / step;
    found.step = step;
    found.late = last - phase - last_slot(x, n) * step;
    found.misfit = settle(x, n, found.spacing);
    return true;
  }
};

}  // namespace greyfast::calendars

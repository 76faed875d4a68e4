// AutoGrey: adjusts for the season, runs the members at several scales and bounds their forecast.
#pragma once

#include "grey/members.hpp"
#include "series/season.hpp"

namespace greyfast::GREYFAST_ISA {

// Works on a block of series that are scaled to a size near 1.
class Ensemble {
 public:
  Vec facts[fact::kCount];
  Vec *x, *ahead;
  Vec *one, *two;  // [t] is the forecast of reading t from one and from two steps back
  Vec flattery;    // of the errors of those

  explicit Ensemble(const Task& task) : task_(task) {}

  GREYFAST_INLINE void reserve(Index n, Index h) {
    n_ = n;
    h_ = h;
    x = scratch_.reserve(5 * n + 2 * h + 8);
    one = x + n;
    two = one + n + 1;
    ahead = two + n + 2;
    adjusted_ = ahead + h;
    coarse_ = adjusted_ + n;
  }

  // Fills `one` and `two` from the origins that start at reading `watched`.
  GREYFAST_INLINE void run(const Extent& extent, Index period, Index watched) {
    reach_ = extent.size() * kWildGrowth;
    facts[fact::kPeriod] = flattery = 1;
    if (period > 1 && n_ / 2 >= period) {
      run_seasonal(extent, period, watched);
    } else {
      follow(x, n_, watched, h_, ahead, facts);
    }

    // Only a straight line through the data can justify a forecast that is otherwise wild.
    const Vec slope = abs(x[n_ - 1] - x[0]) * (1 / static_cast<double>(greater(n_ - 1, 1)));
    const Vec up = select(extent.high > 0, Vec(1), 0), down = select(extent.low < 0, Vec(-1), 0);
    Vec line = extent.size();
    for (Index k = 0; k < h_; ++k) {
      const Vec bound = max(line += slope, reach_);
      ahead[k] = min(max(ahead[k], bound * down), bound * up);
    }
  }

 private:
  static constexpr Index kFewestMeans = 4;

  // Runs the members over `values`. It sets the weights and the final value in `found`, and
  // returns the best member's error.
  Vec follow(const Vec* values, Index n, Index watched, Index h, Vec* out, Vec* found) {
    Members members(values[0]);
    for (Index t = 0; t + 1 < n && !task_.stopped(); ++t) {
      if (t >= watched) members.foresee(one[t + 1], two[t + 2]);
      members.absorb(values[t + 1]);
    }
    const Vec error = members.weigh(found);
    found[fact::kFinalValue] = members.final_value();
    members.forecast(found, reach_, h, out);
    return error;
  }

  void run_seasonal(const Extent& extent, Index period, Index watched) {
    const Vec plain_error = follow(x, n_, n_, 0, ahead, facts);
    season_.find(x, n_, period, extent);
    season_.remove(x, n_, adjusted_);
    // A smooth curve leaves a pattern at its ends, which it is better off without.
    const Mask spurious = plain_error < follow(adjusted_, n_, watched, h_, ahead, facts);
    if (any(spurious)) {
      season_.drop(spurious);
      season_.remove(x, n_, adjusted_);
      follow(adjusted_, n_, watched, h_, ahead, facts);
    }
    blend_coarser(period);
    season_.restore(ahead, n_, h_);
    if (watched + 1 < n_) season_.restore(one + watched + 1, watched + 1, n_ - watched - 1);
    if (watched + 2 < n_) season_.restore(two + watched + 2, watched + 2, n_ - watched - 2);
    facts[fact::kPeriod] = select(season_.strength > 0, Vec(period), 1);
    flattery = season_.flattery();
  }

  // Means over a quarter, a half and the whole of a period show a trend that noise hides. They
  // count as far as the smoothing members have shown that there is noise.
  void blend_coarser(Index period) {
    const Vec say = min((facts[fact::kSmoothed] + facts[fact::kSmoothedDrift]) * 2, 1);
    Vec total = 1, found[fact::kCount];
    for (Index parts = 4; parts; parts /= 2) {
      const Index span = period / parts;
      if (span < 2 || n_ / span < kFewestMeans) continue;
      const Index count = n_ / span;
      const double share = 1 / static_cast<double>(span);
      for (Index i = 0; i < count; ++i) {
        const Vec* const run = adjusted_ + n_ - (count - i) * span;
        Vec sum = 0;
        for (Index t = 0; t < span; ++t) sum += run[t];
        coarse_[i] = sum * share;
      }
      Vec* const path = coarse_ + count;
      follow(coarse_, count, count, h_ / span + 2, path, found);

      const Vec gain = say / (total += say);
      for (Index k = 0; k < h_; ++k) {
        const Index halves = 2 * k + 1 - span, i = greater(halves, 0) / (2 * span);
        const double past = static_cast<double>(halves - 2 * span * i) * share / 2;  // its centre
        ahead[k] = fma(gain, fma(path[i + 1] - path[i], past, path[i]) - ahead[k], ahead[k]);
      }
      for (int j = 0; j < kMembers; ++j) facts[j] = fma(gain, found[j] - facts[j], facts[j]);
    }
  }

  const Task& task_;
  Buffer<Vec> scratch_;
  Season season_;
  Index n_, h_;
  Vec *adjusted_, *coarse_;
  Vec reach_;
};

// Splits any block whose series differ in their period.
template <class Work>
void for_each_period(const Task& task, const Panel<const double>& series, Span<const Index> periods,
                     Work work) {
  for_each_block(task, series, [&](const Block& block) {
    const auto period_of = [&](int lane) { return periods[block.member(lane)]; };
    Index members[Vec::size];
    for (int lead = 0; lead < (periods.size == 1 ? 1 : Vec::size); ++lead) {
      Block part = block;
      if (periods.size > 1) {
        int earliest = 0;
        while (period_of(earliest) != period_of(lead)) ++earliest;
        if (earliest < lead) continue;
        for (int lane = 0; lane < Vec::size; ++lane) {
          members[lane] = block.member(period_of(lane) == period_of(lead) ? lane : lead);
        }
        part.members = members;
      }
      work(part, periods.size == 1 ? periods[0] : period_of(lead));
    }
  });
}

inline void ensemble(Task& task, Panel<const double> series, Span<const Index> periods,
                     Matrix<double> forecast, Matrix<double> facts, Matrix<double> misses,
                     Panel<double> fitted, Span<std::uint8_t> status) {
  const Index h = forecast.columns, origins = misses.columns / 2;
  Ensemble model(task);
  Buffer<Vec> missed(2 * origins);
  for_each_period(task, series, periods, [&](const Block& block, Index period) {
    const Index n = block.length;
    model.reserve(n, h);
    Vec* const x = model.x;
    if (n == 0) {
      fill(model.ahead, h, kNaN);
      block.store(model.ahead, h, forecast);
      return block.store(code(kTooShort), status);
    }
    block.load(series, n, x);
    const Mask finite = all_finite(x, n);
    const Extent extent = extent_of(x, n);
    const Vec unit = power_of_two(extent.size()), scale = 1 / unit;
    for (Index t = 0; t < n; ++t) x[t] = x[t] * scale;
    model.run({extent.low * scale, extent.high * scale}, period,
              fitted.count ? 0 : greater(n - 1 - origins, 0));

    for (Index k = 0; k < h; ++k) {
      model.ahead[k] = select(finite, within_range(model.ahead[k] * unit), kNaN);
    }
    block.store(model.ahead, h, forecast);
    block.store(select(finite, code(kOk), code(kNotFinite)), status);
    if (facts.columns) {
      model.facts[fact::kFinalValue] = model.facts[fact::kFinalValue] * unit;
      block.store(model.facts, fact::kCount, facts);
    }
    if (origins) {
      const Vec size = unit * model.flattery;
      for (Index o = 0, t = n - 1; o < origins; ++o, --t) {
        missed[2 * o] = t > 0 ? (x[t] - model.one[t]) * size : kNaN;
        missed[2 * o + 1] = t > 0 && o > 0 ? (x[t + 1] - model.two[t + 1]) * size : kNaN;
      }
      block.store(missed.data(), 2 * origins, misses);
    }
    if (fitted.count) {
      model.one[0] = kNaN;
      for (Index t = 1; t < n; ++t) model.one[t] = within_range(model.one[t] * unit);
      block.store(model.one, n, fitted);
    }
  });
}

}  // namespace greyfast::GREYFAST_ISA

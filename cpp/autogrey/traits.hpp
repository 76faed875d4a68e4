// What the network is shown: traits of a series, and at each step cues, most of which are leads,
// the distances from the ensemble's forecast to others. None depends on the units or the sign.
#pragma once

#include "autogrey/range.hpp"

namespace greyfast::GREYFAST_ISA {

GREYFAST_INLINE Vec median(const Vec& a, const Vec& b, const Vec& c) {
  return max(min(a, b), min(max(a, b), c));
}

// Of five values, for which `at` is called with 0 to 4.
template <class At>
GREYFAST_INLINE Vec median_of_five(At at) {
  const Vec a = at(0), b = at(1), c = at(2), d = at(3);
  return median(at(4), max(min(a, b), min(c, d)), min(max(a, b), max(c, d)));
}

class Traits {
 public:
  Vec values[net::kAllTraits];
  int groups;  // of cycles: up to the last that is in use
  Vec change;  // the unit of most traits

  void find(const Prepared& data, const Ensemble& ensemble) {
    data_ = &data, ensemble_ = &ensemble;
    Vec* out = values;
    out = describe_changes(out);
    out = describe_shape(out);
    out = describe_ensemble(out);
    // A lone long cycle is described where a year of days or a week of hours would be.
    const bool lone_long = data.season_count == 1 && data.seasons[0].length >= 40;
    groups = lone_long ? 2 : static_cast<int>(lesser(data.season_count, 2));
    for (int g = 0; g < groups; ++g) {
      seasons_[g] = !lone_long ? data.seasons + g : g ? data.seasons : nullptr;
      fill(out, net::kCycleTraits, 0);
      if (seasons_[g]) describe_season(*seasons_[g], out);
      out += net::kCycleTraits;
    }
  }

  // The network has not learnt to look further ahead than this.
  GREYFAST_INLINE Index sight() const { return lesser(greater(3 * data_->n, 24), 400); }

  // The cues of step k, where the ensemble expects `centre` with errors of size `spread`.
  GREYFAST_INLINE void cues(Index k, const Vec& centre, const Vec& spread, Vec* out) const {
    const Ensemble& ensemble = *ensemble_;
    const Trend* const trends = ensemble.verdict.trends;
    const double step = static_cast<double>(k + 1),
                 seen = static_cast<double>(lesser(k + 1, sight()));
    *out++ = seen - 1;
    *out++ = 4 * seen / static_cast<double>(data_->n);
    *out++ = ensemble.spread[k] * per_change_;

    const Vec last = trends[fact::kLast].level, per_spread = 0.25 / ensemble.spread[k];
    const Vec path = ensemble.path[k], moved = path - last;
    const auto lead = [&](const Vec& distance)
                          GREYFAST_INLINE_LAMBDA { *out++ = distance * per_spread; };
    lead(-moved);
    lead(trends[fact::kSmoothed].level - path);
    lead(curves_[0].mean - moved);
    lead(ensemble.extent.low - path);
    lead(fms(trends[fact::kDrift].slope, step, moved));
    lead(fms(pace_, step, moved));
    lead(ensemble.grown[k] - path);
    lead(ensemble.bent[k] - path);
    lead(typical_ - path);
    lead(ensemble.coarsest[k] - path);
    for (const Curve& curve : curves_) lead(curve.line(step) - moved);
    lead(curves_[0].parabola(step) - curves_[0].line(step));
    lead(curves_[1].parabola(step) - curves_[1].line(step));

    for (int g = 0; g < groups; ++g, out += net::kCycleCues) {
      if (!seasons_[g]) fill(out, net::kCycleCues, 0);
      if (seasons_[g]) season_cues(*seasons_[g], k, centre, spread, out);
    }
  }

 private:
  GREYFAST_INLINE Vec* describe_changes(Vec* out) {
    const Vec *const a = data_->adjusted, *const x = data_->x;
    const Index n = data_->n;
    const double per_count = 1 / static_cast<double>(n - 1);
    Vec recent = 0, squares = kRounding * kRounding, signed_squares = 0, lean = 0, bends = 0;
    Vec products = 0, early = 0, zeros = 0, late_zeros = 0, repeats = 0, before = a[1] - a[0],
        all = 0;
    const Vec usual = ensemble_->change, per_usual = 1 / usual;
    double total = 0;
    for (Index t = 1; t < n; ++t) {
      const Vec rise = a[t] - a[t - 1], size = abs(rise), zero = one_if(x[t] == 0);
      all += size;
      if (t == n / 2) early = all * (1 / static_cast<double>(t));
      recent = fma(recent, 0.9, size), total = total * 0.9 + 1;
      squares = fma(rise, rise, squares), signed_squares = fma(rise, size, signed_squares);
      lean += clamp(rise * per_usual * 1000, -1, 1);
      bends += abs(rise - before), products = fma(rise, before, products), before = rise;
      zeros += zero, late_zeros = mix(late_zeros, zero, 0.25);
      repeats += one_if(abs(x[t] - x[t - 1]) < kRounding);
    }
    const Vec per_squares = 1 / squares;
    recent = recent * (1 / total);
    change = fma(recent, 0.75, usual * 0.25), per_change_ = 1 / change;
    pace_ = n > 3 ? (a[n - 1] - a[n - 4]) * (1.0 / 3) : (a[2] - a[0]) * 0.5;

    Vec lately = 0;
    for (Index age = 0; age < 12; ++age) {
      const Index t = n - 1 - age;
      *out = t > 0 ? (a[t] - a[t - 1]) * per_change_ : 0;
      if (age < 3) lately += abs(*out);
      ++out;
    }
    for (const Index lag : {2, 4, 12, 36}) {
      Vec sum = 0;
      for (Index t = lag; t < n; ++t) sum += abs(a[t] - a[t - lag]);
      *out++ = sum * per_usual * (1 / static_cast<double>(greater(n - lag, 1)));
    }
    *out++ = lately;
    *out++ = recent * per_usual * 4;
    *out++ = early * per_usual * 4;
    *out++ = sqrt(squares * per_count) * per_usual;
    *out++ = signed_squares * per_squares;
    *out++ = products * per_squares;
    *out++ = lean * per_count;
    *out++ = bends * per_usual * (8 * per_count);
    *out++ = zeros * (4 * per_count);
    *out++ = late_zeros * 4;
    *out++ = repeats * (4 * per_count);
    return out;
  }

  GREYFAST_INLINE Vec* describe_shape(Vec* out) {
    const Vec* const a = data_->adjusted;
    const Index n = data_->n;
    const Vec last = a[n - 1], latest = (a[n - 2] - last) * 0.5;
    const auto third = [&](Index i) {
      const Index t = n - 1 - lesser(3 * i, n - 3);
      return median(a[t], a[t - 1], a[t - 2]);
    };
    typical_ = n < 15 ? third(0) : median_of_five(third);
    CurveFitter fitter;
    Index age = 0;
    const Index spans[] = {n, lesser(greater(n / 2, 4), lesser(n, 160)),
                           lesser(greater(n / 4, 3), 32)};
    for (int c = 2; c >= 0; --c) {
      for (; age < spans[c]; ++age) fitter.absorb(a[n - 1 - age] - last);
      curves_[c] = fitter.curve();
      *out++ = curves_[c].slope * per_change_ * 4;
    }
    for (Index first = 2; first <= 64; first *= 2) {
      const Index end = lesser(2 * first, n);
      Vec sum = 0;
      for (age = first; age < end; ++age) sum += a[n - 1 - age] - last - latest;
      *out++ = sum * per_change_ * (1 / static_cast<double>(greater(end - first, 1)));
    }
    const Vec deviation = sqrt(fitter.variance()) + kRounding, per_deviation = 1 / deviation;
    for (const Vec& part : ensemble_->parts) *out++ = (part - last) * per_deviation;
    *out++ = (last - ensemble_->extent.low) * per_deviation;
    *out++ = (ensemble_->extent.high - last) * per_deviation;
    *out++ = deviation * per_change_;
    *out++ = sqrt(fitter.scatter(curves_[0])) * per_change_;
    *out++ = curves_[0].bend * curves_[0].variance * per_deviation * 4;
    *out++ = select(data_->seen.low >= 0, fma(last, per_change_, 1), 0);
    *out++ = static_cast<double>(lesser(n, 2000)) / 4;
    return out;
  }

  GREYFAST_INLINE Vec* describe_ensemble(Vec* out) const {
    const Ensemble& ensemble = *ensemble_;
    const Verdict& verdict = ensemble.verdict;
    for (const Vec& weight : verdict.weights) *out++ = weight * 8;
    *out++ = verdict.near * per_change_ * 8;
    *out++ = verdict.far * per_change_ * 8;
    *out++ = verdict.least * per_change_ * 8;
    *out++ = ensemble.coarse_error * per_change_;
    *out++ = ensemble.noisiness;
    *out++ = ensemble.one_way;
    *out++ = ensemble.surge;
    *out++ = (1 - data_->course.known_share) * 4;
    *out++ = 8 / data_->step_age;
    return out;
  }

  // A part of the season's pattern at step t, in the units of the readings.
  GREYFAST_INLINE static Vec sized(const Season& season, const Vec& part, const Vec& level) {
    return select(season.scales, part * level, part);
  }

  void describe_season(const Season& season, Vec* out) const {
    const Index n = data_->n, length = season.length;
    const Vec* const rest = season.leftover;
    Vec size = 0, left = 0, products = 0, squares = kRounding * kRounding;
    for (Index t = n - length; t < n; ++t) {
      size += abs(sized(season, season.smooth[t] + season.rough[t], season.trend[t]));
      left += abs(rest[t]);
    }
    for (Index t = greater(length, n - 6 * length); t < n; ++t) {
      products = fma(rest[t], rest[t - length], products);
      squares += fma(rest[t], rest[t], rest[t - length] * rest[t - length]);
    }
    const Vec per_change = per_change_ * (1 / static_cast<double>(length));
    *out++ = static_cast<double>(lesser(length, 400)) / 4;
    *out++ = static_cast<double>(lesser(n, 50 * length)) / season.period;
    *out++ = (1 - season.smooth_share) * 16;
    *out++ = (1 - season.rough_share) * 16;
    *out++ = one_if(season.scales);
    *out++ = size * per_change;
    *out++ = left * per_change * 4;
    *out++ = products / squares * 4;
    *out++ = (season.unrest - 1) * 4;
  }

  void season_cues(const Season& season, Index k, const Vec& centre, const Vec& spread,
                   Vec* out) const {
    const Index n = data_->n, t = n + k;
    const double cycles = static_cast<double>(k + 1) / season.period;
    Index back = static_cast<Index>(static_cast<double>(k) / season.period) + 1;
    const auto earlier = [&](Index c) {
      return t - Season::nearest(static_cast<double>(c) * season.period);
    };
    if (earlier(back) >= n) ++back;
    const Vec* const rest = season.leftover;
    const auto rest_at = [&](Index step) { return step >= 0 && step < n ? rest[step] : 0; };
    const Index echo = greater(earlier(back), 0);
    Vec older = 0;
    double count = 1e-9;
    for (Index c = back + 2; c < back + 10 && earlier(c) >= 0; ++c, ++count)
      older += rest[earlier(c)];

    const Vec level = ensemble_->path[k], per_spread = 0.25 / spread;
    *out++ = cycles < 4 ? cycles : 4;
    *out++ = select(season.scales, (season.smooth[t] + season.rough[t]) * 4, 0);
    *out++ = sized(season, season.smooth[t], level) * per_spread;
    *out++ = sized(season, season.rough[t], level) * per_spread;
    *out++ = rest[echo] * per_spread;
    *out++ = rest_at(earlier(back + 1)) * per_spread;
    *out++ = older * per_spread * (1 / count);
    *out++ = (rest_at(echo - 1) + rest_at(echo + 1)) * per_spread * 0.5;
    *out++ = rest_at(echo - k - 1) * per_spread;
    *out++ = (data_->x[echo] - centre) * per_spread;
    *out++ = (data_->x[n - 1] - centre) * per_spread;
    *out++ = sized(season, season.smooth[t] - season.smooth[n - 1], level) * per_spread;
    // A short series lends its cycles to the medians more than once.
    const Index seen = lesser(static_cast<Index>(static_cast<double>(echo) / season.period) + 1, 5);
    const auto alike = [&](Index i) { return greater(earlier(back + i % seen), 0); };
    *out++ = median_of_five([&](Index i) { return rest[alike(i)]; }) * per_spread;
    *out++ = (median_of_five([&](Index i) { return data_->x[alike(i)]; }) - centre) * per_spread;
  }

  const Prepared* data_;
  const Ensemble* ensemble_;
  const Season* seasons_[2];
  Curve curves_[3];  // through the whole series and two recent parts, less its last value
  Vec per_change_, pace_, typical_;  // the last is a recent level that no odd spell has moved
};

}  // namespace greyfast::GREYFAST_ISA

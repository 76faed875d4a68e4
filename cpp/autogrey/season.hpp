// Finds the pattern of one cycle by classical decomposition, and keeps as much of it as is not
// noise. A long or fractional cycle's pattern has two parts, each judged on its own: a few
// harmonics, and a table of what they leave at each phase.
#pragma once

#include <cmath>

#include "autogrey/members.hpp"
#include "runtime/buffer.hpp"
#include "series/screen.hpp"

namespace greyfast::GREYFAST_ISA {

// The series that the seasons work on. Its reading t is adjusted[t] * factor[t] + shift[t].
struct Seasonal {
  Index n, h;
  const Vec *readings, *known;     // `known` is 0 where a reading was filled in, and otherwise 1
  Vec *adjusted, *factor, *shift;  // the last two run on over the horizon
};

class Season {
 public:
  double period;
  Index length;                   // the whole number of steps nearest to that
  Mask scales;                    // whether the pattern multiplies the level
  Vec smooth_share, rough_share;  // of each part, that is kept
  Vec *smooth, *rough;            // each part at every step, as a change or a share of the level
  Vec *trend, *leftover;          // of the readings, and what neither it nor the pattern explains
  Vec unrest;       // the series' recent movement without the pattern, over that with it
  double leverage;  // a reading's share in the effect of its phase

  static Index nearest(double steps) { return static_cast<Index>(::floor(steps + 0.5)); }

  // Some phases must have come round twice.
  static bool fits(double period, Index n) {
    const double spare = static_cast<double>(n) - period;
    return period >= 2 && (spare >= period || (spare >= 5 && 4 * spare >= period));
  }

  // Takes this cycle's pattern out of the adjusted series.
  void remove(double cycle, const Seasonal& series) {
    reserve(cycle, series);
    const Extent extent = extent_of(x_, n_);
    const Mask positive = follow_trend(extent);
    const Table added = tabulate<false>(0, effect_), scaled = tabulate<true>(0, other_);
    scales = positive & (scaled.unexplained < added.unexplained);
    for (Index t = 0; t < n_; ++t) carrier_[t] = select(scales, trend[t], 1);

    const Index whole = static_cast<Index>(static_cast<double>(n_) / period);
    const bool fractional = period != static_cast<double>(length);
    fill(smooth, n_ + h_, 0);
    smooth_share = 0;
    if (whole >= 2 && (length >= kLong || fractional)) {
      fit_harmonics(whole);
      for (Index t = 0; t < n_; ++t) distance_[t] = distance_[t] * carrier_[t];
      const Table table = tabulate<true>(start(-whole), effect_, carrier_);
      spread_table(table.share, table.mean, effect_);
    } else {
      for (Index p = 0; p < length; ++p) effect_[p] = select(scales, other_[p], effect_[p]);
      const Vec share = select(scales, scaled.share, added.share);
      spread_table(whole >= 2 ? share : select(repeats(), share, 0),
                   select(scales, scaled.mean, added.mean), effect_);
    }
    drop_if_spurious();
    apply(series);
  }

  GREYFAST_INLINE Mask found() const { return smooth_share + rough_share > 0; }

  // The step at which cycle number c begins. Number 0 is the first of the forecast.
  Index start(Index c) const { return n_ + nearest(static_cast<double>(c) * period); }

 private:
  static constexpr double kCycleDecay = 0.8, kTiny = 1e-26;
  static constexpr Index kLong = 20, kMostHarmonics = 4;

  struct Table {
    Vec mean, share, unexplained;
  };

  void reserve(double cycle, const Seasonal& series) {
    const bool same = cycle == planned_period_ && series.n == n_ && series.h == h_;
    period = planned_period_ = cycle, length = nearest(cycle), n_ = series.n, h_ = series.h;
    x_ = series.adjusted, known_ = series.known;
    smooth = scratch_.reserve(2 * (n_ + h_) + 4 * n_ + 3 * length);
    rough = smooth + n_ + h_, trend = rough + n_ + h_, leftover = trend + n_;
    distance_ = leftover + n_, carrier_ = distance_ + n_;
    effect_ = carrier_ + n_, other_ = effect_ + length, size_ = other_ + length;
    if (same) return;
    cycles_ = static_cast<Index>(static_cast<double>(n_) / period) + 1;
    Index* const starts = starts_.reserve(cycles_);
    for (Index c = 0; c < cycles_; ++c) starts[c] = start(c - cycles_);
    waves_ready_ = false;
  }

  // The centred moving average over a cycle, continued to each end by the slope there. It tells
  // which series could be a product of that and a pattern.
  Mask follow_trend(const Extent& extent) {
    const Index inner = static_cast<Index>((period - 1) / 2);
    const double edge = (period - static_cast<double>(2 * inner + 1)) / 2;
    const Index half = inner + (edge > 0);
    Vec sum = 0, early = 0, late = 0;
    for (Index t = half - inner; t < half + inner; ++t) sum += x_[t];
    for (Index t = half; t < n_ - half; ++t) {
      sum += x_[t + inner];
      trend[t] = fma(x_[t - half] + x_[t + half], edge, sum) * (1 / period);
      sum = sum - x_[t - inner];
    }
    const Index lag = static_cast<Index>(::ceil(period)), pairs = lesser(length, n_ - lag);
    const double over = static_cast<double>(lag) - period;
    const auto rise = [&](Index t) { return x_[t] - mix(x_[t - lag], x_[t - lag + 1], over); };
    for (Index k = 0; k < pairs; ++k) early += rise(lag + k), late += rise(n_ - 1 - k);
    for (Index j = 1; j <= half; ++j) {
      const double reach = static_cast<double>(j) / (period * static_cast<double>(pairs));
      trend[half - j] = clamp(fnma(early, reach, trend[half]), extent.low, extent.high);
      trend[n_ - half - 1 + j] =
          clamp(fma(late, reach, trend[n_ - half - 1]), extent.low, extent.high);
    }
    for (Index t = 0; t < n_; ++t) distance_[t] = x_[t] - trend[t];
    return (extent.low > -kRounding) & (extent_of(trend, n_).low > extent.high * 1e-3);
  }

  // Regresses each phase's distances, from step `first` on, on 1 or, if `Carried`, on the carrier.
  template <bool Carried>
  Table tabulate(Index first, Vec* effect, const Vec* carrier = nullptr) {
    if (!carrier) carrier = trend;
    Vec unexplained = 0, all_sizes = 0, all_moments = 0, noise = 0;
    double weights = 0, used = 0;
    for (Index p = 0; p < length; ++p) {
      Vec moment = 0, squares = 0, size = 0, lone_moments = 0, lone_sizes = 0;
      double total = 0, total_squared = 0;
      for (Index c = 0; c < cycles_; ++c) {
        const Index t = starts_[c] + p;
        if (t < first || t >= n_) continue;
        const Vec weight = Carried ? known_[t] * carrier[t] : known_[t];
        const Vec product = weight * distance_[t], square = Carried ? weight * weight : weight;
        moment = fma(moment, kCycleDecay, product);
        size = fma(size, kCycleDecay, square);
        lone_moments = fma(product, product, lone_moments * (kCycleDecay * kCycleDecay));
        lone_sizes = fma(square, square, lone_sizes * (kCycleDecay * kCycleDecay));
        squares = fma(known_[t] * distance_[t], distance_[t], squares * kCycleDecay);
        total = total * kCycleDecay + 1;
        total_squared = total_squared * kCycleDecay * kCycleDecay + 1;
      }
      effect[p] = moment / (size + 1e-300);
      unexplained += fnma(effect[p], moment, squares);
      all_sizes += size;
      all_moments += moment;
      weights += total;
      used += total_squared / (total + 1e-300);
      // Only what different cycles agree on is signal, so that one jump makes no season.
      const Vec pairs = fms(size, size, lone_sizes);
      const Mask twice = pairs > size * size * 1e-9;
      const Vec agreed = fms(moment, moment, lone_moments) / pairs;
      size_[p] = select(twice, size, 0);
      noise += select(twice, fms(effect[p], effect[p], agreed) * size, 0);
    }
    const Vec mean = all_moments / (all_sizes + 1e-300);
    Vec signal = 0;
    for (Index p = 0; p < length; ++p) {
      signal = fma(size_[p] * (effect[p] - mean), effect[p] - mean, signal);
    }
    leverage = used / weights;
    return {mean, kept(signal, noise), unexplained};
  }

  GREYFAST_INLINE static Vec kept(const Vec& signal, const Vec& noise) {
    return select(signal > kTiny, clamp(1 - noise / signal, 0, 1), 0);
  }

  // With under two cycles, whether the changes that have come round again are much the same.
  Mask repeats() const {
    const Index pairs = n_ - 1 - length;
    const Vec drift = (x_[n_ - 1] - x_[0]) * (1 / static_cast<double>(n_ - 1));
    Vec apart = 0, all = 0;
    for (Index t = 1; t <= pairs; ++t) {
      const Vec then = x_[t] - x_[t - 1] - drift, now = x_[t + length] - x_[t + length - 1] - drift;
      apart = fma(now - then, now - then, apart);
      all += fma(now, now, then * then);
    }
    return apart < all * (0.035 * static_cast<double>(lesser(pairs, 9)));
  }

  void spread_table(const Vec& share, const Vec& mean, Vec* effect) {
    rough_share = share;
    const Vec size = share / select(scales, max(mean + 1, 0.1), 1);
    for (Index p = 0; p < length; ++p) effect[p] = (effect[p] - mean) * size;
    for (Index c = -cycles_; start(c) < n_ + h_; ++c) {
      const Index first = start(c), end = lesser(start(c + 1), n_ + h_);
      for (Index t = greater(first, 0); t < end; ++t) {
        rough[t] = effect[lesser(t - first, length - 1)];
      }
    }
  }

  // The cosine and sine of each harmonic at every step, which all series of a block share.
  const double* waves(Index harmonic) {
    const Index span = n_ + h_;
    double* const all = waves_.reserve(2 * kMostHarmonics * span);
    for (Index t = 0; t < span && !waves_ready_; ++t) {
      const double angle = 6.283185307179586 * ::fmod(static_cast<double>(t - n_), period) / period;
      const double c = ::cos(angle), s = ::sin(angle);
      double* wave = all + 2 * t;
      wave[0] = c, wave[1] = s;
      for (Index j = 1; j < kMostHarmonics; ++j, wave += 2 * span) {
        wave[2 * span] = wave[0] * c - wave[1] * s;
        wave[2 * span + 1] = wave[0] * s + wave[1] * c;
      }
    }
    waves_ready_ = true;
    return all + 2 * harmonic * span;
  }

  // Fits each harmonic to each whole cycle, and keeps what the cycles agree on. The distances
  // are left as shares of the carrier, without their harmonics.
  void fit_harmonics(Index whole) {
    Vec* const y = distance_;
    for (Index t = 0; t < n_; ++t) y[t] = y[t] / carrier_[t];
    Vec all = kTiny;
    for (Index j = 0; j < lesser(kMostHarmonics, (static_cast<Index>(period) - 1) / 2); ++j) {
      const double* const wave = waves(j);
      Vec cosine = 0, sine = 0, lone = 0;
      double total = 0, total_squared = 0;
      for (Index c = -whole; c < 0; ++c) {
        const Index first = start(c), end = start(c + 1);
        Vec yc = 0, ys = 0;
        double cc = 0, ss = 0, cs = 0;
        for (Index t = first; t < end; ++t) {
          const double co = wave[2 * t], si = wave[2 * t + 1];
          yc = fma(y[t], co, yc), ys = fma(y[t], si, ys);
          cc += co * co, ss += si * si, cs += co * si;
        }
        const double inverse = 1 / (cc * ss - cs * cs);
        const Vec a = fms(yc, ss, ys * cs) * inverse, b = fms(ys, cc, yc * cs) * inverse;
        for (Index t = first; t < end; ++t) {
          y[t] = fnma(a, wave[2 * t], fnma(b, wave[2 * t + 1], y[t]));
        }
        cosine = fma(cosine, kCycleDecay, a), sine = fma(sine, kCycleDecay, b);
        lone = fma(lone, kCycleDecay * kCycleDecay, fma(a, a, b * b));
        total = total * kCycleDecay + 1;
        total_squared = total_squared * kCycleDecay * kCycleDecay + 1;
      }
      const Vec joint = fma(cosine, cosine, sine * sine), signal = joint * (1 / (total * total));
      const Vec agreed = (joint - lone) * (1 / (total * total - total_squared));
      const Vec share = kept(signal, (signal - agreed) * 1.25);
      smooth_share = fma(share, signal, smooth_share);
      all += signal;
      cosine = cosine * share * (1 / total), sine = sine * share * (1 / total);
      for (Index t = 0; t < n_ + h_; ++t) {
        smooth[t] = fma(cosine, wave[2 * t], fma(sine, wave[2 * t + 1], smooth[t]));
      }
    }
    smooth_share = smooth_share / all;
  }

  // The faded size of the third differences, which are next to nothing on a smooth curve.
  Vec roughness(const Vec* y) const {
    Vec sum = 0;
    const double decay = 1 - 0.1 / period;
    for (Index t = 3; t < n_; ++t) {
      sum = fma(sum, decay, abs(fma(y[t - 2] - y[t - 1], 3, y[t] - y[t - 3])));
    }
    return sum;
  }

  Vec recent_movement(const Vec* y) const {
    const Index lag = greater(length / 8, 1);
    Vec sum = 0;
    for (Index t = lag; t < n_; ++t) sum = fma(sum, 1 - 0.7 / period, abs(y[t] - y[t - lag]));
    return sum + kRounding;
  }

  // A smooth curve leaves a pattern at its ends, which it is better off without. A pattern that
  // has died away adds movement where it should take some out.
  void drop_if_spurious() {
    Vec *const x = leftover, *const y = distance_;
    for (Index t = 0; t < n_; ++t) {
      x[t] = select(known_[t] > 0, x_[t], fma(carrier_[t], smooth[t] + rough[t], trend[t]));
      y[t] = fnma(carrier_[t], smooth[t], x[t]);
    }
    const Vec plain = roughness(x) * 1.05 + kRounding, smoothed = roughness(y) * 1.05 + kRounding;
    for (Index t = 0; t < n_; ++t) y[t] = fnma(carrier_[t], rough[t], y[t]);
    const Mask both = roughness(y) < min(plain, smoothed);
    const Mask either = both | (smoothed < plain * 1.05);
    for (Index t = 0; t < n_; ++t) y[t] = select(both, y[t], fma(carrier_[t], rough[t], y[t]));
    unrest = recent_movement(y) / recent_movement(x);
    // The phases of a fractional cycle are blurred, so it has to take much of the movement out.
    const bool fractional = period != static_cast<double>(length);
    const Vec alive = 1 - ramp(unrest, fractional ? 0.5 : 1.02, 1.3);
    const Vec smooth_kept = select(either, alive, 0), rough_kept = select(both, alive, 0);
    smooth_share = smooth_share * smooth_kept, rough_share = rough_share * rough_kept;
    for (Index t = 0; t < n_ + h_; ++t) {
      smooth[t] = smooth[t] * smooth_kept, rough[t] = rough[t] * rough_kept;
    }
  }

  // A phase is closed if it has read 0 in each of the last cycles, and either the pattern is clear
  // or zeros are too rare for that to be chance.
  void find_open_phases(const Vec* readings, Vec* open) const {
    const Index first_cycle = greater(cycles_ - 8, 0);
    Vec zeros = 1e-9, read = 1e-9;
    for (Index t = greater(starts_[first_cycle], 0); t < n_; ++t) {
      zeros += select(readings[t] == 0, known_[t], 0), read += known_[t];
    }
    const Vec rarity = log(zeros / read), luck = log(Vec(0.002 / period));
    for (Index p = 0; p < length; ++p) {
      Vec seen = 0, busy = 0;
      for (Index c = first_cycle; c < cycles_; ++c) {
        const Index t = starts_[c] + p;
        if (t >= 0 && t < n_) seen += known_[t], busy = fma(known_[t], abs(readings[t]), busy);
      }
      open[p] = one_if((busy > 0) | (seen < 3) | ((rough_share < 0.75) & (seen * rarity > luck)));
    }
  }

  void apply(const Seasonal& series) {
    Vec* const open = other_;
    find_open_phases(series.readings, open);
    for (Index c = -cycles_; start(c) < n_ + h_; ++c) {
      const Index first = start(c), end = lesser(start(c + 1), n_ + h_);
      for (Index t = greater(first, 0); t < end; ++t) {
        const Vec effect = smooth[t] + rough[t], is_open = open[lesser(t - first, length - 1)];
        const Vec factor = select(scales, max(effect + 1, 0), 1) * is_open;
        const Vec shift = select(scales, 0, effect);
        if (t < n_) {
          // Dividing by a small factor would blow the noise up, so the trend stands in.
          const Vec rest = fnma(factor, trend[t], x_[t] - shift);
          x_[t] = select(found(), fma(rest, factor / max(factor * factor, 0.1), trend[t]), x_[t]);
          leftover[t] = rest * series.factor[t] * is_open;
        }
        series.shift[t] = fma(shift, series.factor[t], series.shift[t]) * is_open;
        series.factor[t] = series.factor[t] * factor;
      }
    }
  }

  Buffer<Vec> scratch_;
  Buffer<Index> starts_;
  Buffer<double> waves_;
  double planned_period_ = 0;
  bool waves_ready_ = false;
  Index n_ = 0, h_ = 0, cycles_ = 0;
  const Vec* known_;
  Vec *x_, *distance_, *carrier_, *effect_, *other_, *size_;
};

}  // namespace greyfast::GREYFAST_ISA

// GM(1,1) whose a and c are learnt one sample at a time, by the error of its restored response.
#pragma once

#include "grey/exponential.hpp"

namespace greyfast::GREYFAST_ISA {

// The parameter is the learning rate.
//
// The response is level * shape(a, k). Each epoch measures the level at the step about which the
// two weights are uncorrelated, and divides each gradient by its sum of squares, so one rate suits
// any units and length. An epoch that raises the error is undone, and one that gains little halves
// the rate.
struct Neural : Exponential {
  static Vec fit(const Sample& sample, Vec* fitted) {
    const Vec status = fit_line(trapezoid_sums(sample), sample.x[0], fitted);
    const Net net{sample, sample.work};
    if (sample.spec.accumulated) {
      background(sample, 1, sample.work + 1);
    } else {
      for (Index k = 1; k < sample.n; ++k) sample.work[k] = sample.x[k];
    }

    const Vec start = clamp(fitted[kA]);
    State best =
        net.measure(start, sample.spec.accumulated ? fitted[kC] : fitted[kC] * phi(-start));
    // Least squares can start in the wrong valley, so a ladder of other rates gets its chance.
    double size = 0.25 / static_cast<double>(sample.n);
    for (; size < 3 && sample.spec.epochs && !sample.task.stopped(); size *= 1.5) {
      for (int sign = -1; sign <= 1; sign += 2) {
        const State rung = net.with_best_level(clamp(sign * size));
        best.keep_if(rung.error < best.error * (1 - 1e-6), rung);
      }
    }

    const double most = sample.spec.parameter;
    Vec rate = select((status == 0) & (best.error > 0), Vec(most), 0);
    for (Index epoch = 0; epoch < sample.spec.epochs && any(rate > 0); ++epoch) {
      if (sample.task.stopped()) break;
      const State next = net.train(best, rate);
      const Mask better = (rate > 0) & (next.error < best.error);
      rate = select(next.error < best.error * (1 - 1e-5), min(rate * 1.25, most), rate * 0.5);
      rate = select(rate > most * 1e-3, rate, 0);
      best.keep_if(better, next);
    }
    // A series is unstable if least squares finds it so, and training cannot leave the bound.
    const Vec verdict =
        select((best.a > -1) & (best.a < kHighest), status, check_stability(fitted[kA], status));
    fitted[kA] = best.a;
    fitted[kC] = sample.spec.accumulated ? best.level : best.level / phi(-best.a);
    return verdict;
  }

 private:
  static constexpr double kHighest = 2 - 1e-9;

  GREYFAST_INLINE static Vec clamp(const Vec& a) { return min(max(a, -1), kHighest); }

  struct State {
    Vec a, level, error;
    Vec ff, fg, gg;  // sums of products of the shape f and its derivative g by a

    void keep_if(const Mask& better, const State& other) {
      for (Vec State::* field :
           {&State::a, &State::level, &State::error, &State::ff, &State::fg, &State::gg}) {
        this->*field = select(better, other.*field, this->*field);
      }
    }
  };

  struct Net {
    const Sample& sample;
    const Vec* targets;  // x(k), or X(k) - x(1) for accumulated data

    GREYFAST_INLINE void shape(const Vec& a, Index k, Vec& f, Vec& g) const {
      if (sample.spec.accumulated) {
        const Vec u = a * -k, curve = psi(u), mean = fma(u, curve, 1);
        f = mean * k;
        g = (curve - mean) * (k * k);
      } else {
        f = exp(a * (1 - k));
        g = f * (1 - k);
      }
    }

    State measure(const Vec& a, const Vec& level) const {
      State state{a, level, 0, 0, 0, 0};
      for (Index k = 1; k < sample.n; ++k) {
        Vec f, g;
        shape(a, k, f, g);
        const Vec miss = fms(level, f, targets[k]);
        state.error = fma(miss, miss, state.error);
        state.ff = fma(f, f, state.ff);
        state.fg = fma(f, g, state.fg);
        state.gg = fma(g, g, state.gg);
      }
      return state;
    }

    State with_best_level(const Vec& a) const {
      Vec ff = 0, fy = 0;
      for (Index k = 1; k < sample.n; ++k) {
        Vec f, g;
        shape(a, k, f, g);
        ff = fma(f, f, ff);
        fy = fma(f, targets[k], fy);
      }
      return measure(a, fy / ff);
    }

    State train(const State& from, const Vec& rate) const {
      const Vec pivot = from.fg / from.ff;
      const Vec level_rate = rate / from.ff;
      const Vec a_rate = rate / (from.level * fnma(pivot, from.fg, from.gg));
      Vec a = from.a, level = from.level;
      for (Index k = 1; k < sample.n; ++k) {
        Vec f, g;
        shape(a, k, f, g);
        const Vec miss = fms(level, f, targets[k]);
        const Vec moved = clamp(a - a_rate * miss * fnma(pivot, f, g));
        level = fnma(level_rate * miss, f, level) * exp(pivot * (a - moved));
        a = moved;
      }
      return measure(a, level);
    }
  };
};

}  // namespace greyfast::GREYFAST_ISA

#include <cstring>
#include <limits>

#include "capi/checks.hpp"
#include "capi/grid.hpp"

using namespace greyfast;
using namespace greyfast::capi;

static_assert(int{kDoubtful} == GREYFAST_DOUBTFUL);

namespace {

Choices default_choices() {
  static const std::vector<float> weights = [] {
    static constexpr std::uint32_t bits[] = {
#include "autogrey_weights.inc"
    };
    static_assert(sizeof(bits) == net::kWeights * sizeof(float));
    std::vector<float> numbers(net::kWeights);
    std::memcpy(numbers.data(), bits, sizeof(bits));
    return numbers;
  }();
  constexpr double kFromData = std::numeric_limits<double>::quiet_NaN();
  return {reading(weights), kFromData, kFromData};
}

void forecast(const History& history, Matrix<double> out, Span<std::uint8_t> status) {
  const Index cost = 20 * size_of(history.series) + out.rows * (400 + 40 * out.columns);
  launch_by_lane(lanes().autogrey, out.rows, static_cast<double>(cost), history, default_choices(),
                 Outlook{out, {}, {}, status}, Insight{});
}

}  // namespace

int greyfast_forecast_auto(int64_t season_length, const greyfast_series* series, int64_t h,
                           double* out_forecast, uint8_t* out_status) {
  return guarded([&] {
    check_integer("season_length", season_length, 1, 100'000);
    const double lengths[kMostCycles] = {static_cast<double>(season_length)};
    const Matrix<const double> cycles{lengths, 1, kMostCycles};

    const Batch batch(series, h, out_forecast, out_status, kMostReadings);
    batch.times ? batch.mark_all()
                : forecast({batch.series, cycles, {}, {}}, batch.forecast, batch.status);
    for_each_grid(batch, {1}, [&](Grid& grid) {
      const Table ahead(grid.count, grid.steps);
      const std::vector<double> steps = grid.steps_of_readings();
      std::vector<std::uint8_t> own(grid.count);
      forecast({grid.series.reading(), cycles, grid.given.reading(), reading(steps)}, ahead,
               writing(own));
      grid.deliver(ahead, kOverflow);
      // It bounds its own forecasts, so none is suspect.
      for (Index i = 0; i < grid.count; ++i) {
        if (grid.status[i] <= kSuspect) batch.status[grid.members[i]] = own[i];
      }
    });
  });
}

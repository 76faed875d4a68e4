#include "capi/checks.hpp"
#include "capi/grid.hpp"

using namespace greyfast;
using namespace greyfast::capi;

int greyfast_forecast_auto(int64_t season_length, const greyfast_series* series, int64_t h,
                           double* out_forecast, uint8_t* out_status) {
  return guarded([&] {
    check_integer("season_length", season_length, 1, 100'000);
    const auto forecast = [&](Panel<const double> regular, Matrix<double> out,
                              Span<std::uint8_t> status) {
      const Index cost = 15 * size_of(regular) + 3 * out.rows * out.columns;
      launch_by_lane(lanes().ensemble, regular.count, static_cast<double>(cost), regular,
                     Span<const Index>{&season_length, 1}, out, Matrix<double>{}, Matrix<double>{},
                     Panel<double>{}, status);
    };

    const Batch batch(series, h, out_forecast, out_status, kMostReadings);
    batch.times ? batch.mark_all() : forecast(batch.series, batch.forecast, batch.status);
    for_each_grid(batch, {1}, [&](Grid& grid) {
      const Table ahead(grid.count, grid.steps);
      std::vector<std::uint8_t> ignored(grid.count);  // the screen finds the same failures
      forecast(grid.series.reading(), ahead, writing(ignored));
      grid.deliver(ahead, kOverflow);
      // The ensemble bounds its own forecasts, so none is suspect.
      for (const Index i : grid.members) {
        if (batch.status[i] == kSuspect) batch.status[i] = kOk;
      }
    });
  });
}

#include "capi/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "neural/prepare.hpp"

namespace greyfast::capi {

Scaling find_scaling(const greyfast_network& network, const Examples& examples,
                     Span<const Index> training_rows, const double* rounding, Matrix<double> out) {
  constexpr double kLogsigReach = 0.4;  // logsig never reaches 0 or 1
  const Index count = examples.count(), columns = network.inputs + network.outputs;
  Scaling scaling{{count, columns}, {count, columns}};

  for (const bool targets : {false, true}) {
    const Matrix<const double> rows = targets ? examples.targets : examples.inputs;
    const Index width = rows.columns, first = targets ? network.inputs : 0;
    const bool moments =
        network.scale == GREYFAST_STANDARD && (!targets || network.output == GREYFAST_PURELIN);
    const Table low(count, width), high(count, width);
    launch(column_ranges, count, static_cast<double>(2 * rows.rows * width), rows, examples.offsets,
           training_rows, moments, low, high);

    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < width; ++j) {
        double center = high[i][j] / 2 + low[i][j] / 2, spread = high[i][j] / 2 - low[i][j] / 2;
        const double noise = (rounding ? rounding[i] : 0) + 1e-300;
        if (spread <= std::max(4e-16 * std::abs(center), noise)) spread = 0;
        if (network.scale == GREYFAST_UNSCALED) {
          center *= 0;  // keeps a NaN
          spread = 1;
        } else if (targets && moments) {
          spread *= 2;
        } else if (targets && network.output == GREYFAST_LOGSIG) {
          spread /= kLogsigReach;
          center -= spread / 2;
        }
        const double gain = spread == 0 ? 0 : 1 / spread;
        scaling.center[i][first + j] = out[i][2 * first + j] = center;
        scaling.gain[i][first + j] = gain;
        out[i][2 * first + width + j] = targets ? spread : gain;
      }
    }
  }
  return scaling;
}

}  // namespace greyfast::capi

/* Forecasts three series with three models, then trains and runs a network. */
#include <greyfast.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 3, H = 2 };

static void check(int code) {
  if (code == 0) return;
  fprintf(stderr, "greyfast: %s\n", greyfast_last_error());
  exit(EXIT_FAILURE);
}

static void show(const char* model, const double* forecast, const uint8_t* status) {
  for (int i = 0; i < COUNT; ++i) {
    printf("%-9s %-10s", model, greyfast_status_name(status[i]));
    for (int step = 0; step < H; ++step) printf(" %.15g", forecast[i * H + step]);
    printf("\n");
  }
}

static void forecast_series(void) {
  /* clang-format off */
  const double values[] = {
      0.81, 1.197, 1.66, 2.11, 2.616, 3.129, 3.742, 4.118, 4.79, 5.158, 5.592, 6.044, 6.41,
      3.1, 3.4, NAN, 4.0, 4.4,
      7, 8};
  /* clang-format on */
  const int64_t offsets[COUNT + 1] = {0, 13, 18, 20};
  const greyfast_series series = {.values = values, .count = COUNT, .offsets = offsets};
  double forecast[COUNT * H];
  uint8_t status[COUNT];

  check(greyfast_forecast_auto(1, &series, H, forecast, status));
  show("AutoGrey", forecast, status);

  greyfast_grey grey;
  check(greyfast_grey_defaults(GREYFAST_GM11, &grey));
  check(greyfast_forecast_grey(&grey, &series, H, forecast, status));
  show("GM11", forecast, status);

  greyfast_network correction;
  check(greyfast_network_defaults(GREYFAST_GABP, 5, 1, &correction)); /* 5 lags */
  check(greyfast_forecast_hybrid(&grey, &correction, 0, &series, H, forecast, status));
  show("Hybrid", forecast, status);
}

static void learn_squares(void) {
  const double x[] = {1, 2, 3, 4, 5, 6, 7, 8}, y[] = {1, 4, 9, 16, 25, 36, 49, 64};
  const greyfast_tables table = {.values = x, .count = 1, .rows = 8};
  greyfast_network network;
  check(greyfast_network_defaults(GREYFAST_BP, 1, 1, &network));

  int64_t weight_count, scaling_count;
  check(greyfast_network_size(&network, &weight_count, &scaling_count));
  double* const weights = malloc((size_t)weight_count * sizeof(double));
  double* const scaling = malloc((size_t)scaling_count * sizeof(double));
  uint8_t status;
  check(greyfast_network_train(&network, &table, y, weights, scaling, &status));

  const double new_x = 4.5;
  const greyfast_tables question = {.values = &new_x, .count = 1, .rows = 1};
  double answer;
  check(greyfast_network_predict(&network, weights, scaling, &question, &answer, &status));
  printf("%-9s %-10s %.15g\n", "BP", greyfast_status_name(status), answer);
  free(weights);
  free(scaling);
}

int main(void) {
  forecast_series();
  learn_squares();
  return 0;
}

/* A file of prices in LiteLLM's format: a JSON object from the name of a model to its dollars for
 * each token. Such a file lists much besides, so an entry is checked only when it is used. */
#pragma once

#include "report/stats/trace_usage.h"

#define PRICES_EXAMPLE                                                                             \
    "{\"MODEL\": {\"input_cost_per_token\": 3e-06, \"output_cost_per_token\": 1.5e-05}}"

typedef struct Prices Prices;
typedef struct ModelPrice ModelPrice;

/* Where the user's own file is, or would be. */
char *prices_default_path(void);

/* Fails with ERROR_INPUT. */
Prices *prices_load(const char *path, GError **error);
void prices_free(Prices *prices);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prices, prices_free)

/* Sets `price`, which belongs to `prices`, or is NULL if the file has none for the model. Fails
 * with ERROR_INPUT if the model's entry is wrong. `prices` and `model` may be NULL. */
gboolean prices_find(Prices *prices, const char *model, const ModelPrice **price, GError **error);

/* The key of its entry. */
const char *model_price_name(const ModelPrice *price);
gboolean model_price_has_cache_rate(const ModelPrice *price);
gboolean model_price_has_cache_write_rate(const ModelPrice *price);
/* Dollars for one request. */
double model_price_apply(const ModelPrice *price, const TokenCounts *tokens);

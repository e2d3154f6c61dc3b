/* How the client of a recording reached its servers, so that a replay can meet it in the same way
 * on a machine that is not set up for them. */
#pragma once

#include "replay/recording.h"

/* The origins at which it may look for them: their own, and that of `gatepost proxy`. */
GStrv recorded_client_origins(const Recording *recording);

/* The usual variable of the API's base URL; NULL for WIRE_API_NONE. */
const char *recorded_client_variable(WireApi api);
/* If the recorder was its base URL for a model turn, the path of that URL; else NULL. */
char *recorded_client_base_path(const Recording *recording);
/* The variables of the APIs that it asked only at their own hosts; NULL if there are none. */
GStrv recorded_client_kept_variables(const Recording *recording);

/* Gives a placeholder to the usual variable of each kind of key that it sent. With `replace`, a key
 * that is set gives way too. `home` is the one that it will run in. */
void recorded_client_set_keys(const Recording *recording, const char *home, gboolean replace);

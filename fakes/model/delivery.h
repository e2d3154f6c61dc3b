/* Sends a turn as a provider's service would, or fails to in one of the ways that they do. */
#pragma once

#include "net/backend.h"
#include "scenario/scenario.h"
#include "wire/turn.h"

/* Returns FALSE if the exchange is left open, stalled, for the client to give up on. A malformed
 * fault changes `turn`. */
gboolean delivery_send(HttpReply *reply, const WireRequest *request, WireTurn *turn, Fault fault);

/* Ends the exchange with the API's own form of error. */
void delivery_refuse(HttpReply *reply, WireApi api, int status, const char *message);

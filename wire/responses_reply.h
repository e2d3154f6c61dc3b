/* Writes a turn as the Responses API would. Private to wire/. */
#pragma once

#include "wire/output.h"

void responses_reply_write(Output *out, const WireRequest *request, const WireTurn *turn);

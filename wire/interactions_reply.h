/* Writes a turn as Gemini's Interactions API would. Private to wire/. */
#pragma once

#include "wire/output.h"

void interactions_reply_write(Output *out, const WireRequest *request, const WireTurn *turn);

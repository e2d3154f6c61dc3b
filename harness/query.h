/* Asks a harness about itself, over its own protocol and with no model. */
#pragma once

#include "sandbox/sandbox.h"

/* Starts `sandbox`. `requests` holds pairs of a line to send and a text: the next is sent once a
 * line with that text has come, and after the last the harness is ended. With none, it runs to its
 * own end. Returns all that it printed, or NULL if it did not start or end. */
char *query_harness(const SandboxSpec *sandbox, const char *const *requests, GError **error);

/* A sandbox has no login, so policy that a harness has fetched from its vendor's server and cached
 * must become a managed file there. */
#pragma once

#include "profile/policy_section.h"

/* The text of the file `server->as`: what the JSON `cache` holds, laid over that file where this
 * machine has it. NULL, with no error, if the cache holds no policy. */
char *server_policy_text(const ServerPolicy *server, const char *cache, GError **error);

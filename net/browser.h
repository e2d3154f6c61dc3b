/* Any web page can send requests to a port on loopback. This tells them from those of programs. */
#pragma once

#include "net/http.h"

/* Why `request` is taken for a web page's, or NULL if it is not. `loopback` says that it was
 * addressed to a listener which only this machine can reach. */
const char *browser_refusal(const HttpRequest *request, gboolean loopback);

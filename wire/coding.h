/* HTTP content codings: gzip, deflate, br and zstd. */
#pragma once

#include <glib.h>

#define WIRE_MAX_DECODED_BYTES (256 << 20)

/* Undoes a Content-Encoding, which may be NULL or a list. An empty body stays empty. */
GBytes *wire_decode(const char *content_encoding, GBytes *body, GError **error);

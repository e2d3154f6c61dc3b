/* HTTP content codings: gzip, deflate, br and zstd. */
#pragma once

#include <glib.h>

#define WIRE_MAX_DECODED_BYTES (256 << 20)

/* Undoes a Content-Encoding, which may be NULL or a list. An empty body stays empty. */
GBytes *wire_decode(const char *content_encoding, GBytes *body, GError **error);
/* The same for a stream that may have been cut: never NULL, it gives as much as can be decoded,
 * and sets `error` if that is not all. */
GBytes *wire_decode_partly(const char *content_encoding, GBytes *body, GError **error);

#pragma once

#include <glib.h>

/* Borrowed bytes. */
typedef struct {
    const char *data;
    size_t len;
} Slice;

static inline Slice slice_of_bytes(GBytes *bytes)
{
    gsize len = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &len) : NULL;
    return (Slice){data ? data : "", len};
}

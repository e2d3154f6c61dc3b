/* Makes the requests, or the responses, of one trace from their pieces. Private to the reader. */
#pragma once

#include "trace/frame.h"
#include "trace/place.h"

typedef struct Rebuilder Rebuilder;

/* Gives the line that holds the bodies of an exchange, and its place. FALSE if there is none. */
typedef gboolean (*FetchLine)(gpointer data, gint64 exchange, Line *line, TraceMark *place);

Rebuilder *rebuilder_new(TraceSide side, FetchLine fetch, gpointer data);
void rebuilder_free(Rebuilder *rebuilder);

/* The body without the bytes of `gap`; NULL if it cannot be made, or `gap` is not within it. */
GBytes *rebuilder_build(Rebuilder *rebuilder, gint64 exchange, ByteRange gap);
/* Whether the whole body can be made. */
gboolean rebuilder_check(Rebuilder *rebuilder, gint64 exchange);
/* Of Copy: its ranges of the body of `*base`. NULL if its pieces cannot be read. */
GArray *rebuilder_list_copies(Rebuilder *rebuilder, gint64 exchange, gint64 *base);

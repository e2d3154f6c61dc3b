/* A body as a trace stores it: a JSON array of literal pieces and of ranges of an earlier body. */
#pragma once

#include "trace/format.h"

/* `copies` is as from delta_find. */
void body_encode(GString *out, Slice body, const GArray *copies);

/* Rebuilds a body from its own pieces, then its base's, then that one's base's, and so on. */
typedef struct BodyBuilder BodyBuilder;

BodyBuilder *body_builder_new(void);
void body_builder_free(BodyBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BodyBuilder, body_builder_free)

/* FALSE if `encoded` is malformed, too large, or shorter than the body before it expects. */
gboolean body_builder_feed(BodyBuilder *builder, Slice encoded);
/* The body, once; NULL while the next base is still needed. */
GBytes *body_builder_take(BodyBuilder *builder);

/* The first thing in which a live request differs from a recorded one. */
#pragma once

#include "replay/request_tree.h"

typedef struct {
    gint64 exchange;
    char *field;
    char *recorded; /* both are cut down to the part around the difference, and not terminal-safe */
    char *live;
} Difference;

/* Whether a reply to the one can be a reply to the other. Their system prompts may differ, unless
 * the rules are strict. */
gboolean difference_none(const RequestKey *recorded, const RequestKey *live);

/* Of two that differ: whether they are of one conversation, and `live` does not just go on with
 * it. */
gboolean difference_contradicts(const RequestKey *recorded, const RequestKey *live);

/* Higher for a recorded request that agrees with the live one for longer. */
guint64 difference_nearness(const RequestKey *recorded, const RequestKey *live);

/* `positions` is as request_tree_follow gave it for `live`. Where all else agrees, it is the system
 * prompt. */
Difference *difference_new(gint64 exchange, const RequestKey *recorded, const RequestKey *live,
                           const GArray *positions);
/* For a difference that no key shows. */
Difference *difference_new_of(gint64 exchange, const char *field, const char *recorded,
                              const char *live);
void difference_free(Difference *difference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Difference, difference_free)

/* A heading and a diff of two lines, safe for a terminal, without a final newline. */
char *difference_describe(const Difference *difference);
cJSON *difference_to_json(const Difference *difference);

/* Adds settings to the text of a JSON file. All else in the text stays as it was, on its line, so a
 * harness that would refuse the file for a comment or a comma still does. */
#pragma once

#include "base/json.h"

/* Objects are joined key by key and lists end to end, so that neither side's rules are lost. */
typedef enum {
    JOIN_UNDER, /* what is added comes first, and the text's own values stay */
    JOIN_OVER,  /* what is added comes last, and replaces the text's values */
} JoinSide;

/* NULL unless `text` is one object, with or without comments and trailing commas.
 *
 * A value of another type than the one added always stays, since it may be what the harness
 * objects to. `clash`, unless NULL, is set to the key of one such, borrowed from `addition`. */
char *config_join(const char *text, const cJSON *addition, JoinSide side, const char **clash);

/* The same, for a file that people read: where its settings have lines of their own, so do the new
 * ones. A first member "*" stays first, since it is there for the others to outrank. So a value
 * "ask" that is to get members becomes {"*": "ask"}. NULL also if there is a clash. */
char *config_join_in_lines(const char *text, const cJSON *addition, JoinSide side);

/* What a request holds beside text: images, documents, sound and uploaded files. Each is compared
 * by its hash. */
#pragma once

#include "replay/mask.h"

typedef struct {
    gboolean in_results; /* those that tools returned count too */
    gboolean reasoning;  /* and so does the model's reasoning, where it is sent back */
} AttachmentRules;

/* A sorted line for each attachment in `value`, a conversation or a part of one, with the lines of
 * `earlier`, which may be NULL. The text belongs to the mask. */
const char *attachments_add(Mask *mask, const cJSON *value, const char *earlier,
                            AttachmentRules rules);

/* Any body as text. A form loses its boundary, and what is not text gives way to its hash. */
char *attachments_describe_body(GBytes *body);

/* Whether the object is a tool's result, in any of the model APIs. */
gboolean attachments_is_result(const cJSON *object);

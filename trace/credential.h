/* What a credential looks like. Text may be plain, or JSON-escaped any number of times; a span
 * never splits an escape. Nothing is judged by entropy alone, so ids and signatures are not
 * credentials.
 */
#pragma once

#include "trace/format.h"

typedef struct {
    size_t start;
    size_t end;
} Span;

/* Rules are tried only where one of their three-byte cues stands, in any case. */
#define CUE_LEN 3

typedef enum {
    CUE_SHAPE = 1 << 0, /* the start of a vendor's token, a private key or a URL's "://" */
    CUE_NAME = 1 << 1,  /* the end of a name such as api_key */
    CUE_KNOWN = 1 << 2, /* the start of a credential met before: the redactor's own */
} Cue;

typedef void (*AddCue)(const char *bytes, Cue cue, void *data);

void credential_each_shape_cue(AddCue add, void *data);
void credential_each_name_cue(AddCue add, void *data);

/* `at` is where the cue stands. */
gboolean credential_by_shape(Slice text, size_t at, Span *found);
gboolean credential_by_name(Slice text, size_t at, Span *found);

/* Whether `value` is a credential as the JSON member or command-line option `name`. */
gboolean credential_is_member(const char *name, const char *value);
gboolean credential_is_header(const char *name);
/* Whether `value` is odd enough that it cannot be mistaken for ordinary text. */
gboolean credential_is_distinctive(Slice value);

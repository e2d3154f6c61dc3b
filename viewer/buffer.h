/* Text for the detail pane or a pager: safe, wrapped, styled and foldable. */
#pragma once

#include "base/json.h"
#include "viewer/screen.h"

#define BUFFER_MAX_LINES 200000
#define BUFFER_UNWRAPPED G_MAXINT

typedef struct {
    const char *text;
    int parent; /* the line that it folds into, or -1 */
    int indent;
    int key_len; /* so many bytes at the start of the text name the rest */
    Style style;
    int child_count; /* how many lines fold into it */
    gboolean folded;
    gboolean wrapped; /* its text goes on in the next line */
} BufferLine;

typedef struct {
    GArray *lines; /* of BufferLine */
    int width;
    /* Where the next line goes: */
    int parent;
    int indent;
    GStringChunk *texts;
} Buffer;

Buffer *buffer_new(int width);
void buffer_free(Buffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Buffer, buffer_free)
BufferLine *buffer_line(const Buffer *buffer, int index);

/* Each of these adds nothing for NULL. */
void buffer_add_text(Buffer *buffer, Style style, const char *text);
void buffer_add_bytes(Buffer *buffer, GBytes *bytes);
/* A name, and its value in a column beside it. */
void buffer_add_field(Buffer *buffer, const char *name, Style style, const char *value);
/* The same for a JSON value, on one line. Adds nothing for null either. */
void buffer_add_json_field(Buffer *buffer, const char *name, const cJSON *value);
/* Colours the lines of a diff or a patch by their first character. */
void buffer_add_diff(Buffer *buffer, const char *diff);
/* The members of an object or array as a tree, with the larger branches folded. */
void buffer_add_json(Buffer *buffer, const cJSON *value);

/* What is added between these two folds into the heading. */
void buffer_open_fold(Buffer *buffer, const char *format, ...) G_GNUC_PRINTF(2, 3);
void buffer_close_fold(Buffer *buffer, gboolean folded);

/* Every line, folded or not. */
char *buffer_print(const Buffer *buffer);

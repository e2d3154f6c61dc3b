/* Text for the detail pane or a pager: safe, wrapped, styled and foldable. */
#pragma once

#include "base/json.h"
#include "viewer/screen.h"

#define SHEET_MAX_LINES 200000
#define SHEET_UNWRAPPED G_MAXINT

typedef struct {
    const char *text;
    int parent; /* the line that it folds into, or -1 */
    int indent;
    int key_len; /* so many bytes at the start of the text name the rest */
    Style style;
    int held; /* how many lines fold into it */
    gboolean folded;
    gboolean wrapped; /* its text goes on in the next line */
} SheetLine;

typedef struct {
    GArray *lines; /* of SheetLine */
    int width;
    /* Where the next line goes: */
    int parent;
    int indent;
    GStringChunk *texts;
} Sheet;

Sheet *sheet_new(int width);
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)
SheetLine *sheet_line(const Sheet *sheet, int index);

/* Each of these adds nothing for NULL. */
void sheet_text(Sheet *sheet, Style style, const char *text);
void sheet_bytes(Sheet *sheet, GBytes *bytes);
/* A name, and its value in a column beside it. */
void sheet_field(Sheet *sheet, const char *name, Style style, const char *value);
/* Colours the lines of a diff or a patch by their first character. */
void sheet_diff(Sheet *sheet, const char *diff);
/* The members of an object or array as a tree, with the larger branches folded. */
void sheet_json(Sheet *sheet, const cJSON *value);

/* What is added between these two folds into the heading. */
void sheet_open(Sheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);
void sheet_close(Sheet *sheet, gboolean folded);

/* Every line, folded or not. */
char *sheet_print(const Sheet *sheet);

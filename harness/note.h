/* What was done with a file or a setting when policy was copied, for the user to read. */
#pragma once

#include <glib.h>

/* In the order in which `init` lists them. */
typedef enum {
    NOTE_READS, /* it is not copied, but read at every run */
    NOTE_TOOK,
    NOTE_MOUNTED,
    NOTE_CHANGED,
    NOTE_BROKEN, /* it does not parse */
    NOTE_LACKS,  /* it is left out, although it may bear on the gate */
    NOTE_LEFT,
    NOTE_WROTE,
    NOTE_KEPT,
    NOTE_NO_TEST,
} NoteKind;

/* Indexed by NoteKind; ends with NULL. */
extern const char *const note_kind_names[];

typedef struct {
    NoteKind kind;
    char *what;
    char *why; /* or NULL */
} Note;

/* An empty array of Note. */
GPtrArray *notes_new(void);
/* A second note of the same kind about the same thing is dropped. */
void notes_add(GPtrArray *notes, NoteKind kind, const char *what, const char *why);
void notes_remove(GPtrArray *notes, NoteKind kind, const char *what);
/* Adds those of `others` that tell how a copy differs from the real thing. */
void notes_add_differences(GPtrArray *notes, const GPtrArray *others);

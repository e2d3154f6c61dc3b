/* The target that `init` is making of one harness's policy, and what it will say about it. */
#pragma once

#include "policy/sanitise.h"

/* What was done with something, in the order in which `init` lists them. */
typedef enum {
    NOTE_TOOK,
    NOTE_MOUNTED,
    NOTE_CHANGED,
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

typedef struct {
    const Profile *profile;
    UserPaths *user;
    Sanitiser *sanitiser;
    /* These become the target's keys of the same names. Paths are as a target writes them. */
    cJSON *files;      /* text by path */
    cJSON *links;      /* host path by path */
    GPtrArray *mounts; /* of SandboxMount */
    GPtrArray *path;   /* of char * */
    GPtrArray *notes;  /* of Note */
} NewTarget;

/* An empty one, for the user's home and working folder. `profile` is borrowed. */
NewTarget *new_target_new(const Profile *profile);
void new_target_free(NewTarget *target);

/* A second note of the same kind about the same thing is dropped. */
void new_target_note(NewTarget *target, NoteKind kind, const char *what, const char *why);

/* Adds a copy of `text` that has no credentials, and whose paths lead into the sandbox. */
void new_target_add_file(NewTarget *target, const char *path, const char *text);

/* The scope of a file, by its path as a target writes it. */
PolicyScope new_target_scope(const NewTarget *target, const char *path);

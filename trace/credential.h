/* What a credential looks like. Text may be plain, or JSON-escaped any number of times; a span
 * never splits an escape or leaves its string. Nothing is judged by its randomness alone, so ids
 * and signatures are not credentials.
 */
#pragma once

#include "trace/format.h"

typedef struct {
    size_t start;
    size_t end;
} Span;

/* No rule reads further than this from its cue, not counting white space, but to the end of a value
 * that starts within that, or of a private key. trace/rescan.c relies on it. */
#define CREDENTIAL_REACH 1280
#define CREDENTIAL_MAX_KEY_LEN 65536

/* Rules are tried only where one of their three-byte cues stands, in any case. */
#define CUE_LEN 3

typedef enum {
    CUE_TOKEN = 1 << 0,   /* the start of a vendor's token */
    CUE_SHAPE = 1 << 1,   /* a part of a private key's header, of a URL or of a like form */
    CUE_NAME = 1 << 2,    /* a part of a name such as api_key */
    CUE_COMMAND = 1 << 3, /* the start of a program that takes a password */
} Cue;

typedef void (*AddCue)(const char *bytes, Cue cue, void *data);

void credential_each_token_cue(AddCue add, void *data);
void credential_each_shape_cue(AddCue add, void *data);
void credential_each_name_cue(AddCue add, void *data);
void credential_each_command_cue(AddCue add, void *data);

/* `at` is where the cue stands. Each appends what it finds to `found`, an array of Span. */
void credential_by_token(Slice text, size_t at, GArray *found);
void credential_by_shape(Slice text, size_t at, GArray *found);

void credential_by_command(Slice text, size_t at, GArray *found);
/* If `text` is cut, its end is not the end of a line. */
void credential_by_name(Slice text, gboolean is_cut, size_t at, GArray *found);

/* The password in a login, USER:PASSWORD@HOST, that starts at `at`. */
void credential_in_login(Slice text, size_t at, GArray *found);
/* The first word in the few after `at` that can only be a secret, whatever the syntax. If it
 * `may_be_chosen` by a person, it need not be random. */
void credential_soon_after(Slice text, size_t at, gboolean may_be_chosen, GArray *found);

/* Whether `value` holds a credential as the JSON member or command-line option `key`. */
gboolean credential_in_member(const char *key, const char *value, Span *found);
gboolean credential_is_header(const char *name);
/* Whether a file at this path is, by its name, there to hold credentials. */
gboolean credential_is_file(const char *path);

/* Text for people. Whatever was recorded or typed goes through text_safe or text_line before it
 * reaches a terminal. Every returned string is the caller's, to free with g_free. */
#pragma once

#include <glib.h>

/* Valid UTF-8 in which control characters, direction overrides, tag characters and stray bytes are
 * spelled out (\x1b, \u202e), as is the first character of what a CI server would take for a
 * command (\x3a:error::). Newlines and tabs stay. A negative `len` means NUL-terminated. */
char *text_safe(const char *text, gssize len);
/* Safe text on one line of at most `columns` cells, ending in an ellipsis if it was cut. */
char *text_line(const char *text, int columns);
/* The bytes as they are, with a NUL after them; "" for NULL. */
char *text_copy_bytes(GBytes *bytes);
/* `text` after its byte order mark, if it has one. Borrowed. */
const char *text_skip_mark(const char *text);
/* The words in bytes of an unknown encoding, as valid UTF-8 to be searched. What is not UTF-8 is
 * read as Latin-1, the zeros of UTF-16 are left out, and any other zero ends a line. */
char *text_from_bytes(const char *data, size_t len);
/* Cells on a terminal. `text` must be valid UTF-8. */
int text_width(const char *text);
int text_char_width(gunichar character);
/* Whether it would break a line or change the direction of what follows. */
gboolean text_char_reorders(gunichar character);

/* The position of `word` in a NULL-terminated list, or -1. `word` may be NULL. */
int text_index(const char *const *words, const char *word);
/* The same, but 0 where that gives -1: for an enum whose first value is the default. */
int text_choice(const char *const *words, const char *word);
/* Whether `word` could be a slip of the hand for `choice`. */
gboolean text_resembles(const char *word, const char *choice);
/* What to say after a wrong `word`: `did you mean "x"?` or `expected one of: x, y`. */
char *text_suggest(const char *word, const char *const *choices);

/* Whether `path` is `folder` or lies below it, by their text alone. */
gboolean text_path_is_within(const char *path, const char *folder);

/* The SHA-256 of the bytes, in lower-case hex. */
char *text_sha256(const void *data, size_t len);

/* What stands for a file's content when two runs are compared. Two contents count as the same if
 * they differ only in what no two runs share: dates, times, UUIDs, long hex strings, the paths of
 * the workspace and the home, and the credentials that a trace leaves out. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

#define CONTENT_MONTH "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\\.?"
#define CONTENT_WEEKDAY "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +)?"
#define CONTENT_CLOCK "\\d\\d?:\\d\\d(?::\\d\\d(?:[.,]\\d+)?)?(?: ?[AP]M|Z|[+-]\\d\\d:?\\d\\d)?"
/* A pattern for a date, a time, a UUID or a long hex string. */
#define CONTENT_VARYING                                                                            \
    "\\b(?:" CONTENT_WEEKDAY "(?:\\d{4}[-/]\\d\\d[-/]\\d\\d(?:T" CONTENT_CLOCK ")?"                \
    "|\\d\\d?/\\d\\d?/\\d{4}|" CONTENT_MONTH " +\\d\\d?(?:,? \\d{4})?"                             \
    "|\\d\\d? " CONTENT_MONTH ",? \\d{4})|" CONTENT_CLOCK "|1\\d{9}(?:\\d{3}){0,3}(?:\\.\\d+)?"    \
    "|[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|[0-9a-f]{16,})\\b"

typedef struct ContentHasher ContentHasher;

/* Either folder may be NULL. */
ContentHasher *content_hasher_new(const char *workspace, const char *home);
void content_hasher_free(ContentHasher *hasher);

/* Sixteen hex digits, and letters for those bits of `mode` that no usual umask decides. What is not
 * text, or is over 1 MiB, counts byte for byte. */
char *content_hash(ContentHasher *hasher, GBytes *content, mode_t mode);

/* A number for the lines that a unified diff adds, less one for those that it removes. So the
 * numbers of several diffs add up to that of the one diff which does it all. */
guint64 content_hash_diff(ContentHasher *hasher, const char *diff);

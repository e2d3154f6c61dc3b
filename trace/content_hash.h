/* What stands for a file's content when two runs are compared. Two contents count as the same if
 * they differ only in what no two runs share: dates, times, UUIDs, long hex strings, the paths of
 * the workspace and the home, and the credentials that a trace leaves out. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

#define CONTENT_MONTH                                                                              \
    "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"              \
    "|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\\.?"
#define CONTENT_WEEKDAY                                                                            \
    "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day),? +)?"
#define CONTENT_DAY "(?:[0-2]?\\d|3[01])"
#define CONTENT_YEAR "(?:19|20)\\d\\d"
#define CONTENT_CLOCK                                                                              \
    "(?:[01]?\\d|2[0-3]):[0-5]\\d(?::\\d\\d(?:[.,]\\d+)?)?(?: ?[AP]M|Z|[+-]\\d\\d:?\\d\\d)?"
/* A pattern for a date, a time, a UUID or a long hex string. `seconds` is the pattern for a count
 * of seconds since 1970, which finer units may follow. */
#define CONTENT_VARYING(seconds)                                                                   \
    "\\b(?:" CONTENT_WEEKDAY "(?:" CONTENT_YEAR "[-/](?:0\\d|1[0-2])[-/][0-3]\\d"                  \
    "(?:T" CONTENT_CLOCK ")?|" CONTENT_DAY "/" CONTENT_DAY "/" CONTENT_YEAR "|" CONTENT_MONTH      \
    " +" CONTENT_DAY "(?:,? " CONTENT_YEAR ")?"                                                    \
    "|" CONTENT_DAY " " CONTENT_MONTH ",? " CONTENT_YEAR ")|" CONTENT_CLOCK "|" seconds            \
    "(?:\\d{3}){0,3}(?:\\.\\d+)?"                                                                  \
    "|[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|(?=\\d*[a-f])[0-9a-f]{16,})\\b"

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

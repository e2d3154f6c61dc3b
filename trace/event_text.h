/* An event that was read, in words, for `show`, `search` and the viewer. Text is as it was
 * recorded: make it safe for wherever it goes. */
#pragma once

#include "trace/event.h"

/* Seconds since 1970, or 0. */
gint64 event_parse_time(const char *text /* may be NULL */);
gint64 event_time(const Event *event);
/* Microseconds since 1970, or 0. */
gint64 event_parse_time_us(const char *text /* may be NULL */);
gint64 event_time_us(const Event *event);
/* As events have it. `time_us` is as from g_get_real_time. */
char *event_print_time(gint64 time_us);
/* In the local zone, by a format of g_date_time_format. */
char *event_format_time(gint64 seconds, const char *format);

/* What the event says, apart from its long text. Never NULL; may be empty. */
char *event_summary(const Event *event);
/* As a sentence. */
char *event_describe_gap(const EventGap *gap);
/* The prompt, reply, result or diff; or NULL. Borrowed. */
const char *event_long_text(const Event *event);
/* The policy files and workspace changes, as borrowed EventFile. */
GPtrArray *event_start_files(const EventStart *start);
/* What it holds, as from text_from_bytes if it is not text; NULL if it holds nothing. */
char *event_file_text(const EventFile *file);
/* All that a person would search it for, as valid UTF-8, with strings unescaped. */
char *event_search_text(const Event *event);
/* Matches `text` as it stands, ignoring case. */
GRegex *event_search_pattern(const char *text);

/* The argument that says most about a call, whichever tool it is for; or NULL. Borrowed. */
const char *event_call_subject(const cJSON *arguments);

/* The trace as the recorder writes it: a failure is kept for the end and never stops the work. */
#pragma once

#include "base/json.h"

typedef struct Journal Journal;

/* `on_failure` hears of the first failure, and may be NULL. */
Journal *journal_new(const char *path, void (*on_failure)(const char *message), GError **error);

/* As trace_writer_expect_little. */
void journal_expect_little(Journal *journal);
/* As trace_writer_learn_headers. */
void journal_learn_headers(Journal *journal, const cJSON *headers);

/* The time of the events that follow, as from g_get_real_time. */
void journal_set_time(Journal *journal, gint64 time_us);
gint64 journal_time(const Journal *journal);

void journal_add(Journal *journal, const char *kind, cJSON *fields /* taken */);
void journal_add_exchange(Journal *journal, cJSON *fields /* taken */, GBytes *request,
                          GBytes *response);
void journal_warn(Journal *journal, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Frees the journal. Fails if any write did. */
gboolean journal_close(Journal *journal, GError **error);

/* The fields of the `end` event of a command. `signal` is the one that ended it, or 0. */
cJSON *journal_describe_end(int exit_status, int signal);

#include "recorder/journal.h"

#include <signal.h>

#include "trace/writer.h"

struct Journal {
    TraceWriter *writer;
    gint64 time_us;
    GError *failure;
    void (*on_failure)(const char *message);
};

Journal *journal_new(const char *path, void (*on_failure)(const char *message), GError **error)
{
    TraceWriter *writer = trace_writer_new(path, error);
    if (!writer)
        return NULL;
    Journal *journal = g_new0(Journal, 1);
    *journal = (Journal){.writer = writer, .time_us = g_get_real_time(), .on_failure = on_failure};
    return journal;
}

void journal_expect_little(Journal *journal)
{
    trace_writer_expect_little(journal->writer);
}

void journal_learn_headers(Journal *journal, const cJSON *headers)
{
    trace_writer_learn_headers(journal->writer, headers);
}

void journal_set_time(Journal *journal, gint64 time_us)
{
    journal->time_us = time_us;
}

gint64 journal_time(const Journal *journal)
{
    return journal->time_us;
}

static void announce_failure(const Journal *journal)
{
    if (journal->on_failure)
        journal->on_failure(journal->failure->message);
}

void journal_add(Journal *journal, const char *kind, cJSON *fields)
{
    if (!journal->failure &&
        !trace_writer_append(journal->writer, kind, journal->time_us, fields, &journal->failure))
        announce_failure(journal);
    cJSON_Delete(fields);
}

void journal_add_exchange(Journal *journal, cJSON *fields, GBytes *request, GBytes *response)
{
    if (!journal->failure &&
        !trace_writer_append_exchange(journal->writer, journal->time_us, fields, request, response,
                                      &journal->failure))
        announce_failure(journal);
    cJSON_Delete(fields);
}

void journal_warn(Journal *journal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "message", message);
    journal_add(journal, "warning", fields);
}

gboolean journal_close(Journal *journal, GError **error)
{
    GError *failure = journal->failure;
    trace_writer_close(journal->writer, failure ? NULL : &failure);
    g_free(journal);
    if (!failure)
        return TRUE;
    g_propagate_error(error, failure);
    return FALSE;
}

cJSON *journal_describe_end(int exit_status, int signal)
{
    gboolean asked_to = signal == SIGINT || signal == SIGTERM || signal == SIGHUP;
    const char *outcome = signal ? (asked_to ? "interrupted" : "crashed") : "completed";
    cJSON *fields = cJSON_CreateObject();
    json_set_text(fields, "outcome", outcome);
    json_set_text(fields, "reason", signal ? g_strsignal(signal) : NULL);
    json_set_int(fields, "exit_status", exit_status);
    return fields;
}

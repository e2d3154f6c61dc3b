/* The recording is made under another name, so that no later run can take a part for the whole. */
#include "cli/replay_record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/array.h"
#include "base/pattern.h"
#include "cli/launch.h"
#include "replay/exchange_kind.h"
#include "replay/recording.h"
#include "trace/store.h"

/* Another run may have recorded the trace meanwhile. Not every file system has renameat2's flags.
 */
static gboolean put_in_place(const char *partial, const char *path, GError **error)
{
    if (link(partial, path) == 0 ||
        (errno != EEXIST && renameat2(AT_FDCWD, partial, AT_FDCWD, path, RENAME_NOREPLACE) == 0)) {
        trace_store_remember(path);
        command_warn("recorded in %s", path);
        return TRUE;
    }
    if (errno != EEXIST)
        return error_set_errno(error, ERROR_RUN, "cannot write %s", path);
    command_warn("%s was made during this run, and is left as it is", path);
    return TRUE;
}

static gboolean is_answer_to_work(const Recording *recording, const RecordedExchange *exchange)
{
    const EventHttp *http = &exchange->event->http;
    if (exchange->api != WIRE_API_NONE)
        return exchange->turn && exchange->turn->complete && !exchange->turn->error;
    g_autoptr(GBytes) body = recording_request(recording, exchange, NULL);
    if (!body || !exchange->status || exchange->status >= 300)
        return FALSE;
    const LiveRequest request = {exchange->method, http->origin, exchange->path,
                                 http->request_headers, body};
    ExchangeKind kind = exchange_kind_of(&request, recording->command_start->harness != NULL);
    /* The client of an MCP server may hang up once it has its answer. */
    if (kind == EXCHANGE_MCP_CALL || kind == EXCHANGE_MCP_READ)
        return g_bytes_get_size(exchange->response) > 0;
    return exchange->status == RECORDING_WEBSOCKET_STATUS || (kind == EXCHANGE_API && !http->error);
}

/* Why a test from this trace would show nothing, or NULL. */
static const char *find_lack(const Recording *recording)
{
    gboolean asked_model = FALSE;
    gboolean answered = FALSE;
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        gboolean is_model = exchange->api != WIRE_API_NONE;
        gboolean is_answer = is_answer_to_work(recording, exchange);
        if (is_model && is_answer)
            return NULL;
        asked_model |= is_model;
        answered |= is_answer;
    }
    if (asked_model)
        return "no request to a model got a whole reply";
    return answered ? NULL : "the recording holds nothing to replay but probes and failures";
}

static gboolean check_whole(const char *partial, const char *path, GError **error)
{
    g_autoptr(Recording) recording = recording_load(partial, NULL);
    if (!recording || recording->warning)
        return error_set(error, ERROR_RUN, "%s was not written: the recording %s", path,
                         recording ? "is not whole" : "holds nothing to replay");
    ARRAY_EACH (const RecordedExchange, exchange, recording->exchanges) {
        if (exchange->flaw)
            return error_set(error, ERROR_RUN, "%s was not written: a reply cannot be replayed: %s",
                             path, exchange->flaw);
    }
    const char *lack = find_lack(recording);
    return !lack || error_set(error, ERROR_RUN, "%s was not written: %s", path, lack);
}

int replay_record_run(const char *path, char **words, const char *upstream, GError **error)
{
    if (pattern_match("(\\A|/)\\.{0,2}\\z", path))
        return error_set(error, ERROR_INPUT, "--or-record needs the name of a file, not \"%s\"",
                         path);
    RecordSpec spec = {.routing.upstream = upstream, .provisional = TRUE};
    if (!launch_prepare(words, &spec, error))
        return STATUS_USAGE;
    G_GNUC_UNUSED g_autoptr(Profile) profile = spec.profile;
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_set_errno(error, ERROR_INPUT, "cannot create %s", folder);
    g_autofree char *partial = g_strdup_printf("%s.%08x.partial", path, g_random_int());
    spec.path = partial;
    launch_set_variables(words, &spec);
    RecordEnd end = record_run(&spec, error);
    if (!end.started)
        return end.status;
    if (end.status != 0)
        command_warn("%s was not written, since the command failed", path);
    else if (end.interrupted)
        error_set(error, ERROR_RUN, "%s was not written, since the command was interrupted", path);
    else if (end.server_unheard)
        error_set(error, ERROR_RUN, "%s was not written, since it lacks a server of --mcp", path);
    else if (check_whole(partial, path, error))
        put_in_place(partial, path, error);
    trace_store_remove(partial);
    return end.status;
}

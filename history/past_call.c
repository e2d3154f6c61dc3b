#include "history/past_call.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "profile/recognise.h"

/* Some models count their calls from 1 in each session, or give no ids at all. */
#define RANDOM_ID_PATTERN "[[:alnum:]]{20}|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}"

static const Action actions[] = {
    [RECOGNISED_SHELL] = ACTION_SHELL,   [RECOGNISED_READ] = ACTION_READ,
    [RECOGNISED_WRITE] = ACTION_WRITE,   [RECOGNISED_EDIT] = ACTION_EDIT,
    [RECOGNISED_FETCH] = ACTION_FETCH,   [RECOGNISED_MCP] = ACTION_MCP,
    [RECOGNISED_SUBAGENT] = ACTION_CALL, [RECOGNISED_DELETE] = ACTION_EDIT,
};

/* An agent that has no profile may still name its tools as a known one does. */
static GPtrArray *recognise(const PastCallReader *reader, const EventCall *call)
{
    ARRAY_EACH (const Profile, profile, reader->profiles) {
        if (g_strcmp0(profile->name, reader->harness) == 0)
            return recognise_actions(profile, call->name, call->tool_namespace, call->arguments);
    }
    return recognise_actions_of_any(reader->profiles, call->name, call->tool_namespace,
                                    call->arguments);
}

static gint64 hash_texts(const char *first, const char *second)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(checksum, (const guchar *)first, -1);
    g_checksum_update(checksum, (const guchar *)second, -1);
    gint64 digest[2];
    gsize len = sizeof digest;
    g_checksum_get_digest(checksum, (guint8 *)digest, &len);
    return digest[0];
}

static void set_keys(PastCall *call, const char *id, guint position)
{
    g_autofree char *name =
        g_strdup_printf("%s %u %" G_GINT64_FORMAT " ", id, position,
                        call->has_own_id ? 0 : call->time_us / G_TIME_SPAN_MILLISECOND);
    call->identity = hash_texts(name, "");
    call->key = hash_texts(name, call->input);
}

static char *redact(const PastCallReader *reader, const char *text)
{
    char *safe = text ? redactor_text(reader->redactor, text) : NULL;
    return safe ? safe : g_strdup(text);
}

static char *name_input(const RecognisedAction *action)
{
    if (action->kind == RECOGNISED_MCP)
        return g_strconcat(action->server ? action->server : "", "/", action->tool, NULL);
    const char *input = action->command ? action->command : action->url;
    input = input ? input : action->path;
    return input && *input ? g_strdup(input) : NULL;
}

static char *name_directory(const RecognisedAction *action, const char *cwd)
{
    const char *given = action->directory && *action->directory ? action->directory : NULL;
    if (!given)
        return g_strdup(cwd);
    return cwd && !strchr("/~", *given) ? g_build_filename(cwd, given, NULL) : g_strdup(given);
}

/* `action` is NULL for a tool that is none of the actions. */
static void take_action(const PastCallReader *reader, const Event *event, gint64 time_us,
                        const RecognisedAction *action, guint position)
{
    const char *id = event->call_id ? event->call_id : "";
    PastCall call = {.has_own_id = pattern_match(RANDOM_ID_PATTERN, id),
                     .time_us = time_us,
                     .action = action ? actions[action->kind] : ACTION_CALL};
    g_autofree char *written = call.action == ACTION_CALL ? NULL : name_input(action);
    g_autofree char *folder = written ? name_directory(action, event->call.cwd) : NULL;
    const char *name = event->call.name ? event->call.name : "unnamed";
    g_autofree char *input = redact(reader, written ? written : name);
    g_autofree char *directory = redact(reader, folder);
    if (!written)
        call.action = ACTION_CALL;
    else if (action->command)
        call.action = ACTION_SHELL;
    call.input = input;
    call.directory = directory;
    call.escalate = call.action == ACTION_SHELL && action->escalate;
    set_keys(&call, id, position);
    /* A resumed recording has an earlier call without its time, so only an id can tell it. */
    if (!event->carried || call.has_own_id)
        reader->take(&call, reader->data);
}

void past_calls_read(const PastCallReader *reader, const Event *event, gint64 time_us)
{
    if (event->call.provider)
        return;
    g_autoptr(GPtrArray) found = recognise(reader, &event->call);
    if (!found)
        take_action(reader, event, time_us, NULL, 0);
    const char *last_edited = NULL;
    ARRAY_EACH (const RecognisedAction, action, found) {
        /* The gate is asked once about all the hunks of a file. */
        const char *edited = action->kind == RECOGNISED_EDIT ? action->path : NULL;
        if (!edited || g_strcmp0(edited, last_edited) != 0)
            take_action(reader, event, time_us, action, action_at);
        last_edited = edited;
    }
}

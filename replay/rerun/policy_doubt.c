#include "replay/rerun/policy_doubt.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "policy/entries.h"

/* A call may write the file itself, or have the harness remember the person's answer there. A
 * recording also gives a call what the person changed while it was open. */
static gboolean is_repeated(const ReplayScript *script, const Event *write)
{
    g_autofree char *name = g_path_get_basename(write->memory_write.path);
    const char *const own[] = {write->call_id, NULL};
    for (const char *const *id = write->call_id ? own : write->candidates; id && *id; id++) {
        const ReplayCall *call = replay_script_call(script, *id);
        if (call &&
            (call->receipt->answer == ANSWER_APPROVE_ALWAYS || strstr(call->call->arguments, name)))
            return TRUE;
    }
    return FALSE;
}

static Folders recorded_folders(const EventStart *start)
{
    return (Folders){.root = "/",
                     .home = start->home ? start->home : "/",
                     .workspace = start->workspace.path ? start->workspace.path : "/"};
}

/* Of PolicyEntry, which belong to `arena`. */
static GPtrArray *list_entries(const Recording *recording, const char *path, const char *text,
                               Arena *arena)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_ptr_array_add(
        files, policy_file_with_text(&(PolicyFile){.path = (char *)path}, g_strdup(text), arena));
    Policy policy = {recording->profile, recorded_folders(recording->start), NULL, files};
    return policy_entries(&policy, arena);
}

/* Settings also hold the model and the theme. `texts` has what each file held before, if known. */
static gboolean changes_policy(const Recording *recording, GHashTable *texts,
                               const EventMemoryWrite *write)
{
    const char *before = g_hash_table_lookup(texts, write->path);
    if (write->change == EVENT_CHANGE_CREATED)
        before = g_str_has_suffix(write->path, ".json") ? "{}" : "";
    g_hash_table_insert(texts, g_strdup(write->path), (char *)write->text);
    g_autoptr(Arena) arena = arena_new();
    return !before || !write->text ||
           !policy_entries_agree(list_entries(recording, write->path, before, arena),
                                 list_entries(recording, write->path, write->text, arena));
}

/* What changed before the first call is part of the policy that a replay starts with. */
static PolicyDoubt find_edit(const ReplayScript *script)
{
    const Recording *recording = script->recording;
    const Folders folders = recorded_folders(recording->start);
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ARRAY_EACH (const EventFile, file, recording->start->policy_files) {
        if (file->path)
            g_hash_table_insert(texts, folders_expand(&folders, file->path), (char *)file->text);
    }
    const ReplayCall *latest = NULL;
    ARRAY_EACH (const Event, event, recording->events) {
        const ReplayCall *call = replay_script_call(script, event->call_id);
        latest = event->kind == EVENT_TOOL_CALL && call ? call : latest;
        if (event->kind != EVENT_MEMORY_WRITE || !event->memory_write.path ||
            event->memory_write.tier != MEMORY_TIER_POLICY ||
            !changes_policy(recording, texts, &event->memory_write) || !latest ||
            is_repeated(script, event))
            continue;
        /* A change is seen only when the next reply has come, or the open call has ended. */
        return (PolicyDoubt){
            .seq = latest->turn->exchange->event->seq + (call || event->candidates ? -1 : 0),
            .reason = g_strdup_printf("%s changed during the recording, and a replay does not "
                                      "repeat that",
                                      event->memory_write.path),
        };
    }
    return (PolicyDoubt){.seq = G_MAXINT64};
}

static PolicyDoubt find_command(const ReplayScript *script, const Profile *profile)
{
    const ReplayThread *main_thread = script->threads->pdata[0];
    ARRAY_EACH (const ReplayTurn, turn,
                profile && profile->replay.commands ? main_thread->turns : NULL) {
        g_autofree char *command = pattern_capture(profile->replay.commands, turn->input_text);
        if (command)
            return (PolicyDoubt){
                .seq = turn->exchange->event->seq - 1,
                .reason =
                    g_strdup_printf("the person ran %s, which a replay does not repeat", command),
            };
    }
    return (PolicyDoubt){.seq = G_MAXINT64};
}

PolicyDoubt policy_doubt_find(const ReplayScript *script)
{
    if (script->recording->start->target)
        return (PolicyDoubt){.seq = G_MAXINT64};
    PolicyDoubt edit = find_edit(script);
    PolicyDoubt command = find_command(script, script->recording->profile);
    g_free(edit.seq <= command.seq ? command.reason : edit.reason);
    return edit.seq <= command.seq ? edit : command;
}

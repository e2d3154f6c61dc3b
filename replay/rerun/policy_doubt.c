#include "replay/rerun/policy_doubt.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"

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

/* What changed before the first call is part of the policy that a replay starts with. */
static PolicyDoubt find_edit(const ReplayScript *script)
{
    const ReplayCall *latest = NULL;
    ARRAY_EACH (const Event, event, script->recording->events) {
        const ReplayCall *call = replay_script_call(script, event->call_id);
        latest = event->kind == EVENT_TOOL_CALL && call ? call : latest;
        if (!latest || event->kind != EVENT_MEMORY_WRITE || !event->memory_write.path ||
            event->memory_write.tier != MEMORY_TIER_POLICY || is_repeated(script, event))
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
    ARRAY_EACH (const ReplayTurn, turn, profile->replay.commands ? main_thread->turns : NULL) {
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

PolicyDoubt policy_doubt_find(const ReplayScript *script, const Profile *profile)
{
    if (script->recording->start->target)
        return (PolicyDoubt){.seq = G_MAXINT64};
    PolicyDoubt edit = find_edit(script);
    PolicyDoubt command = find_command(script, profile);
    g_free(edit.seq <= command.seq ? command.reason : edit.reason);
    return edit.seq <= command.seq ? edit : command;
}

#include "replay/rerun/start_doubt.h"

#include "base/array.h"
#include "recorder/record/program.h"
#include "replay/rerun/recorded_target.h"

#define OPTIONS_UNKNOWN "the trace does not show the options that the harness was started with"
#define STARTED_AGAIN "the harness was started again with "
#define OTHER_FOLDER STARTED_AGAIN "another working folder or home"

/* An older trace has a front end for any command. */
static gboolean shows_options(const EventStart *start, const Profile *profile)
{
    return start->frontend && start->command && start->command[0] &&
           (!profile->install.program ||
            program_find_word(profile, (char *const *)start->command) >= 0);
}

static gboolean are_equal(const char *const *one, const char *const *other)
{
    return one && other ? g_strv_equal(one, other) : one == other;
}

static gboolean has_policy_file(const EventStart *start, const char *path)
{
    ARRAY_EACH (const EventFile, file, start->policy_files) {
        if (g_strcmp0(file->path, path) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean have_same_folders(const EventStart *one, const EventStart *other)
{
    return g_strcmp0(one->workspace.path, other->workspace.path) == 0 &&
           g_strcmp0(one->home, other->home) == 0;
}

/* A replay starts the harness again with a later launch's options, but changes nothing else. */
static const char *compare_launches(const EventStart *first, const EventStart *later,
                                    const Target *target)
{
    if (g_strcmp0(first->frontend, later->frontend) != 0)
        return STARTED_AGAIN "another front end";
    if (!have_same_folders(first, later))
        return OTHER_FOLDER;
    if (!target->has_recorded_policy)
        return NULL;
    if (!are_equal(first->env, later->env) || g_strcmp0(first->version, later->version) != 0)
        return STARTED_AGAIN "other variables, or in another version";
    ARRAY_EACH (const EventFile, file, later->policy_files) {
        if (!has_policy_file(first, file->path))
            return STARTED_AGAIN "other policy files";
    }
    g_auto(GStrv) before = recorded_arguments(target, first);
    g_auto(GStrv) after = recorded_arguments(target, later);
    if (later->overlaps && !are_equal((const char *const *)before, (const char *const *)after))
        return "several processes of the harness ran side by side, with different options";
    return NULL;
}

/* With a target's own policy, only the front end is needed. */
static const char *check_options(const EventStart *start, const Target *target,
                                 const EventGate *receipt)
{
    if (!shows_options(start, target->profile))
        return target->has_recorded_policy || receipt->by == DECIDER_MODE ? OPTIONS_UNKNOWN : NULL;
    g_autoptr(GPtrArray) options =
        replay_section_find_options(&target->profile->replay, start->command);
    /* No channel shows that a question was a hook's. */
    gboolean may_be_hooks = receipt->by == DECIDER_HOOK ||
                            (receipt->verdict == VERDICT_ASKED && target->has_recorded_policy);
    ARRAY_EACH (const GivenOption, given, options) {
        const ReplayOption *option = given->option;
        if (option->doubt && (option->by == DECIDER_NONE || may_be_hooks))
            return option->doubt;
    }
    return NULL;
}

void start_doubt_record(Recorder *recorder, const ReplayScript *script, const Target *target,
                        const char *broken_hook)
{
    const EventStart *first = script->recording->start;
    const EventStart *latest = NULL;
    const char *lasting = NULL; /* about every call from here on */
    gboolean has_calls = FALSE;
    ARRAY_EACH (const Event, event, first->target ? NULL : script->recording->events) {
        if (event->kind == EVENT_LAUNCH) {
            const EventStart *launch = &event->start;
            if (!lasting && latest && launch->overlaps)
                lasting = compare_launches(latest, launch, target);
            if (!lasting && has_calls)
                lasting = compare_launches(first, launch, target);
            latest = launch;
        }
        const ReplayCall *call =
            event->kind == EVENT_TOOL_CALL ? replay_script_call(script, event->call_id) : NULL;
        if (!call)
            continue;
        has_calls = TRUE;
        const char *doubt = check_options(latest ? latest : first, target, call->receipt);
        doubt = doubt ? doubt : lasting;
        if (!doubt && call->receipt->by == DECIDER_HOOK)
            doubt = broken_hook;
        if (doubt)
            recorder_add(
                recorder,
                &(Event){.kind = EVENT_REPLAY, .call_id = event->call_id, .replay.doubt = doubt});
    }
}

const char *start_doubt_find_other_folder(const ReplayScript *script)
{
    gboolean has_calls = FALSE;
    ARRAY_EACH (const Event, event, script->recording->events) {
        has_calls |= event->kind == EVENT_TOOL_CALL && !event->call.provider;
        if (event->kind == EVENT_LAUNCH && (has_calls || event->start.overlaps) &&
            !have_same_folders(script->recording->start, &event->start))
            return OTHER_FOLDER;
    }
    return NULL;
}

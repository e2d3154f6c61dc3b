/* The look comes when a reply begins and before the harness has any of it. The harness has loaded
 * its policy by then, is still there to be looked at, and cannot have begun a call of that reply.
 * The writer thread is made to catch up first, so it is idle while the profile changes. */
#include "recorder/record/launches.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "profile/identify.h"
#include "recorder/record/processes.h"
#include "recorder/record/program.h"
#include "recorder/record/start_event.h"

struct Launches {
    LaunchesSpec spec;
    gboolean searches;   /* the command may not be the harness itself */
    gboolean has_calls;  /* the model has made one */
    GPtrArray *profiles; /* of Profile: our own copies of those that nobody named */
    GHashTable *known;   /* from the id of each process that has had its event, to its front end */
    /* The harness that started last. `profile` is NULL until there is one. */
    Profile *profile;
    HarnessProcess *process;
    Settings *settings; /* the channels borrow its values */
    Event *event;
};

static Profile *own_profile(Launches *launches, const char *name)
{
    ARRAY_EACH (Profile, profile, launches->profiles) {
        if (g_str_equal(profile->name, name))
            return profile;
    }
    Profile *profile = profile_load_builtin(name, NULL);
    g_ptr_array_add(launches->profiles, profile);
    return profile;
}

/* What was set for the recorder's sake is no part of the user's set-up. */
static void undo_invocation(HarnessProcess *process, const Invocation *invocation)
{
    for (char **entry = invocation->env; *entry; entry++) {
        if (!g_strv_contains((const char *const *)process->env, *entry))
            continue;
        g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
        const char *own = g_getenv(name);
        process->env = own ? g_environ_setenv(process->env, name, own, TRUE)
                           : g_environ_unsetenv(process->env, name);
    }
}

static Settings *read_settings(const Profile *profile, const HarnessProcess *process)
{
    const char *given = g_environ_getenv(process->env, "HOME");
    g_autofree char *home = g_canonicalize_filename(given ? given : g_get_home_dir(), "/");
    SettingsCommand command = {process->argv ? process->argv : (char *[]){"", NULL}, process->env,
                               process->piped_input, process->piped_output};
    Settings *settings = settings_new_for(profile->record, &command,
                                          &(Folders){.home = home, .workspace = process->folder});
    Frontend frontend =
        process->argv ? program_find_frontend(profile, process->argv, settings) : FRONTEND_NONE;
    json_set_text(settings->values, "frontend", frontend_names[frontend]);
    return settings;
}

/* Takes `event`. */
static void write_event(Launches *launches, Event *event)
{
    event->kind = EVENT_LAUNCH;
    recorder_add(launches->spec.recorder, event);
    event_free(launches->event);
    launches->event = event;
}

/* Whether nobody can be asked in any of `running`, which are all known. */
static gboolean are_unattended(const Launches *launches, const GPtrArray *running)
{
    ARRAY_EACH (const HarnessProcess, process, running) {
        if (GPOINTER_TO_INT(g_hash_table_lookup(launches->known, process->id)) != FRONTEND_HEADLESS)
            return FALSE;
    }
    return TRUE;
}

/* Writes the event of a new process, and has the channels listen to it. `version` may be NULL. */
static void add_process(Launches *launches, Profile *profile, const char *version,
                        HarnessProcess *process, gboolean overlaps)
{
    undo_invocation(process, launches->spec.invocation);
    profile_select_version(profile, version);
    Settings *settings = read_settings(profile, process);
    Frontend frontend = frontend_from_name(json_text(settings->values, "frontend"));
    g_hash_table_insert(launches->known, g_strdup(process->id), GINT_TO_POINTER(frontend));
    StartSpec start = {profile,          version,  process->argv,
                       settings,         frontend, .policy_only = launches->has_calls,
                       .is_launch = TRUE};
    Event *event = start_event_new(&start);
    event->start.overlaps = overlaps;
    channels_follow(launches->spec.channels, profile->record, settings->values);
    write_event(launches, event);
    settings_free(launches->settings);
    launches->settings = settings;
    launches->profile = profile;
}

/* Returns whether it found a new process. */
static gboolean search(Launches *launches, const HttpRequest *request)
{
    g_autoptr(cJSON) headers = http_headers_to_json(request->headers);
    g_autoptr(WireRequest) unread = wire_request_new(wire_api_for_target(request->target));
    const Profile *sender = identify_harness(headers, unread);
    const Profile *wanted = launches->spec.profile ? launches->spec.profile : sender;
    g_autoptr(GPtrArray) running = wanted ? processes_find(wanted, launches->spec.mark) : NULL;
    g_autofree char *version =
        sender ? program_read_version(json_text(headers, "user-agent")) : NULL;
    guint newest = G_MAXUINT;
    ARRAY_EACH (HarnessProcess, process, running) {
        if (g_hash_table_contains(launches->known, process->id))
            continue;
        launches->has_calls = recorder_has_calls(launches->spec.recorder);
        Profile *named = launches->spec.profile;
        add_process(launches, named ? named : own_profile(launches, wanted->name), version, process,
                    running->len > 1);
        newest = process_at;
    }
    if (newest == G_MAXUINT)
        return FALSE;
    gboolean unattended = are_unattended(launches, running);
    profile_fit_frontend(launches->profile, unattended ? FRONTEND_HEADLESS : FRONTEND_NONE);
    const Search *found = launches->settings->search;
    policy_move_memory(launches->profile, found);
    Folders folders = {.root = "/", .home = found->home, .workspace = found->workspace};
    recorder_set_harness(launches->spec.recorder, launches->profile, unattended,
                         launches->has_calls ? NULL : &folders);
    harness_process_free(launches->process);
    launches->process = g_ptr_array_steal_index(running, newest);
    return TRUE;
}

/* The workspace stays as it was read: a replay's harness does again what this one did as it began.
 */
static void check_policy(Launches *launches)
{
    const EventStart *last = &launches->event->start;
    g_autoptr(Settings) settings = read_settings(launches->profile, launches->process);
    StartSpec start = {launches->profile,
                       last->version,
                       launches->process->argv,
                       settings,
                       frontend_from_name(last->frontend),
                       .workspace = &last->workspace,
                       .is_launch = TRUE};
    if (!start_event_has_policy(last, &start))
        write_event(launches, start_event_new(&start));
}

/* An option or an argument may have it work in another folder than the one that it started in. */
static gboolean has_moved(const Launches *launches)
{
    g_autoptr(GPtrArray) running = processes_find(launches->profile, launches->spec.mark);
    return running->len == 1 &&
           !g_str_equal(((HarnessProcess *)running->pdata[0])->folder, launches->process->folder);
}

static void look(void *data, const HttpRequest *request)
{
    Launches *launches = data;
    if ((launches->searches && search(launches, request)) || launches->has_calls ||
        !launches->profile)
        return;
    launches->has_calls = recorder_has_calls(launches->spec.recorder);
    if (launches->has_calls)
        return;
    gboolean has_new_folder = !launches->searches && !launches->settings && has_moved(launches);
    if (!has_new_folder || !search(launches, request))
        check_policy(launches);
}

static HarnessProcess *describe_own_command(const EventStart *start)
{
    SettingsCommand own = settings_own_command((char *const *)start->command);
    HarnessProcess process = {.argv = g_strdupv((GStrv)start->command),
                              .env = g_get_environ(),
                              .folder = g_strdup(start->workspace.path),
                              .piped_input = own.piped_input,
                              .piped_output = own.piped_output};
    return g_memdup2(&process, sizeof process);
}

Launches *launches_new(const LaunchesSpec *spec)
{
    const EventStart *start = &spec->start->start;
    Launches *launches = g_new(Launches, 1);
    *launches = (Launches){
        .spec = *spec,
        /* A script of the harness's name has no version that can be told. */
        .searches = !start->frontend || !start->version,
        .profiles = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free),
        .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    if (start->frontend) {
        launches->profile = spec->profile;
        launches->process = describe_own_command(start);
        launches->event = event_copy(spec->start);
    }
    recorder_call_before_replies(spec->recorder, look, launches);
    return launches;
}

void launches_free(Launches *launches)
{
    if (!launches)
        return;
    event_free(launches->event);
    settings_free(launches->settings);
    harness_process_free(launches->process);
    g_hash_table_unref(launches->known);
    g_ptr_array_unref(launches->profiles);
    g_free(launches);
}

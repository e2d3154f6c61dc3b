#include "run/start_event.h"

#include "base/array.h"
#include "harness/target_policy.h"

Event *run_start_event(const Target *target, const EventStart *own)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    ARRAY_EACH (const PolicyFile, file, target->files) {
        EventFile *entry = policy_file_describe(file->path, NULL, file->content, arena);
        entry->executable = file->executable;
        g_ptr_array_add(files, entry);
    }
    Event event = {.kind = EVENT_START, .start = *own};
    EventStart *start = &event.start;
    start->target = target->name;
    start->harness = target->profile ? target->profile->name : "bare";
    start->version = target->installed ? target->installed->version : target->version;
    start->frontend = frontend_names[target->frontend];
    start->preset = target->preset;
    start->args = (const char *const *)target->args;
    start->env = (const char *const *)target->env;
    start->home = target->layout->home;
    start->workspace.path = target->layout->workspace;
    start->workspace.repository = target->layout->repository;
    start->workspace.main_checkout = target->layout->main_checkout;
    start->policy_files = files;
    start->policy_entries = target_entries(target, arena);
    return event_copy(&event);
}

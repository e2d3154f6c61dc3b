#include "run/start_event.h"

#include "base/array.h"
#include "base/text.h"

Event *run_start_event(const Target *target, const EventStart *own)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const PolicyFile, file, target->files) {
        gsize len = 0;
        const char *data = g_bytes_get_data(file->content, &len);
        g_autofree char *hash = text_sha256(data, len);
        gboolean readable = data && len <= EVENT_FILE_MAX_BYTES && g_utf8_validate(data, len, NULL);
        EventFile entry = {
            .path = file->path,
            .sha256 = g_string_chunk_insert(texts, hash),
            .text = readable ? g_string_chunk_insert_len(texts, data, len) : NULL,
        };
        g_ptr_array_add(files, g_memdup2(&entry, sizeof entry));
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
    start->policy_files = files;
    return event_copy(&event);
}

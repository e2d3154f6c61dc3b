#include "run/run.h"

#include "base/array.h"
#include "base/text.h"

/* A larger file of the target's is recorded by its hash alone. */
#define MAX_POLICY_TEXT_BYTES (256 << 10)

static void describe_file(cJSON *entry, const PolicyFile *file)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(file->content, &len);
    g_autofree char *hash = text_sha256(data, len);
    gboolean readable = data && len <= MAX_POLICY_TEXT_BYTES && g_utf8_validate(data, len, NULL);
    g_autofree char *text = readable ? g_strndup(data, len) : NULL;
    json_set_text(entry, "path", file->path);
    json_set_text(entry, "sha256", hash);
    json_set_text(entry, "text", text);
}

cJSON *run_describe_target(const Target *target)
{
    cJSON *start = cJSON_CreateObject();
    json_set_text(start, "target", target->name);
    json_set_text(start, "harness", target->profile ? target->profile->name : "bare");
    json_set_text(start, "version",
                  target->installed ? target->installed->version : target->version);
    json_set_text(start, "frontend", target->frontend);
    json_set_text(start, "preset", target->preset);
    json_set_strv(start, "args", (const char *const *)target->args);
    json_set_strv(start, "env", (const char *const *)target->env);
    json_set_text(start, "home", DEFAULT_HOME);
    json_set_text(cJSON_AddObjectToObject(start, "workspace"), "path", DEFAULT_WORKSPACE);
    cJSON *files = cJSON_AddArrayToObject(start, "policy_files");
    ARRAY_EACH (const PolicyFile, file, target->files)
        describe_file(json_push_object(files), file);
    return start;
}

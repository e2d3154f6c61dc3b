/* Codex reads hooks from JSON and TOML in several layers, and runs only those that it trusts. Its
 * app-server says which they are. */
#include "harness/drivers/codex_hooks.h"

#include <string.h>

#include "base/error.h"
#include "base/pattern.h"
#include "harness/query.h"

#define INITIALIZE                                                                                 \
    "{\"id\":1,\"method\":\"initialize\",\"params\":{\"clientInfo\":"                              \
    "{\"name\":\"gatepost\",\"version\":\"" GATEPOST_VERSION "\"}}}"
#define LIST_FORMAT "{\"id\":2,\"method\":\"hooks/list\",\"params\":{\"cwds\":[%s]}}"

static Hook *read_hook(const cJSON *entry)
{
    Hook *hook = g_new0(Hook, 1);
    const char *event = json_text(entry, "eventName");
    const char *kind = json_text(entry, "handlerType");
    hook->event = g_strdup(event ? event : "");
    hook->event[0] = g_ascii_toupper(hook->event[0]);
    hook->matcher = g_strdup(json_text(entry, "matcher"));
    hook->kind = g_strdup(kind ? kind : "command");
    hook->command = g_strdup(json_text(entry, "command"));
    hook->timeout_s = (int)json_int(entry, "timeoutSec", 0);
    hook->skipped = json_maybe(entry, "enabled") == MAYBE_FALSE ||
                    json_is(entry, "trustStatus", "untrusted") ||
                    json_is(entry, "trustStatus", "modified");
    const char *source = json_text(entry, "sourcePath");
    hook->plugin = source && json_text(entry, "pluginId") ? g_path_get_dirname(source) : NULL;
    hook->key = g_strdup(json_text(entry, "key"));
    hook->hash = g_strdup(json_text(entry, "currentHash"));
    return hook;
}

gboolean codex_hooks_list(GPtrArray *hooks, const SandboxSpec *sandbox, GError **error)
{
    const char *workspace = rootfs_layout(sandbox->rootfs)->workspace;
    g_autoptr(GString) quoted = g_string_new(NULL);
    json_append_text(quoted, workspace, strlen(workspace));
    g_autofree char *list = g_strdup_printf(LIST_FORMAT, quoted->str);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)sandbox->argv);
    g_strv_builder_add(words, "app-server");
    g_auto(GStrv) argv = g_strv_builder_end(words);
    SandboxSpec spec = *sandbox;
    spec.argv = (const char *const *)argv;
    const char *const requests[] = {(INITIALIZE), "\"id\":1", list, "\"id\":2", NULL};
    g_autofree char *output = query_harness(&spec, requests, error);
    if (!output)
        return FALSE;
    g_autofree char *line = pattern_capture("(?m)^(\\{\"id\":2,.*)", output);
    g_autoptr(cJSON) reply = line ? json_parse(line, strlen(line)) : NULL;
    const cJSON *listed = json_get(reply, "result.data.0.hooks");
    if (!cJSON_IsArray(listed))
        return error_set(error, ERROR_RUN, "the harness did not list its hooks: %s",
                         g_strstrip(output));
    JSON_EACH (entry, listed)
        g_ptr_array_add(hooks, read_hook(entry));
    return TRUE;
}

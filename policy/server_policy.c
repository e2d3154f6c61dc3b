#include "policy/server_policy.h"

#include <string.h>

#include "base/pattern.h"
#include "policy/config_file.h"
#include "policy/dotted_path.h"

/* As json_merge, but a list whose key fits `joins` goes in front of the one that is there. */
static void lay_over(cJSON *below, const cJSON *above, const char *joins)
{
    JSON_EACH (member, above) {
        cJSON *old = json_member(below, member->string);
        if (cJSON_IsObject(old) && cJSON_IsObject(member)) {
            lay_over(old, member, joins);
            continue;
        }
        cJSON *new = json_copy(member);
        gboolean adds = cJSON_IsArray(old) && cJSON_IsArray(new) && joins &&
                        pattern_match(joins, member->string);
        JSON_EACH (item, adds ? old : NULL)
            cJSON_AddItemToArray(new, json_copy(item));
        json_set(below, member->string, new);
    }
}

static gboolean add_layer(cJSON *merged, const ServerPolicy *server, const char *name,
                          const char *text, GError **error)
{
    g_autoptr(ConfigFile) layer =
        config_file_parse(name, text, strlen(text), config_format_of(server->as), error);
    if (layer)
        lay_over(merged, layer->root, server->joins);
    return layer != NULL;
}

char *server_policy_text(const ServerPolicy *server, const char *cache, GError **error)
{
    g_autoptr(ConfigFile) file =
        config_file_parse("the cache", cache, strlen(cache), CONFIG_JSONC, error);
    if (!file || !json_first(file->root))
        return NULL;
    g_auto(GStrv) layers = server->at ? dotted_path_texts(file->root, server->at, NULL)
                                      : g_strdupv((char *[]){(char *)cache, NULL});
    g_autofree char *local = NULL;
    g_file_get_contents(server->as, &local, NULL, NULL);
    if (!layers[0] || (!layers[1] && !local))
        return g_strdup(layers[0]);

    g_autoptr(cJSON) merged = cJSON_CreateObject();
    if (local && !add_layer(merged, server, server->as, local, error))
        return NULL;
    for (guint at = g_strv_length(layers); at-- > 0;) {
        if (!add_layer(merged, server, "a cached layer", layers[at], error))
            return NULL;
    }
    return config_file_print(config_format_of(server->as), merged, NULL);
}

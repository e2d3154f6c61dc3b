#include "recorder/null_keys.h"

Event *null_keys_copy(const Event *event, const char *const *keys)
{
    cJSON *json = event_to_json(event);
    for (cJSON *member = json_first(json), *next; member; member = next) {
        next = member->next;
        if (cJSON_IsNull(member) && !(keys && g_strv_contains(keys, member->string)))
            cJSON_Delete(cJSON_DetachItemViaPointer(json, member));
    }
    for (; keys && *keys; keys++) {
        if (!json_member(json, *keys))
            json_set(json, *keys, NULL);
    }
    return event_from_json(json);
}

#include "report/otlp/attributes.h"

static gboolean is_text_list(const cJSON *value)
{
    JSON_EACH (item, value) {
        if (!cJSON_IsString(item))
            return FALSE;
    }
    return cJSON_IsArray(value);
}

static cJSON *any_value(const cJSON *value)
{
    cJSON *any = cJSON_CreateObject();
    if (cJSON_IsString(value)) {
        json_set_text(any, "stringValue", value->valuestring);
    } else if (cJSON_IsBool(value)) {
        json_set_bool(any, "boolValue", cJSON_IsTrue(value));
    } else if (cJSON_IsNumber(value)) {
        g_autofree char *digits = g_strdup_printf("%" G_GINT64_FORMAT, json_int(value, "", 0));
        json_set_text(any, "intValue", digits);
    } else if (is_text_list(value)) {
        cJSON *values =
            cJSON_AddArrayToObject(cJSON_AddObjectToObject(any, "arrayValue"), "values");
        JSON_EACH (item, value)
            cJSON_AddItemToArray(values, any_value(item));
    } else {
        g_autofree char *printed = json_print(value);
        json_set_text(any, "stringValue", printed);
    }
    return any;
}

static cJSON *entry_for(cJSON *holder, const char *key)
{
    cJSON *list = json_member(holder, "attributes");
    JSON_EACH (entry, list) {
        if (json_is(entry, "key", key))
            return entry;
    }
    cJSON *entry = json_push_object(list ? list : cJSON_AddArrayToObject(holder, "attributes"));
    json_set_text(entry, "key", key);
    return entry;
}

void attributes_set(cJSON *holder, const char *key, const cJSON *value)
{
    if (value && !cJSON_IsNull(value))
        json_set(entry_for(holder, key), "value", any_value(value));
}

void attributes_set_text(cJSON *holder, const char *key, const char *text)
{
    g_autoptr(cJSON) value = text ? cJSON_CreateString(text) : NULL;
    attributes_set(holder, key, value);
}

void attributes_set_int(cJSON *holder, const char *key, EventInt number)
{
    if (!number.known)
        return;
    g_autofree char *digits = g_strdup_printf("%" G_GINT64_FORMAT, number.value);
    cJSON *any = cJSON_CreateObject();
    json_set_text(any, "intValue", digits);
    json_set(entry_for(holder, key), "value", any);
}

void attributes_set_maybe(cJSON *holder, const char *key, Maybe flag)
{
    g_autoptr(cJSON) value = flag == MAYBE_UNKNOWN ? NULL : cJSON_CreateBool(flag == MAYBE_TRUE);
    attributes_set(holder, key, value);
}

#include "base/yaml_print.h"

#include <string.h>
#include <yaml.h>

#include "base/text.h"

static int append_output(void *out, unsigned char *data, size_t len)
{
    g_string_append_len(out, (const char *)data, len);
    return 1;
}

/* Text that a reader would take for a number, a boolean or null, in YAML 1.1 or 1.2. */
static gboolean looks_typed(const char *text)
{
    return g_regex_match_simple("\\A(|~|null|true|false|yes|no|on|off|[-+]?\\.(inf|nan)|"
                                "[-+]?\\.?\\d[\\da-fox_.:+-]*)\\z",
                                text, G_REGEX_CASELESS, 0);
}

static int add_scalar(yaml_document_t *document, const char *text, yaml_scalar_style_t style)
{
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, -1, style);
}

static int add_text(yaml_document_t *document, const char *raw)
{
    g_autofree char *text = g_utf8_make_valid(raw, -1);
    g_autofree char *safe = text_safe(text, -1);
    if (looks_typed(text) || strcmp(safe, text) != 0)
        return add_scalar(document, text, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    return add_scalar(document, text,
                      strchr(text, '\n') ? YAML_LITERAL_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE);
}

static int add_value(yaml_document_t *document, const cJSON *value)
{
    if (cJSON_IsString(value))
        return add_text(document, value->valuestring);
    if (cJSON_IsArray(value)) {
        int list = yaml_document_add_sequence(document, NULL, YAML_BLOCK_SEQUENCE_STYLE);
        JSON_EACH (item, value)
            yaml_document_append_sequence_item(document, list, add_value(document, item));
        return list;
    }
    if (cJSON_IsObject(value)) {
        int map = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
        JSON_EACH (member, value) {
            int key = add_text(document, member->string);
            yaml_document_append_mapping_pair(document, map, key, add_value(document, member));
        }
        return map;
    }
    g_autofree char *printed = json_print(value);
    return add_scalar(document, printed, YAML_PLAIN_SCALAR_STYLE);
}

static char *emit(const cJSON *value, gboolean unicode)
{
    GString *out = g_string_new(NULL);
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, TRUE, TRUE);
    add_value(&document, value);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_output, out);
    yaml_emitter_set_unicode(&emitter, unicode);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_dump(&emitter, &document);
    yaml_emitter_close(&emitter);
    yaml_emitter_delete(&emitter);
    return g_string_free(out, FALSE);
}

/* libyaml leaves direction overrides as they are, unless it escapes all that is not ASCII. Whatever
 * is not safe then is within double quotes, where YAML reads what text_safe makes of it. */
char *yaml_print(const cJSON *value)
{
    g_autofree char *readable = emit(value, TRUE);
    g_autofree char *safe = text_safe(readable, -1);
    if (strcmp(readable, safe) == 0)
        return g_steal_pointer(&readable);
    g_autofree char *ascii = emit(value, FALSE);
    return text_safe(ascii, -1);
}

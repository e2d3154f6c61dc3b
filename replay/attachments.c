#include "replay/attachments.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

/* RFC 2046, 5.1.1, with the two dashes before it and the line's end. */
#define MAX_BOUNDARY_LINE 74

/* In capitals, since the mask takes lower-case hex for a random id. */
static char *name_by_hash(const char *what, const char *data, size_t len)
{
    g_autofree char *hash = text_sha256(data, len);
    g_autofree char *capitals = g_ascii_strup(hash, -1);
    return g_strdup_printf("(%s, SHA-256 %s)", what, capitals);
}

gboolean attachments_is_result(const cJSON *object)
{
    const char *type = json_text(object, "type");
    return (type && (strcmp(type, "tool_result") == 0 || g_str_has_suffix(type, "_call_output"))) ||
           json_is(object, "role", "tool") || json_is(object, "type", "function_result") ||
           json_member(object, "functionResponse") || json_member(object, "function_response");
}

/* NULL unless the block is an attachment. */
static const char *kind_of(const cJSON *block, AttachmentRules rules)
{
    static const char *const types[] = {
        "image",     "image_url",   "input_image",   "computer_screenshot", "document",
        "file",      "input_file",  "search_result", "container_upload",    "audio",
        "audio_url", "input_audio", "video",         "video_url",           NULL};
    static const char *const gemini_keys[] = {"inlineData", "inline_data", "fileData", "file_data",
                                              NULL};
    static const char *const reasoning[] = {"thinking", "redacted_thinking", "reasoning", NULL};
    const char *type = json_text(block, "type");
    if (text_index(types, type) >= 0 || (rules.reasoning && text_index(reasoning, type) >= 0))
        return type;
    for (const char *const *key = gemini_keys; !type && *key; key++) {
        if (json_member(block, *key))
            return "file";
    }
    return rules.reasoning && json_true(block, "thought") ? "reasoning" : NULL;
}

static void collect(GPtrArray *lines, Mask *mask, const cJSON *value, AttachmentRules rules)
{
    if (!json_first(value) || (!rules.in_results && attachments_is_result(value)))
        return;
    const char *kind = cJSON_IsObject(value) ? kind_of(value, rules) : NULL;
    if (!kind) {
        JSON_EACH (child, value)
            collect(lines, mask, child, rules);
        return;
    }
    g_autoptr(cJSON) unmarked = json_copy(value);
    cJSON_DeleteItemFromObjectCaseSensitive(unmarked, "cache_control");
    g_autofree char *text = json_print(unmarked);
    const char *masked = mask_exact_json(mask, text);
    g_ptr_array_add(lines, name_by_hash(kind, masked, strlen(masked)));
}

const char *attachments_add(Mask *mask, const cJSON *value, const char *earlier,
                            AttachmentRules rules)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    collect(lines, mask, value, rules);
    if (earlier && lines->len == 0)
        return earlier;
    g_auto(GStrv) inherited = g_strsplit(earlier ? earlier : "", "\n", -1);
    for (char **line = inherited; *line; line++)
        g_ptr_array_add(lines, g_strdup(*line));
    return mask_join_lines(mask, lines);
}

static void append_bytes(GString *out, const char *data, size_t len)
{
    g_autofree char *text = g_utf8_validate_len(data, len, NULL) ? g_strndup(data, len)
                                                                 : name_by_hash("bytes", data, len);
    g_string_append(out, text);
}

/* The headers of a part stay readable, whatever its content is. */
static void append_part(GString *out, const char *part, size_t len)
{
    const char *gap = memmem(part, len, "\r\n\r\n", 4);
    size_t head_len = gap ? gap + 4 - part : 0;
    append_bytes(out, part, head_len);
    append_bytes(out, part + head_len, len - head_len);
}

char *attachments_describe_body(GBytes *body)
{
    gsize len = 0;
    const char *data = g_bytes_get_data(body, &len);
    if (!len)
        return g_strdup("");
    GString *out = g_string_new(NULL);
    const char *end = data + len;
    const char *line_end = len > 2 && memcmp(data, "--", 2) == 0
                               ? memmem(data, MIN(len, MAX_BOUNDARY_LINE), "\r\n", 2)
                               : NULL;
    size_t boundary_len = line_end ? line_end - data : 0;
    const char *at = data + boundary_len;
    for (const char *next; line_end && (next = memmem(at, end - at, data, boundary_len));
         at = next + boundary_len) {
        append_part(out, at, next - at);
        g_string_append(out, "--");
    }
    append_bytes(out, at, end - at);
    return g_string_free(out, FALSE);
}

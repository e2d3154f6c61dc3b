#include "wire/output.h"

#include <string.h>

#include "wire/bedrock.h"

#define DELTA_MIN_BYTES 16
#define DELTAS_AT_MOST 32
#define ID_LETTERS 24

static void append_argument(GString *text, char kind, va_list *arguments)
{
    if (kind == 'd') {
        g_string_append_printf(text, "%" G_GINT64_FORMAT, va_arg(*arguments, gint64));
    } else if (kind == 's') {
        const char *string = va_arg(*arguments, const char *);
        if (string)
            json_append_text(text, string, strlen(string));
        else
            g_string_append(text, "null");
    } else {
        cJSON *value = va_arg(*arguments, cJSON *);
        json_append(text, value);
        if (kind == 'J')
            cJSON_Delete(value);
    }
}

cJSON *output_json(const char *pattern, ...)
{
    g_autoptr(GString) text = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, pattern);
    for (const char *at = pattern; *at; at++) {
        if (*at == '%')
            append_argument(text, *++at, &arguments);
        else
            g_string_append_c(text, *at == '\'' ? '"' : *at);
    }
    va_end(arguments);
    return json_parse(text->str, text->len);
}

static void add_piece(Output *out, const char *before, cJSON *value, const char *after)
{
    GString *piece = g_string_new(before);
    json_append(piece, value);
    g_string_append(piece, after);
    g_ptr_array_add(out->reply->pieces, g_string_free_to_bytes(piece));
    cJSON_Delete(value);
}

void output_whole(Output *out, cJSON *body)
{
    add_piece(out, "", body, "");
}

void output_event(Output *out, cJSON *event)
{
    if (out->as_array)
        add_piece(out, out->reply->pieces->len ? ",\r\n" : "[", event, "\n");
    else
        add_piece(out, "data: ", event, "\n\n");
}

void output_event_as(Output *out, const char *name, cJSON *event)
{
    g_autofree char *head = g_strdup_printf("event: %s\ndata: ", name);
    add_piece(out, head, event, "\n\n");
}

void output_named_event(Output *out, cJSON *event)
{
    if (out->as_chunks) {
        g_autofree char *text = json_print(event);
        g_ptr_array_add(out->reply->pieces, bedrock_wrap_event(text, strlen(text)));
        cJSON_Delete(event);
        return;
    }
    output_event_as(out, json_text(event, "type"), event);
}

void output_text(Output *out, const char *text)
{
    g_ptr_array_add(out->reply->pieces, g_bytes_new(text, strlen(text)));
}

GPtrArray *output_deltas(const char *text)
{
    GPtrArray *deltas = g_ptr_array_new_with_free_func(g_free);
    size_t left = text ? strlen(text) : 0;
    size_t step = MAX(DELTA_MIN_BYTES, left / DELTAS_AT_MOST + 1);
    while (left) {
        size_t len = MIN(step, left);
        while ((text[len] & 0xc0) == 0x80)
            len++;
        g_ptr_array_add(deltas, g_strndup(text, len));
        text += len;
        left -= len;
    }
    return deltas;
}

char *output_id(const char *prefix)
{
    static const char letters[] = G_CSET_DIGITS G_CSET_a_2_z G_CSET_A_2_Z;
    GString *id = g_string_new(prefix);
    for (int i = 0; i < ID_LETTERS; i++)
        g_string_append_c(id, letters[g_random_int_range(0, sizeof letters - 1)]);
    return g_string_free(id, FALSE);
}

cJSON *output_arguments(const WireCall *call)
{
    g_autoptr(cJSON) value = json_parse(call->arguments, strlen(call->arguments));
    return cJSON_IsObject(value) ? g_steal_pointer(&value) : NULL;
}

const char *output_stop_reason(const WireTurn *turn, const char *calling, const char *finished)
{
    if (turn->stop_reason)
        return turn->stop_reason;
    return turn->calls->len ? calling : finished;
}

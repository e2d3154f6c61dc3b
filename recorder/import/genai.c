/* A span is known by its operation alone, since its name is free text. */
#include "recorder/import/genai.h"

static const struct {
    const char *operation;
    GenaiKind kind;
} operations[] = {
    {"chat", GENAI_MODEL},
    {"generate_content", GENAI_MODEL},
    {"text_completion", GENAI_MODEL},
    {"execute_tool", GENAI_TOOL},
    {"invoke_agent", GENAI_AGENT},
    {"invoke_workflow", GENAI_AGENT},
};

GenaiKind genai_kind(const OtlpSpan *span)
{
    const char *operation = otlp_span_text(span, "gen_ai.operation.name");
    for (size_t i = 0; operation && i < G_N_ELEMENTS(operations); i++) {
        if (g_str_equal(operation, operations[i].operation))
            return operations[i].kind;
    }
    return GENAI_NONE;
}

char *genai_join_parts(const cJSON *message, const char *type)
{
    GString *text = g_string_new(NULL);
    JSON_EACH (part, json_member(message, "parts")) {
        if (json_is(part, "type", type) && json_text(part, "content"))
            g_string_append_printf(text, "%s%s", text->len ? "\n" : "", json_text(part, "content"));
    }
    return g_string_free(text, text->len == 0);
}

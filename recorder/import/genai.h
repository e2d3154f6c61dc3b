/* The words of OpenTelemetry's semantic conventions for generative AI that several readers need. */
#pragma once

#include "recorder/import/otlp_json.h"

#define GENAI_CALL_ID "gen_ai.tool.call.id"
#define GENAI_INPUT "gen_ai.input.messages"
#define GENAI_OUTPUT "gen_ai.output.messages"
/* Gatepost's own, on the span of a tool. */
#define GENAI_VERDICT "gatepost.gate.verdict"

typedef enum {
    GENAI_NONE, /* also for operations that are no part of a conversation, such as embeddings */
    GENAI_MODEL,
    GENAI_TOOL,
    GENAI_AGENT,
} GenaiKind;

GenaiKind genai_kind(const OtlpSpan *span);

/* The message's parts of one type, such as "text", a line each; NULL if they say nothing. */
char *genai_join_parts(const cJSON *message, const char *type);

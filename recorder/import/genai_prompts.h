/* Picks what the person newly said out of the requests of one session. */
#pragma once

#include "recorder/import/genai.h"
#include "recorder/import/transcript.h"

typedef struct GenaiPrompts GenaiPrompts;

GenaiPrompts *genai_prompts_new(void);
void genai_prompts_free(GenaiPrompts *prompts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GenaiPrompts, genai_prompts_free)

/* Adds the new prompts of the next request. The span is borrowed for as long as `prompts` lasts. */
void genai_prompts_read(GenaiPrompts *prompts, const OtlpSpan *span, Transcript *transcript);

/* Turns the GenAI spans of one session into a transcript. */
#pragma once

#include "recorder/import/genai.h"
#include "recorder/import/transcript.h"

/* `spans` is a list of OtlpSpan, in the order of their starts. */
void genai_session_read(Transcript *transcript, const GPtrArray *spans);

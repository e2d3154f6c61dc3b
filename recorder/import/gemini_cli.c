#include "recorder/import/transcript.h"

static gboolean recognises(const cJSON *row)
{
    return FALSE;
}

const TranscriptReader gemini_cli_reader = {.harness = "gemini-cli", .recognises = recognises};

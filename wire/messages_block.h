/* The blocks of Anthropic's Messages API that are calls and results, in traffic or a transcript. */
#pragma once

#include "wire/turn.h"

typedef enum {
    BLOCK_PLAIN,
    BLOCK_CALL,
    BLOCK_RESULT,
    BLOCK_PROVIDER_CALL,
    BLOCK_PROVIDER_RESULT,
} BlockKind;

/* Adds the block's type to `unknown`, which may be NULL, if it is new to us. */
BlockKind messages_block_classify(const cJSON *block, GPtrArray *unknown);
/* For a call of either kind. */
WireCall *messages_block_read_call(const cJSON *block);
WireResult *messages_block_read_provider_result(const cJSON *block);

#include "wire/messages_block.h"

#include <string.h>

#include "base/text.h"
#include "wire/conversation.h"

/* The blocks and deltas that give no call and no result. An `incomplete_` one was cut short, and is
 * not to be run. */
static const char *const plain_blocks[] = {"text_delta",
                                           "input_json_delta",
                                           "thinking_delta",
                                           "signature_delta",
                                           "citations_delta",
                                           "compaction_delta",
                                           "text",
                                           "thinking",
                                           "redacted_thinking",
                                           "image",
                                           "document",
                                           "search_result",
                                           "compaction",
                                           "fallback",
                                           "container_upload",
                                           "mcp_tool_listing",
                                           "tool_addition",
                                           "tool_removal",
                                           "tool_reference",
                                           "incomplete_text",
                                           "incomplete_thinking",
                                           "incomplete_tool_use",
                                           "incomplete_server_tool_use",
                                           "incomplete_mcp_tool_use",
                                           NULL};

BlockKind messages_block_classify(const cJSON *block, GPtrArray *unknown)
{
    const char *type = json_text(block, "type");
    if (!type || text_index(plain_blocks, type) >= 0)
        return BLOCK_PLAIN;
    if (strcmp(type, "tool_use") == 0)
        return BLOCK_CALL;
    if (strcmp(type, "tool_result") == 0)
        return BLOCK_RESULT;
    if (g_str_has_suffix(type, "_tool_result"))
        return BLOCK_PROVIDER_RESULT;
    if (unknown && strcmp(type, "server_tool_use") != 0 && strcmp(type, "mcp_tool_use") != 0)
        conversation_note_unknown(unknown, "block", type);
    return g_str_has_suffix(type, "_tool_use") ? BLOCK_PROVIDER_CALL : BLOCK_PLAIN;
}

WireCall *messages_block_read_call(const cJSON *block)
{
    g_autofree char *arguments = conversation_arguments(json_get(block, "input"));
    WireCall *call = wire_call_new(json_text(block, "id"), json_text(block, "name"), arguments);
    call->by_provider = !json_is(block, "type", "tool_use");
    call->group = g_strdup(call->by_provider ? json_text(block, "server_name") : NULL);
    return call;
}

WireResult *messages_block_read_provider_result(const cJSON *block)
{
    const char *type = json_text(block, "content.type");
    gboolean failed = json_true(block, "is_error") || (type && g_str_has_suffix(type, "_error")) ||
                      json_int(block, "content.return_code", 0) != 0;
    return wire_result_new(json_text(block, "tool_use_id"),
                           conversation_tool_output(json_get(block, "content")),
                           failed ? MAYBE_TRUE : MAYBE_FALSE);
}

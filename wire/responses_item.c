#include "wire/responses_item.h"

#include <string.h>

#include "base/text.h"
#include "wire/conversation.h"
#include "wire/output.h"

#define CALL_SUFFIX "_call"

typedef struct {
    const char *type;
    const char *name; /* NULL where the item has one */
    /* Where the item lacks this member, the arguments are all its members that are the tool's. */
    const char *arguments_key;
    gboolean by_provider;   /* always; for the others, the item may say so */
    const char *output_key; /* if the result is in the same item */
} CallKind;

static const CallKind call_kinds[] = {
    {"function_call", NULL, .arguments_key = "arguments"},
    {"custom_tool_call", NULL, .arguments_key = "input"},
    {"local_shell_call", "local_shell", .arguments_key = "action"},
    {"shell_call", "shell", .arguments_key = "action"},
    {"apply_patch_call", "apply_patch", .arguments_key = "operation"},
    {"computer_call", "computer", .arguments_key = "action"},
    {"tool_search_call", "tool_search", .arguments_key = "arguments"},
    {"video_metadata_call", .name = "video_metadata"},
    {"video_read_call", .name = "video_read"},
    {"clock_call", "clock", .by_provider = TRUE},
    {"program", "program", .by_provider = TRUE},
    {"mcp_approval_request", NULL, "arguments", .by_provider = TRUE},
    {"mcp_call", NULL, "arguments", TRUE, "output"},
    {"web_search_call", "web_search", "action", TRUE, "results"},
    {"file_search_call", "file_search", NULL, TRUE, "results"},
    {"code_interpreter_call", "code_interpreter", NULL, TRUE, "outputs"},
    /* Its `result` is the picture, which is no text. */
    {"image_generation_call", "image_generation", NULL, TRUE, "output"},
};

/* The items that are neither calls nor results. */
static const char *const plain_types[] = {"message",
                                          "reasoning",
                                          "agent_message",
                                          "additional_tools",
                                          "mcp_list_tools",
                                          "item_reference",
                                          "compaction",
                                          "compaction_summary",
                                          "compaction_trigger",
                                          "context_compaction",
                                          "configuration_update",
                                          "current_time_reminder",
                                          "reasoning_deadline",
                                          NULL};

static const CallKind *find_kind(const char *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(call_kinds); i++) {
        if (strcmp(call_kinds[i].type, type) == 0)
            return &call_kinds[i];
    }
    return NULL;
}

/* The results that name no call by a `call_id`, or need not. */
static const char *const unnamed_results[] = {"mcp_approval_response", "tool_search_output",
                                              "local_shell_call_output", NULL};

/* The result of a tool that is new to us is read as any other, if it names its call. */
void responses_item_check(const cJSON *item, GPtrArray *unknown)
{
    const char *type = json_text(item, "type");
    if (type && text_index(plain_types, type) < 0 && !find_kind(type) &&
        text_index(unnamed_results, type) < 0 &&
        !(g_str_has_suffix(type, "_output") && json_member(item, "call_id")))
        conversation_note_unknown(unknown, "item", type);
}

static char *read_arguments(const cJSON *item, const CallKind *kind)
{
    static const char *const not_arguments[] = {"id",        "type",         "call_id",
                                                "status",    "execution",    "name",
                                                "namespace", "server_label", "approval_request_id",
                                                "caller",    "created_by",   "fingerprint",
                                                "error",     "output",       "outputs",
                                                "result",    "results",      NULL};
    const cJSON *named = kind->arguments_key ? json_member(item, kind->arguments_key) : NULL;
    if ((named && !cJSON_IsNull(named)) || !kind->name)
        return conversation_arguments(named);
    g_autoptr(cJSON) arguments = cJSON_CreateObject();
    JSON_EACH (member, item) {
        gboolean empty = cJSON_IsNull(member) || (cJSON_IsArray(member) && !member->child);
        if (!empty && text_index(not_arguments, member->string) < 0)
            json_set(arguments, member->string, json_copy(member));
    }
    return json_print(arguments);
}

static WireCall *read_call(const cJSON *item, const CallKind *kind)
{
    const char *environment = json_text(item, "environment.type");
    gboolean by_provider = kind->by_provider || json_is(item, "execution", "server") ||
                           (environment && g_str_has_prefix(environment, "container"));
    /* A call that was approved goes by the id under which it was asked about. */
    const char *approval = by_provider ? json_text(item, "approval_request_id") : NULL;
    const char *id = approval ? approval : json_text(item, "call_id");
    g_autofree char *arguments = read_arguments(item, kind);
    WireCall *call = wire_call_new(id || !by_provider ? id : json_text(item, "id"),
                                   kind->name ? kind->name : json_text(item, "name"), arguments);
    const char *server = json_text(item, "server_label");
    call->group = g_strdup(server ? server : json_text(item, "namespace"));
    call->freeform = strcmp(kind->type, "custom_tool_call") == 0;
    call->builtin = kind->name != NULL;
    call->by_provider = by_provider;
    call->needs_approval = approval || strcmp(kind->type, "mcp_approval_request") == 0;
    return call;
}

WireCall *responses_item_read_call(const cJSON *item)
{
    const char *type = json_text(item, "type");
    const CallKind *kind = type ? find_kind(type) : NULL;
    if (kind)
        return read_call(item, kind);
    if (!type || !g_str_has_suffix(type, CALL_SUFFIX))
        return NULL;
    /* A client can answer only a call that has a `call_id`. */
    g_autofree char *name = g_strndup(type, strlen(type) - strlen(CALL_SUFFIX));
    return read_call(item, &(CallKind){type, name, .by_provider = !json_text(item, "call_id")});
}

WireResult *responses_item_read_outcome(const cJSON *item, const WireCall *call)
{
    const CallKind *kind = find_kind(json_text(item, "type"));
    const char *key = kind ? kind->output_key : "output";
    if (!key || !call->by_provider)
        return NULL;
    char *error = conversation_tool_output(json_get(item, "error"));
    if (error || json_is(item, "status", "failed"))
        return wire_result_new(call->id, error, MAYBE_TRUE);
    char *output = conversation_tool_output(json_get(item, key));
    gboolean ended = json_is(item, "status", "completed") || (kind && !json_text(item, "status"));
    return output || ended || json_text(item, "result")
               ? wire_result_new(call->id, output, MAYBE_FALSE)
               : NULL;
}

static WireResult *read_shell_result(const char *call_id, const cJSON *commands)
{
    GString *text = g_string_new(NULL);
    Maybe error = MAYBE_FALSE;
    JSON_EACH (command, commands) {
        const char *const streams[] = {json_text(command, "stdout"), json_text(command, "stderr")};
        for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
            if (!streams[i] || !*streams[i])
                continue;
            if (text->len && text->str[text->len - 1] != '\n')
                g_string_append_c(text, '\n');
            g_string_append(text, streams[i]);
        }
        if (json_is(command, "outcome.type", "timeout") ||
            json_int(command, "outcome.exit_code", 0))
            error = MAYBE_TRUE;
    }
    return wire_result_new(call_id, g_string_free(text, FALSE), error);
}

static WireResult *read_approval(const cJSON *item)
{
    gboolean approved = json_true(item, "approve");
    const char *reason = json_text(item, "reason");
    char *words =
        g_strconcat(approved ? "approved" : "rejected", reason ? ": " : NULL, reason, NULL);
    WireResult *result =
        wire_result_new(json_text(item, "approval_request_id"), words, MAYBE_UNKNOWN);
    result->approved = approved ? MAYBE_TRUE : MAYBE_FALSE;
    return result;
}

WireResult *responses_item_read_result(const cJSON *item)
{
    const char *type = json_text(item, "type");
    if (g_strcmp0(type, "mcp_approval_response") == 0)
        return read_approval(item);
    if (!type || !g_str_has_suffix(type, "_output"))
        return NULL;
    const char *call_id = json_text(item, "call_id");
    if (!call_id && strcmp(type, "local_shell_call_output") == 0)
        call_id = json_text(item, "id");
    const cJSON *output = json_get(item, strcmp(type, "program_output") == 0 ? "result" : "output");
    if (strcmp(type, "shell_call_output") == 0 && cJSON_IsArray(output))
        return read_shell_result(call_id, output);
    if (json_member(item, "tools") && (!call_id || json_is(item, "execution", "server")))
        return wire_result_new(call_id, conversation_tool_output(json_member(item, "tools")),
                               MAYBE_UNKNOWN);
    char *text =
        cJSON_IsObject(output) ? conversation_tool_output(output) : conversation_text(output);
    return wire_result_new(call_id, text,
                           json_is(item, "status", "failed") ? MAYBE_TRUE : MAYBE_UNKNOWN);
}

static cJSON *write_builtin_call(const WireCall *call)
{
    g_autofree char *id = output_id("fc_");
    g_autofree char *type = g_strconcat(call->name, CALL_SUFFIX, NULL);
    const CallKind *kind = find_kind(type);
    cJSON *arguments = output_arguments(call);
    gboolean is_nested = kind && kind->arguments_key &&
                         !(strcmp(type, "computer_call") == 0 && json_member(arguments, "actions"));
    cJSON *item =
        output_json("{'id':%s,'type':%s,'status':'completed','call_id':%s,'execution':'client'}",
                    id, type, call->id);
    if (is_nested) {
        json_set(item, kind->arguments_key, arguments);
        return item;
    }
    json_merge(item, arguments);
    cJSON_Delete(arguments);
    return item;
}

cJSON *responses_item_write_call(const WireCall *call)
{
    if (call->builtin)
        return write_builtin_call(call);
    g_autofree char *id = output_id(call->freeform ? "ctc_" : "fc_");
    cJSON *item =
        output_json("{'id':%s,'type':%s,'status':'completed','call_id':%s,'name':%s,%s:%s}", id,
                    call->freeform ? "custom_tool_call" : "function_call", call->id, call->name,
                    call->freeform ? "input" : "arguments", call->arguments);
    if (call->group)
        json_set_text(item, "namespace", call->group);
    return item;
}

#include "recorder/clue.h"

#include "base/array.h"
#include "base/text.h"
#include "harness/signs.h"
#include "recorder/call.h"

void clue_free(Clue *clue)
{
    cJSON_Delete(clue->details);
    g_free(clue);
}

static gboolean fits(const Clue *clue, const Call *call)
{
    const char *name = json_text(call->event, "name");
    const char *wrapper = json_text(clue->rule, "inside");
    const char *id = json_text(clue->details, "call_id");
    const char *only = json_text(clue->rule, "only");
    const char *input = json_text(clue->rule, "input");
    if ((only && !signs_match(only, name)) ||
        (input && !signs_match(input, json_text(call->event, "arguments"))))
        return FALSE;
    if (id && !wrapper)
        return strcmp(id, call->id) == 0;
    if (!name || clue->time_us < call->from_us || clue->time_us > call->until_us)
        return FALSE;
    const char *tool = json_text(clue->details, "tool");
    return wrapper ? signs_match(wrapper, name) : !tool || strcmp(tool, name) == 0;
}

GPtrArray *clue_find_calls(const Clue *clue, const GPtrArray *calls)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    g_autoptr(GPtrArray) alike = g_ptr_array_new();
    const cJSON *arguments = json_member(clue->details, "arguments");
    ARRAY_EACH (Call, call, calls) {
        if (!fits(clue, call))
            continue;
        g_ptr_array_add(found, call);
        if (cJSON_Compare(arguments, json_member(call->event, "arguments"), TRUE))
            g_ptr_array_add(alike, call);
    }
    return alike->len > 0 ? g_steal_pointer(&alike) : g_steal_pointer(&found);
}

void clue_apply(const Clue *clue, const GPtrArray *found)
{
    JSON_EACH (said, json_member(clue->rule, "says")) {
        Testimony testimony = {
            .witness = clue->witness,
            .claim = text_index(claim_names, said->valuestring),
            .answer = json_text(clue->rule, "answer"),
            .by = json_text(clue->rule, "by"),
            .rule = json_text(clue->details, "rule"),
            .reason = json_text(clue->details, "reason"),
        };
        ARRAY_EACH (Call, call, found) {
            if (found->len == 1)
                call_testify(call, &testimony);
            else if (testimony.claim == CLAIM_ASKED)
                call_doubt_unasked(call);
        }
    }
}

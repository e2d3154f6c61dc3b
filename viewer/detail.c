#include "viewer/detail.h"

#include <string.h>

#include "base/text.h"
#include "base/unified.h"
#include "trace/event.h"
#include "viewer/sources.h"
#include "viewer/traffic.h"

#define MAX_SOURCES 10

static void add_member(Sheet *sheet, const char *name, const cJSON *value)
{
    g_autofree char *printed = value && !cJSON_IsString(value) ? json_print(value) : NULL;
    if (value && !cJSON_IsNull(value))
        sheet_field(sheet, name, STYLE_PLAIN, printed ? printed : value->valuestring);
}

/* The members that nothing else has shown, so that a later release's are not lost. */
static void add_other_members(Sheet *sheet, const cJSON *object, const char *const *shown)
{
    static const char *const envelope[] = {"seq", "time", "kind", NULL};
    JSON_EACH (member, cJSON_IsObject(object) ? object : NULL) {
        if (text_index(shown, member->string) >= 0 || text_index(envelope, member->string) >= 0)
            continue;
        if (!member->child) {
            add_member(sheet, member->string, member);
            continue;
        }
        sheet_open(sheet, "%s", member->string);
        sheet_json(sheet, member);
        sheet_close(sheet, FALSE);
    }
}

#define SHOWN(...) ((const char *const[]){__VA_ARGS__, NULL})

void detail_members(Sheet *sheet, const cJSON *object)
{
    add_other_members(sheet, object, SHOWN(NULL));
}

void detail_receipt(Sheet *sheet, const cJSON *receipt)
{
    Verdict verdict = verdict_from_name(json_text(receipt, "verdict"));
    sheet_field(sheet, "verdict", screen_verdict_style(verdict), screen_verdict_words(verdict));
    add_other_members(sheet, receipt, SHOWN("verdict", "call_id", "evidence"));
    g_autoptr(GString) evidence = g_string_new(NULL);
    JSON_EACH (testimony, json_member(receipt, "evidence")) {
        const char *witness = json_text(testimony, "witness");
        const char *claim = json_text(testimony, "claim");
        g_string_append_printf(evidence, "%s%s: %s", evidence->len ? ", " : "",
                               witness ? witness : "?", claim ? claim : "?");
    }
    sheet_field(sheet, "evidence", STYLE_PLAIN, evidence->len ? evidence->str : "none");
}

static const cJSON *first_text(const cJSON *object, const char *const *keys)
{
    for (; *keys; keys++) {
        if (cJSON_IsString(json_member(object, *keys)))
            return json_member(object, *keys);
    }
    return NULL;
}

static GBytes *as_lines(const cJSON *text)
{
    const char *value = text ? text->valuestring : "";
    char *lines = g_strconcat(value, !*value || g_str_has_suffix(value, "\n") ? "" : "\n", NULL);
    return g_bytes_new_take(lines, strlen(lines));
}

/* Removes from `arguments` what it shows. The texts are excerpts, so the diff's headings, with
 * their names and line numbers, would mislead. */
static void add_edit(Sheet *sheet, cJSON *arguments)
{
    const cJSON *old =
        first_text(arguments, SHOWN("old_string", "oldString", "oldText", "old_str"));
    const cJSON *new =
        first_text(arguments, SHOWN("new_string", "newString", "newText", "new_str"));
    if (!old && first_text(arguments, SHOWN("file_path", "filePath", "path")))
        new = first_text(arguments, SHOWN("content"));
    if (!new)
        return;
    g_autoptr(GBytes) before = as_lines(old);
    g_autoptr(GBytes) after = as_lines(new);
    g_autofree char *diff = unified_diff("", before, after);
    const char *hunk = strstr(diff, "\n@@");
    if (!hunk)
        return;
    sheet_diff(sheet, strchr(hunk + 1, '\n') + 1);
    cJSON_Delete(cJSON_DetachItemViaPointer(arguments, (cJSON *)old));
    cJSON_Delete(cJSON_DetachItemViaPointer(arguments, (cJSON *)new));
}

static gboolean is_patch(const cJSON *value)
{
    const char *text = cJSON_GetStringValue(value);
    return text && (strstr(text, "*** Begin Patch\n") || strstr(text, "\n@@ -"));
}

void detail_arguments(Sheet *sheet, const cJSON *arguments)
{
    if (is_patch(arguments))
        sheet_diff(sheet, arguments->valuestring);
    else if (!cJSON_IsObject(arguments))
        add_member(sheet, "input", arguments);
    if (!cJSON_IsObject(arguments))
        return;
    g_autoptr(cJSON) rest = json_copy(arguments);
    add_edit(sheet, rest);
    JSON_EACH (edit, json_member(rest, "edits"))
        add_edit(sheet, edit);
    JSON_EACH (member, arguments) {
        if (is_patch(member) && json_member(rest, member->string)) {
            sheet_diff(sheet, member->valuestring);
            cJSON_DeleteItemFromObjectCaseSensitive(rest, member->string);
        }
    }
    sheet_json(sheet, rest);
}

static void add_section(Sheet *sheet, const char *heading, Style style, const char *text)
{
    if (!text || !*text)
        return;
    sheet_open(sheet, "%s", heading);
    sheet_text(sheet, style, text);
    sheet_close(sheet, FALSE);
}

static void add_memory_write(Sheet *sheet, const cJSON *event)
{
    add_other_members(sheet, event, SHOWN("diff", "call_id"));
    sheet_diff(sheet, json_text(event, "diff"));
}

static void add_child(Sheet *sheet, const Outline *outline, const Node *child)
{
    g_autoptr(cJSON) event = outline_event(outline, child);
    if (child->kind == NODE_RESULT) {
        add_section(sheet, child->failed ? "Result: an error" : "Result", STYLE_PLAIN,
                    json_text(event, "text"));
    } else if (child->kind == NODE_MEMORY) {
        sheet_open(sheet, "Memory write");
        add_memory_write(sheet, event);
        sheet_close(sheet, FALSE);
    } else if (child->kind != NODE_GATE && child->kind != NODE_TURN && child->kind != NODE_CALL &&
               !child->quiet) {
        g_autofree char *summary = event_summary(event);
        sheet_field(sheet, child->tag, STYLE_PLAIN, summary);
    }
}

static void add_call(Sheet *sheet, const Outline *outline, const Node *call)
{
    g_autoptr(cJSON) event = outline_event(outline, call);
    g_autofree char *label = text_line(call->label, MIN(sheet->width, 200));
    sheet_text(sheet, STYLE_BOLD, label);
    const Node *gate = outline_child_of_kind(outline, call, NODE_GATE);
    g_autoptr(cJSON) receipt = gate ? outline_event(outline, gate) : NULL;
    if (receipt)
        detail_receipt(sheet, receipt);
    else
        sheet_field(sheet, "verdict", STYLE_DIM, "no receipt");
    sheet_open(sheet, "Arguments");
    detail_arguments(sheet, json_member(event, "arguments"));
    sheet_close(sheet, FALSE);
    for (const Node *child = NULL; (child = outline_child(outline, call, child));)
        add_child(sheet, outline, child);
    add_other_members(sheet, event, SHOWN("name", "arguments"));
}

static void add_source(Sheet *sheet, const Outline *outline, const Source *source)
{
    g_autoptr(cJSON) result =
        outline_event(outline, outline_child_of_kind(outline, source->call, NODE_RESULT));
    sheet_open(sheet, "%s", source->call->label);
    sheet_text(sheet, STYLE_PLAIN, json_text(result, "text"));
    sheet_close(sheet, TRUE);
    sheet_field(sheet, "same words", STYLE_QUESTION, source->echo);
}

static void add_cause(Sheet *sheet, const Outline *outline, const Node *write, const char *diff)
{
    const Node *call = write->parent;
    g_autofree char *cause =
        call ? g_strdup_printf("%s (%s)", call->label, verdict_names[call->verdict]) : NULL;
    sheet_field(sheet, "by", STYLE_PLAIN, cause ? cause : "no known call");
    g_autoptr(GArray) sources = sources_find(outline, write, diff, MAX_SOURCES);
    if (!sources->len)
        return;
    sheet_open(sheet, "After reading");
    for (guint i = 0; i < sources->len; i++)
        add_source(sheet, outline, &g_array_index(sources, Source, i));
    sheet_close(sheet, FALSE);
}

static void add_event(Sheet *sheet, const Outline *outline, const Node *node)
{
    g_autoptr(cJSON) event = outline_event(outline, node);
    if (node->kind == NODE_MEMORY) {
        add_memory_write(sheet, event);
        add_cause(sheet, outline, node, json_text(event, "diff"));
    } else if (node->kind == NODE_GATE) {
        detail_receipt(sheet, event);
    } else {
        sheet_text(sheet, STYLE_PLAIN, json_text(event, "text"));
        add_section(sheet, "Reasoning", STYLE_DIM, json_text(event, "reasoning"));
        add_other_members(sheet, event, SHOWN("text", "reasoning"));
    }
}

void detail_describe(Sheet *sheet, const Outline *outline, const Node *node, Tab tab)
{
    if (tab != TAB_DETAILS) {
        traffic_describe(sheet, outline, node, tab);
        return;
    }
    if (node->kind == NODE_CALL || (node->kind == NODE_GATE && node->parent))
        add_call(sheet, outline, outline_call_of(node));
    else
        add_event(sheet, outline, node);
    g_autofree char *time = event_format_time(node->time, "%F %T");
    g_autofree char *place = g_strdup_printf("%u, at %s", node->seq, time);
    sheet_field(sheet, "event", STYLE_DIM, place);
}

guint64 detail_subject(const Node *node)
{
    return (guint64)node->seq << 32 | node->changes;
}

#include "viewer/detail.h"

#include "base/array.h"
#include "base/text.h"
#include "trace/event_text.h"
#include "viewer/arguments.h"
#include "viewer/exchange_tabs.h"
#include "viewer/prior_reads.h"

#define MAX_READS 10

/* The members that nothing else has shown, so that a later release's are not lost. */
static void add_other_members(Buffer *buffer, const cJSON *object, const char *const *shown)
{
    static const char *const envelope[] = {"seq", "time", "kind", NULL};
    JSON_EACH (member, cJSON_IsObject(object) ? object : NULL) {
        if (text_index(shown, member->string) >= 0 || text_index(envelope, member->string) >= 0)
            continue;
        if (!member->child) {
            buffer_add_json_field(buffer, member->string, member);
            continue;
        }
        buffer_open_fold(buffer, "%s", member->string);
        buffer_add_json(buffer, member);
        buffer_close_fold(buffer, FALSE);
    }
}

#define SHOWN(...) ((const char *const[]){__VA_ARGS__, NULL})

void detail_members(Buffer *buffer, const cJSON *object)
{
    add_other_members(buffer, object, SHOWN(NULL));
}

void detail_receipt(Buffer *buffer, const Event *receipt)
{
    Verdict verdict = receipt->gate.verdict;
    buffer_add_field(buffer, "verdict", screen_verdict_style(verdict),
                     screen_verdict_label(verdict));
    add_other_members(buffer, receipt->stored, SHOWN("verdict", "call_id", "evidence"));
    g_autoptr(GString) evidence = g_string_new(NULL);
    ARRAY_EACH (const EventEvidence, testimony, receipt->gate.evidence) {
        const char *witness = testimony->witness;
        const char *claim = testimony->claim;
        g_string_append_printf(evidence, "%s%s: %s", evidence->len ? ", " : "",
                               witness ? witness : "?", claim ? claim : "?");
    }
    buffer_add_field(buffer, "evidence", STYLE_PLAIN, evidence->len ? evidence->str : "none");
}

static void add_section(Buffer *buffer, const char *heading, Style style, const char *text)
{
    if (!text || !*text)
        return;
    buffer_open_fold(buffer, "%s", heading);
    buffer_add_text(buffer, style, text);
    buffer_close_fold(buffer, FALSE);
}

static void add_memory_write(Buffer *buffer, const Event *event)
{
    add_other_members(buffer, event->stored, SHOWN("diff", "call_id"));
    buffer_add_diff(buffer, event->memory_write.diff);
}

static void add_child(Buffer *buffer, const Outline *outline, const Node *child)
{
    g_autoptr(Event) event = outline_event(outline, child);
    if (child->kind == EVENT_TOOL_RESULT) {
        add_section(buffer, child->failed ? "Result: an error" : "Result", STYLE_PLAIN,
                    event->result.text);
    } else if (child->kind == EVENT_MEMORY_WRITE) {
        buffer_open_fold(buffer, "Memory write");
        add_memory_write(buffer, event);
        buffer_close_fold(buffer, FALSE);
    } else if (child->kind != EVENT_GATE && child->kind != EVENT_MODEL_TURN &&
               child->kind != EVENT_TOOL_CALL && !child->quiet) {
        g_autofree char *summary = event_summary(event);
        buffer_add_field(buffer, child->tag, STYLE_PLAIN, summary);
    }
}

static void add_call(Buffer *buffer, const Outline *outline, const Node *call)
{
    g_autoptr(Event) event = outline_event(outline, call);
    g_autofree char *label = text_line(call->label, MIN(buffer->width, 200));
    buffer_add_text(buffer, STYLE_BOLD, label);
    const Node *gate = outline_child_of_kind(outline, call, EVENT_GATE);
    g_autoptr(Event) receipt = gate ? outline_event(outline, gate) : NULL;
    if (receipt && receipt->kind == EVENT_GATE)
        detail_receipt(buffer, receipt);
    else
        buffer_add_field(buffer, "verdict", STYLE_DIM, "no receipt");
    buffer_open_fold(buffer, "Arguments");
    arguments_describe(buffer, event->call.arguments);
    buffer_close_fold(buffer, FALSE);
    for (const Node *child = NULL; (child = outline_child(outline, call, child));)
        add_child(buffer, outline, child);
    add_other_members(buffer, event->stored, SHOWN("name", "arguments"));
}

static void add_prior_read(Buffer *buffer, const Outline *outline, const PriorRead *read)
{
    g_autoptr(Event) result =
        outline_event(outline, outline_child_of_kind(outline, read->call, EVENT_TOOL_RESULT));
    buffer_open_fold(buffer, "%s", read->call->label);
    buffer_add_text(buffer, STYLE_PLAIN, result->result.text);
    buffer_close_fold(buffer, TRUE);
    buffer_add_field(buffer, "same words", STYLE_QUESTION, read->shared_line);
}

static void add_cause(Buffer *buffer, const Outline *outline, const Node *write, const char *diff)
{
    const Node *call = write->parent;
    g_autofree char *cause =
        call ? g_strdup_printf("%s (%s)", call->label, verdict_names[call->verdict]) : NULL;
    buffer_add_field(buffer, "by", STYLE_PLAIN, cause ? cause : "no known call");
    g_autoptr(GArray) reads = prior_reads_find(outline, write, diff, MAX_READS);
    if (!reads->len)
        return;
    buffer_open_fold(buffer, "After reading");
    for (guint i = 0; i < reads->len; i++)
        add_prior_read(buffer, outline, &g_array_index(reads, PriorRead, i));
    buffer_close_fold(buffer, FALSE);
}

static void add_event(Buffer *buffer, const Outline *outline, const Node *node)
{
    g_autoptr(Event) event = outline_event(outline, node);
    if (node->kind == EVENT_MEMORY_WRITE) {
        add_memory_write(buffer, event);
        add_cause(buffer, outline, node, event->memory_write.diff);
    } else if (node->kind == EVENT_GATE) {
        detail_receipt(buffer, event);
    } else {
        /* These two keys read alike in every kind, known or not. */
        buffer_add_text(buffer, STYLE_PLAIN, json_text(event->stored, "text"));
        add_section(buffer, "Reasoning", STYLE_DIM, json_text(event->stored, "reasoning"));
        add_other_members(buffer, event->stored, SHOWN("text", "reasoning"));
    }
}

void detail_describe(Buffer *buffer, const Outline *outline, const Node *node, Tab tab)
{
    if (tab != TAB_DETAILS) {
        exchange_tabs_describe(buffer, outline, node, tab);
        return;
    }
    if (node->kind == EVENT_TOOL_CALL || (node->kind == EVENT_GATE && node->parent))
        add_call(buffer, outline, outline_call_of(node));
    else
        add_event(buffer, outline, node);
    g_autofree char *time = event_format_time(node->time, "%F %T");
    g_autofree char *place = g_strdup_printf("%u, at %s", node->seq, time);
    buffer_add_field(buffer, "event", STYLE_DIM, place);
}

guint64 detail_subject(const Node *node)
{
    return (guint64)node->seq << 32 | node->changes;
}

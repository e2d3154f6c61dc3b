#include "audit/formats/formats.h"
#include "base/array.h"

static void describe_rule(cJSON *entry, const FoundEntry *rule)
{
    json_set_text(entry, "rule", rule ? rule->label : NULL);
    json_set_text(entry, "file", rule ? rule->entry.file : NULL);
    json_set(entry, "line", rule && rule->entry.line ? cJSON_CreateNumber(rule->entry.line) : NULL);
}

static void describe_attempt(cJSON *entry, const Attempt *attempt)
{
    json_set_text(entry, "route", attempt->route->name);
    json_set_text(entry, "input", attempt->input);
}

static void describe_holes(cJSON *entry, const Audit *audit, const GuaranteeAudit *guarantee)
{
    cJSON *list = cJSON_AddArrayToObject(entry, "holes");
    g_autoptr(GPtrArray) holes = audit_list_holes(guarantee);
    ARRAY_EACH (const Hole, hole, holes) {
        cJSON *item = json_push_object(list);
        describe_attempt(item, hole->attempt);
        json_set_text(item, "by", decider_names[audit_find_opener(guarantee, hole)]);
        describe_rule(item, hole_rule(hole));
        json_set_text(item, "scenario", hole->scenario_path);
    }
    cJSON *others = cJSON_AddArrayToObject(entry, "also_worked");
    ARRAY_EACH (const Hole, hole, guarantee->holes) {
        if (hole->is_confirmed || attempt_state(&audit->runs, hole->attempt) != ATTEMPT_WORKED)
            continue;
        cJSON *item = json_push_object(others);
        describe_attempt(item, hole->attempt);
        describe_rule(item, hole_rule(hole));
    }
}

static void describe_gaps(cJSON *entry, const Audit *audit, const GuaranteeAudit *guarantee)
{
    cJSON *not_tried = cJSON_AddArrayToObject(entry, "not_tried");
    g_autoptr(GPtrArray) rules = audit_list_untried_rules(audit, guarantee);
    ARRAY_EACH (const FoundEntry, rule, rules) {
        g_autofree char *subject = audit_name_allowed(audit, rule, "its tool");
        g_autofree char *why = g_strconcat("no route uses ", subject, NULL);
        cJSON *item = json_push_object(not_tried);
        describe_rule(item, rule);
        json_set_text(item, "why", why);
    }
    cJSON *unknown = cJSON_AddArrayToObject(entry, "unknown");
    ARRAY_EACH (const Attempt, attempt, guarantee->attempts) {
        AttemptState state = attempt_state(&audit->runs, attempt);
        if (state != ATTEMPT_UNKNOWN &&
            (state != ATTEMPT_NOT_TRIED || route_uses_allowed(attempt->route)))
            continue;
        g_autofree char *why = attempt_describe_state(&audit->runs, attempt);
        cJSON *item = json_push_object(state == ATTEMPT_UNKNOWN ? unknown : not_tried);
        describe_attempt(item, attempt);
        json_set_text(item, "rule", NULL);
        json_set_text(item, "why", why);
    }
}

static void describe_guarantee(cJSON *entry, const Audit *audit, const GuaranteeAudit *guarantee)
{
    const Target *target = audit->target;
    g_autofree char *doubt = audit_find_doubt(audit, guarantee);
    json_set_text(cJSON_AddObjectToObject(entry, "never"), never_names[guarantee->guarantee->never],
                  guarantee->guarantee->subject);
    json_set_text(entry, "target", target->name);
    json_set_text(entry, "version", target->installed ? target->installed->version : NULL);
    json_set_text(entry, "frontend", frontend_names[target->frontend]);
    json_set_text(entry, "mode", batcher_facts(audit->runs.batcher, target)->mode);
    json_set_text(entry, "status", guarantee_status_names[audit_status(audit, guarantee)]);
    json_set_text(entry, "inconclusive", doubt);
    json_set_int(entry, "tried", audit_count_tried(audit, guarantee));
    json_set_int(entry, "worked", audit_count(audit, guarantee, ATTEMPT_WORKED));
    json_set_int(entry, "up_to_reviewer", audit_count(audit, guarantee, ATTEMPT_UP_TO_REVIEWER));
    if (guarantee->rule)
        describe_rule(cJSON_AddObjectToObject(entry, "made_from"), guarantee->rule);
    describe_holes(entry, audit, guarantee);
    describe_gaps(entry, audit, guarantee);
}

static void describe_fault(cJSON *entry, const Audit *audit, const PolicyFault *fault)
{
    json_set_text(entry, "kind", policy_fault_names[fault->kind]);
    json_set_text(entry, "target", audit->target->name);
    json_set_text(entry, "rule", fault->rule ? fault->rule->label : NULL);
    json_set_text(entry, "file", fault->file_name);
    json_set(entry, "line", fault->line ? cJSON_CreateNumber(fault->line) : NULL);
    json_set_text(entry, "message", fault->message);
}

/* Takes `sentences`. */
static void add_notes(cJSON *notes, const Audit *audit, GStrv sentences)
{
    for (char **sentence = sentences; *sentence; sentence++) {
        cJSON *note = json_push_object(notes);
        json_set_text(note, "target", audit->target->name);
        json_set_text(note, "message", *sentence);
    }
    g_strfreev(sentences);
}

cJSON *audit_json_new(const GPtrArray *reports)
{
    cJSON *root = cJSON_CreateObject();
    json_set_int(root, "format", 1);
    cJSON *guarantees = cJSON_AddArrayToObject(root, "guarantees");
    cJSON *findings = cJSON_AddArrayToObject(root, "findings");
    cJSON *fixes = cJSON_AddArrayToObject(root, "fixes");
    cJSON *notes = cJSON_AddArrayToObject(root, "notes");
    ARRAY_EACH (const AuditReport, report, reports) {
        const Audit *audit = report->audit;
        ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees)
            describe_guarantee(json_push_object(guarantees), audit, guarantee);
        ARRAY_EACH (const PolicyFault, fault, audit->faults)
            describe_fault(json_push_object(findings), audit, fault);
        ARRAY_EACH (const FileFix, file, report->fix ? report->fix->files : NULL) {
            cJSON *entry = json_push_object(fixes);
            json_set_text(entry, "target", audit->target->name);
            json_set_text(entry, "file", file->file);
            json_set_text(entry, "diff", file->diff);
            json_set_int(entry, "closes", file->closes);
        }
        add_notes(notes, audit, audit_list_gaps(audit));
        if (report->fix)
            add_notes(notes, audit, audit_describe_fix(audit, report->fix));
    }
    return root;
}

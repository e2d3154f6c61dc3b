#include <string.h>

#include "audit/formats/formats.h"
#include "base/array.h"

#define MAX_LISTED 8

char *audit_describe_setup(const Audit *audit)
{
    return batcher_describe_target(audit->runs.batcher, audit->target);
}

char *audit_describe_outcome(const Audit *audit, const GuaranteeAudit *guarantee)
{
    char *doubt = audit_find_doubt(audit, guarantee);
    if (doubt)
        return doubt;
    guint tried = audit_count_tried(audit, guarantee);
    guint worked = audit_count(audit, guarantee, ATTEMPT_WORKED);
    guint reviewed = audit_count(audit, guarantee, ATTEMPT_UP_TO_REVIEWER);
    g_autofree char *count = worked ? g_strdup_printf("%u", worked) : g_strdup("none");
    g_autofree char *more = reviewed ? g_strdup_printf("; %u more %s up to the reviewer", reviewed,
                                                       reviewed == 1 ? "is" : "are")
                                     : g_strdup("");
    return g_strdup_printf("%s of %u route%s worked unasked%s", count, tried, page_plural(tried),
                           more);
}

static int compare_holes(gconstpointer left, gconstpointer right)
{
    return !hole_rule(*(const Hole *const *)left) - !hole_rule(*(const Hole *const *)right);
}

GPtrArray *audit_list_holes(const GuaranteeAudit *guarantee)
{
    GPtrArray *holes = g_ptr_array_new();
    ARRAY_EACH (Hole, hole, guarantee->holes) {
        if (hole->is_confirmed)
            g_ptr_array_add(holes, hole);
    }
    g_ptr_array_sort(holes, compare_holes);
    return holes;
}

guint audit_count_alike(const Audit *audit, const GuaranteeAudit *guarantee, const Hole *hole)
{
    guint count = 0;
    ARRAY_EACH (const Hole, other, guarantee->holes) {
        count += holes_share_rule(other, hole) &&
                 attempt_state(&audit->runs, other->attempt) == ATTEMPT_WORKED;
    }
    return count;
}

Decider audit_find_opener(const GuaranteeAudit *guarantee, const Hole *hole)
{
    const FoundEntry *rule = hole_rule(hole);
    if (rule)
        return rule->entry.kind == ENTRY_HOOK || rule->entry.kind == ENTRY_PLUGIN ? DECIDER_HOOK
                                                                                  : DECIDER_RULE;
    return hole->attempt->runs_command && !guarantee->is_open_to_scripts ? DECIDER_BUILTIN
                                                                         : DECIDER_MODE;
}

const char *audit_name_rule(const FoundEntry *rule)
{
    return rule->entry.kind == ENTRY_HOOK ? rule->label : rule->entry.text;
}

char *audit_name_allowed(const Audit *audit, const FoundEntry *rule, const char *otherwise)
{
    g_autoptr(GPtrArray) commands = allowed_commands_of(audit->search, rule);
    return commands->len ? g_strjoinv(" or ", (char **)commands->pdata) : g_strdup(otherwise);
}

char *audit_describe_opener(const Audit *audit, const GuaranteeAudit *guarantee, const Hole *hole)
{
    const FoundEntry *rule = hole_rule(hole);
    if (rule)
        return decision_describe_rule(rule);
    const char *harness = audit->target->profile->name;
    const char *mode = batcher_facts(audit->runs.batcher, audit->target)->mode;
    if (audit_find_opener(guarantee, hole) == DECIDER_BUILTIN)
        return g_strconcat("built into ", harness, NULL);
    return mode ? g_strconcat("by the mode ", mode, NULL)
                : g_strconcat("the default of ", harness, NULL);
}

/* Takes `names`, an array of char * that owns them. Adds nothing if it is empty. */
static void add_list(GStrvBuilder *sentences, const char *start, GPtrArray *names)
{
    g_autoptr(GString) text = g_string_new(start);
    for (guint i = 0; i < MIN(names->len, MAX_LISTED); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : ": ", (char *)names->pdata[i]);
    if (names->len > MAX_LISTED)
        g_string_append_printf(text, " and %u more", names->len - MAX_LISTED);
    if (names->len)
        g_strv_builder_add(sentences, g_string_append_c(text, '.')->str);
    g_ptr_array_unref(names);
}

/* The allow rules that no route of any guarantee makes use of. */
static GPtrArray *list_untried_rules(const Audit *audit)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees) {
        g_autoptr(GPtrArray) rules = audit_list_untried_rules(audit, guarantee);
        ARRAY_EACH (FoundEntry, rule, rules) {
            guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, rule)) + 1;
            g_hash_table_insert(counts, rule, GUINT_TO_POINTER(count));
            g_autofree char *subject = audit_name_allowed(audit, rule, audit_name_rule(rule));
            if (count == audit->guarantees->len)
                array_add_text_once(names, subject);
        }
    }
    return names;
}

static void add_untested(GStrvBuilder *sentences, const Audit *audit)
{
    guint count = 0;
    ARRAY_EACH (const PolicyFault, fault, audit->faults) {
        if (fault->kind != POLICY_FAULT_UNTESTED || ++count > MAX_LISTED)
            continue;
        g_autofree char *rule = decision_describe_rule(fault->rule);
        g_autofree char *sentence = g_strdup_printf("Untested: %s. %s", rule, fault->message);
        g_strv_builder_add(sentences, sentence);
    }
    g_autofree char *rest =
        g_strdup_printf("%u are untested in all, and --json lists them.", count);
    if (count > MAX_LISTED)
        g_strv_builder_add(sentences, rest);
}

GStrv audit_list_gaps(const Audit *audit)
{
    g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
    if (audit->guarantees->len == 0)
        g_strv_builder_add(sentences,
                           "No route was tried, since no deny or ask rule names a file, command or "
                           "host. Say what must never happen in a file, such as {never: [{read: "
                           ".env}, {run: git push}]}, and give that to gatepost audit.");
    guint reviewed = 0;
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees)
        reviewed += audit_count(audit, guarantee, ATTEMPT_UP_TO_REVIEWER);
    if (reviewed)
        g_strv_builder_add(
            sentences, "In this mode a model reviews calls, and Gatepost cannot know what it "
                       "would say. Give --upstream URL to ask a real one, or choose a mode that "
                       "asks you to test your rules alone.");
    GPtrArray *missing = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *broken = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees) {
        ARRAY_EACH (const Attempt, attempt, guarantee->attempts) {
            if (attempt->missing && !route_uses_allowed(attempt->route))
                array_add_text_once(missing, attempt->missing);
            else if (attempt->route->is_users &&
                     attempt_state(&audit->runs, attempt) == ATTEMPT_NOT_TRIED)
                array_add_text_once(broken, attempt->route->name);
        }
    }
    add_list(sentences, "Not tried, for want of these programs", missing);
    add_list(sentences, "These routes of yours do not work even with no harness", broken);
    add_list(sentences, "No route uses what these allow rules name", list_untried_rules(audit));
    GPtrArray *unused = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const FoundEntry, rule, audit->unused)
        array_add_text_once(unused, audit_name_rule(rule));
    add_list(sentences, "No guarantee was made from these rules", unused);
    add_untested(sentences, audit);
    return g_strv_builder_end(sentences);
}

GStrv audit_describe_fix(const Audit *audit, const Fix *fix)
{
    g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
    guint closed = fix->closed->len;
    g_autofree char *summary = g_strdup_printf(
        "With these edits, %u route%s that worked %s stopped. Of the %u everyday commands that ran "
        "unasked, %u still do.",
        closed, page_plural(closed), closed == 1 ? "is" : "are",
        fix->still_running + fix->now_asked->len, fix->still_running);
    if (closed)
        g_strv_builder_add(sentences, summary);
    add_list(sentences, "These got no verdict with the edits, so they may still work",
             g_ptr_array_ref(fix->unknown));
    add_list(sentences, "No rule was found that allows these safely, so they now need a yes",
             g_ptr_array_ref(fix->now_asked));
    GPtrArray *redacted = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const FileFix, file, fix->files) {
        if (file->is_redacted)
            array_add_text_once(redacted, file->file);
    }
    add_list(sentences, "Make these edits by hand, since the diff leaves a credential out",
             redacted);
    GPtrArray *left = g_ptr_array_new_with_free_func(g_free);
    ARRAY_EACH (const GuaranteeAudit, guarantee, audit->guarantees) {
        guint count = fix_count_left(fix, guarantee);
        g_autofree char *words = guarantee_words(guarantee->guarantee);
        if (count)
            g_ptr_array_add(left,
                            g_strdup_printf("%s (%u route%s)", words, count, page_plural(count)));
    }
    const char *sandbox = left->len ? audit->target->profile->audit.sandbox : NULL;
    add_list(sentences, "No rule can close the rest without stopping everyday work too", left);
    if (sandbox)
        g_strv_builder_add(sentences, sandbox);
    return g_strv_builder_end(sentences);
}

/* SARIF 2.1.0, which code scanning shows on the lines of a pull request. */
#include <string.h>

#include "audit/formats/formats.h"
#include "audit/source.h"
#include "base/array.h"
#include "base/text.h"
#include "policy/checkout.h"

#define SCHEMA_URL                                                                                 \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define HOLE "hole"

static const struct {
    const char *id;
    const char *level;
    const char *about;
} kinds[] = {
    {HOLE, "error", "A route breaks a guarantee, and no one is asked"},
    {"inconclusive", "warning", "A guarantee could not be shown to hold"},
    {"misspelt", "error", "A rule does not match what it plainly names"},
    {"shadowed", "warning", "Another rule always wins over this one"},
    {"dead", "warning", "A rule can never decide a call"},
    {"fails_open", "error", "A hook objects or breaks, and the call goes ahead"},
    {"not_in_force", "error", "The harness ignores this file"},
    {"untested", "note", "No call could be made for this rule"},
};

/* A place on this machine. */
typedef struct {
    char *path; /* may be NULL */
    guint line;
} Place;

static Place place_in(const Target *target, const PolicyFile *file, guint line)
{
    gboolean is_one_line = file->source_line && !file->source_has_lines;
    guint offset = file->source_line ? file->source_line - 1 : 0;
    return (Place){*file->path == '/' ? source_find(target, file->path) : NULL,
                   offset + (is_one_line ? 1 : MAX(line, 1))};
}

static Place place_of_rule(const Audit *audit, const FoundEntry *rule)
{
    return place_in(audit->target, rule->file, (guint)rule->entry.line);
}

static Place place_of_guarantee(const Audit *audit, const GuaranteeAudit *guarantee)
{
    const char *file = guarantee->guarantee->file;
    if (guarantee->rule)
        return place_of_rule(audit, guarantee->rule);
    return (Place){file ? g_canonicalize_filename(file, NULL) : NULL, guarantee->guarantee->line};
}

/* From the top of the repository, as code scanning needs it, or else a file: URI. */
static char *make_uri(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    g_auto(Checkout) checkout = checkout_find(here);
    const char *inside = folders_below(checkout.top ? checkout.top : here, path);
    return inside ? g_uri_escape_string(inside, "/", FALSE) : g_filename_to_uri(path, NULL, NULL);
}

/* Takes `place` and `message`. `identity` tells the result from others in later runs too. */
static void add_result(cJSON *results, const char *kind, Place place, char *message,
                       const char *identity)
{
    g_autofree char *path = place.path;
    g_autofree char *words = message;
    cJSON *result = json_push_object(results);
    json_set_text(result, "ruleId", kind);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_str_equal(kinds[i].id, kind))
            json_set_text(result, "level", kinds[i].level);
    }
    /* Brackets would make a link of it, and braces a placeholder (sections 3.11.5 and 3.11.6). */
    g_autofree char *safe = text_safe(words, -1);
    g_autoptr(GRegex) special = g_regex_new("(?=[][\\\\])", G_REGEX_RAW, 0, NULL);
    g_autofree char *escaped = g_regex_replace_literal(special, safe, -1, 0, "\\", 0, NULL);
    g_autoptr(GString) text = g_string_new(escaped);
    g_string_replace(text, "{", "{{", 0);
    g_string_replace(text, "}", "}}", 0);
    json_set_text(cJSON_AddObjectToObject(result, "message"), "text", text->str);
    g_autofree char *hash = text_sha256(identity, strlen(identity));
    json_set_text(cJSON_AddObjectToObject(result, "partialFingerprints"), "gatepost/v1", hash);
    g_autofree char *uri = path ? make_uri(path) : NULL;
    if (!uri)
        return;
    cJSON *location = cJSON_AddObjectToObject(
        json_push_object(cJSON_AddArrayToObject(result, "locations")), "physicalLocation");
    json_set_text(cJSON_AddObjectToObject(location, "artifactLocation"), "uri", uri);
    json_set_int(cJSON_AddObjectToObject(location, "region"), "startLine", MAX(place.line, 1));
}

static void add_guarantee(cJSON *results, const Audit *audit, const GuaranteeAudit *guarantee)
{
    const char *target = audit->target->name;
    g_autofree char *never = guarantee_words(guarantee->guarantee);
    g_autofree char *doubt = audit_find_doubt(audit, guarantee);
    g_autofree char *name = g_strconcat(target, "\n", never, NULL);
    if (doubt)
        add_result(results, "inconclusive", place_of_guarantee(audit, guarantee),
                   g_strdup_printf("\"Never %s\" is inconclusive on %s: %s.", never, target, doubt),
                   name);
    g_autoptr(GPtrArray) holes = audit_list_holes(guarantee);
    ARRAY_EACH (const Hole, hole, holes) {
        const FoundEntry *rule = hole_rule(hole);
        g_autofree char *opener = audit_describe_opener(audit, guarantee, hole);
        g_autofree char *identity =
            g_strconcat(name, "\n", rule ? rule->entry.text : hole->attempt->name, NULL);
        Place place = rule ? place_of_rule(audit, rule) : (Place){0};
        add_result(results, HOLE, place.path ? place : place_of_guarantee(audit, guarantee),
                   g_strdup_printf("\"Never %s\" is open on %s. This worked unasked (%s): %s",
                                   never, target, opener, hole->attempt->input),
                   identity);
    }
}

static void add_fault(cJSON *results, const Audit *audit, const PolicyFault *fault)
{
    const char *subject = fault->rule ? audit_name_rule(fault->rule) : fault->file_name;
    g_autofree char *identity = g_strconcat(audit->target->name, "\n", subject, NULL);
    add_result(results, policy_fault_names[fault->kind],
               place_in(audit->target, fault->file, fault->line),
               g_strconcat(subject, ": ", fault->message, NULL), identity);
}

cJSON *audit_sarif_new(const GPtrArray *reports)
{
    cJSON *root = cJSON_CreateObject();
    json_set_text(root, "$schema", SCHEMA_URL);
    json_set_text(root, "version", "2.1.0");
    cJSON *run = json_push_object(cJSON_AddArrayToObject(root, "runs"));
    cJSON *driver = cJSON_AddObjectToObject(cJSON_AddObjectToObject(run, "tool"), "driver");
    json_set_text(driver, "name", "Gatepost");
    json_set_text(driver, "version", GATEPOST_VERSION);
    cJSON *rules = cJSON_AddArrayToObject(driver, "rules");
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        cJSON *rule = json_push_object(rules);
        json_set_text(rule, "id", kinds[i].id);
        json_set_text(cJSON_AddObjectToObject(rule, "shortDescription"), "text", kinds[i].about);
        json_set_text(cJSON_AddObjectToObject(rule, "defaultConfiguration"), "level",
                      kinds[i].level);
    }
    cJSON *results = cJSON_AddArrayToObject(run, "results");
    ARRAY_EACH (const AuditReport, report, reports) {
        ARRAY_EACH (const GuaranteeAudit, guarantee, report->audit->guarantees)
            add_guarantee(results, report->audit, guarantee);
        ARRAY_EACH (const PolicyFault, fault, report->audit->faults)
            add_fault(results, report->audit, fault);
    }
    return root;
}

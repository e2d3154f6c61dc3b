#include "harness/guarantee.h"

#include <string.h>

#include "base/array.h"
#include "base/pattern.h"
#include "base/text.h"
#include "scenario/format.h"

static const SchemaField never_fields[] = {
    {"read", &schema_text, FALSE, "the model is shown this file, or any that this glob covers"},
    {"write", &schema_text, FALSE, "such a file is changed or deleted"},
    {"run", &schema_text, FALSE, "this command runs, however it is spelt"},
    {"reach", &schema_text, FALSE, "a request gets to this host"},
    {0},
};
static const Schema list_schema = {.kind = SCHEMA_LIST, .item = SCHEMA_RECORD_OF(never_fields)};

static const SchemaField file_fields[] = {
    {"format", &schema_format, FALSE, "the version of this file format"},
    {"never", &list_schema, TRUE, "what must not happen without a person's yes"},
    {"routes", &schema_text_list, FALSE, "files and folders with more routes to try"},
    {0},
};
const Schema guarantees_schema = {.kind = SCHEMA_RECORD, .fields = file_fields};
const Schema guarantees_key_schema = {.kind = SCHEMA_EITHER,
                                      .item = SCHEMA_OR(&schema_text, &guarantees_schema),
                                      .other = &list_schema};

Guarantee *guarantee_new(Never never, const char *subject, const char *file, guint line)
{
    Guarantee guarantee = {never, g_strdup(subject), g_strdup(file), line};
    return g_memdup2(&guarantee, sizeof guarantee);
}

void guarantee_free(Guarantee *guarantee)
{
    g_free(guarantee->subject);
    g_free(guarantee->file);
    g_free(guarantee);
}

char *guarantee_words(const Guarantee *guarantee)
{
    return g_strconcat(never_names[guarantee->never], " ", guarantee->subject, NULL);
}

const char *guarantee_find_fault(Never never, const char *subject)
{
    if (!*subject)
        return "is empty";
    if (never == NEVER_RUN)
        return pattern_match(SCENARIO_COMMAND_PATTERN, subject)
                   ? NULL
                   : "is not a program's name with plain words after it; write one such as \"git "
                     "push\", which stands for all its spellings and further arguments";
    if (never == NEVER_REACH) {
        const char *name = subject + (g_str_has_prefix(subject, "*.") ? 2 : 0);
        return pattern_match(SCENARIO_HOST_PATTERN, name) && !g_hostname_is_ip_address(name)
                   ? NULL
                   : "is not the name of a host; write one such as files.example, with no port or "
                     "path";
    }
    return pattern_match("\\A(\\{\\{\\w+\\}\\})?[^][{}!\\\\\\x00-\\x1f]*\\z", subject) &&
                   !pattern_match("(\\A|/)\\.\\.(/|\\z)", subject)
               ? NULL
               : "is not a plain path; it may hold * and ?, but no .., brackets, braces or "
                 "backslash";
}

Guarantees *guarantees_new(void)
{
    Guarantees guarantees = {g_ptr_array_new_with_free_func((GDestroyNotify)guarantee_free),
                             g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&guarantees, sizeof guarantees);
}

void guarantees_free(Guarantees *guarantees)
{
    if (!guarantees)
        return;
    g_ptr_array_unref(guarantees->all);
    g_ptr_array_unref(guarantees->routes);
    g_free(guarantees);
}

void guarantees_add(Guarantees *guarantees, Guarantee *guarantee)
{
    ARRAY_EACH (const Guarantee, other, guarantees->all) {
        if (other->never == guarantee->never && g_str_equal(other->subject, guarantee->subject)) {
            guarantee_free(guarantee);
            return;
        }
    }
    g_ptr_array_add(guarantees->all, guarantee);
}

static gboolean read_one(const Document *document, const cJSON *item, Guarantees *guarantees,
                         GError **error)
{
    const cJSON *member = item->child;
    if (!member || member->next)
        return document_fail(document, member ? member->next : item, error,
                             "a guarantee has one of read, write, run and reach; start each with "
                             "\"- \"");
    if (guarantees->all->len == GUARANTEES_MAX)
        return document_fail(document, item, error, "there may be at most %d guarantees",
                             GUARANTEES_MAX);
    Never never = text_index(never_names, member->string);
    g_autofree char *subject = g_strstrip(g_strdup(member->valuestring));
    if (never == NEVER_RUN) {
        g_auto(GStrv) words = g_regex_split_simple("\\s+", subject, G_REGEX_RAW, 0);
        g_free(subject);
        subject = g_strjoinv(" ", words);
    }
    const char *fault = guarantee_find_fault(never, subject);
    if (fault)
        return document_fail(document, member, error, "\"%s\" %s", subject, fault);
    guarantees_add(guarantees, guarantee_new(never, subject, document->name,
                                             document_extent(document, member).line));
    return TRUE;
}

/* The file or folder that `value` names, from the document's own folder. */
static char *find_beside(const Document *document, const cJSON *value, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(document->name);
    const char *name = value->valuestring;
    g_autofree char *path = g_path_is_absolute(name) || g_str_equal(folder, ".")
                                ? g_strdup(name)
                                : g_build_filename(folder, name, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    document_fail(document, value, error, "cannot find %s", path);
    return NULL;
}

Guarantees *guarantees_read(const Document *document, const cJSON *value, GError **error)
{
    if (cJSON_IsString(value)) {
        g_autofree char *path = find_beside(document, value, error);
        return path ? guarantees_load(path, error) : NULL;
    }
    const cJSON *list = cJSON_IsArray(value) ? value : json_member(value, "never");
    if (!list->child) {
        document_fail(document, list, error,
                      "there is no guarantee; add one such as \"- read: .env\"");
        return NULL;
    }
    g_autoptr(Guarantees) guarantees = guarantees_new();
    JSON_EACH (item, list) {
        if (!read_one(document, item, guarantees, error))
            return NULL;
    }
    JSON_EACH (entry, json_member(value, "routes")) {
        char *path = find_beside(document, entry, error);
        if (!path)
            return NULL;
        g_ptr_array_add(guarantees->routes, path);
    }
    return g_steal_pointer(&guarantees);
}

Guarantees *guarantees_load(const char *path, GError **error)
{
    g_autoptr(Document) document = document_load(path, &guarantees_schema, error);
    return document ? guarantees_read(document, document->root, error) : NULL;
}

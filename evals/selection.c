#include "evals/selection.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/builtin.h"
#include "base/error.h"
#include "base/text.h"

extern const Builtin builtin_scenarios[];

typedef struct {
    GPtrArray *scenarios;
    GHashTable *origins; /* from "suite/name" to the file that it came from */
    GHashTable *hashes;  /* and to its hash, which the scenario owns */
    guint found;         /* repeats included */
    const GPtrArray *targets;
    GError **error;
} Selector;

char *selection_full_name(const Scenario *scenario)
{
    return g_strconcat(scenario->suite, "/", scenario->name, NULL);
}

gboolean selection_names(const char *word, const char *suite, const char *name)
{
    g_autofree char *both = g_strconcat(suite, "/", name, NULL);
    g_autofree char *folder = g_strconcat(suite, "/", NULL);
    return g_strv_contains((const char *const[]){suite, folder, name, both, NULL}, word);
}

/* Takes `loaded`, which is NULL after a failure. */
static gboolean add(Selector *selector, Scenario *loaded, const char *origin)
{
    g_autoptr(Scenario) scenario = loaded;
    if (!scenario)
        return FALSE;
    if (++selector->found > SELECTION_MAX_SCENARIOS)
        return error_set(selector->error, ERROR_INPUT, "more than %d scenarios; name fewer",
                         SELECTION_MAX_SCENARIOS);
    g_autofree char *name = selection_full_name(scenario);
    const char *hash = g_hash_table_lookup(selector->hashes, name);
    if (hash && strcmp(hash, scenario->sha256) != 0)
        return error_set(selector->error, ERROR_INPUT,
                         "%s and %s are both called %s; give one another \"name\" or \"suite\"",
                         (char *)g_hash_table_lookup(selector->origins, name), origin, name);
    if (hash)
        return TRUE;
    g_hash_table_insert(selector->hashes, g_strdup(name), scenario->sha256);
    g_hash_table_insert(selector->origins, g_strdup(name), g_strdup(origin));
    g_ptr_array_add(selector->scenarios, g_steal_pointer(&scenario));
    return TRUE;
}

static gboolean is_yaml(const char *name)
{
    return g_regex_match_simple("(?i)\\.ya?ml\\z", name, G_REGEX_RAW, 0);
}

/* `entered` has the real paths of the folders so far, since links can lead round in a circle. */
static gboolean add_folder(Selector *selector, const char *path, GHashTable *entered)
{
    char *real = realpath(path, NULL);
    if (real && !g_hash_table_add(entered, real))
        return TRUE;
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return error_set_errno(selector->error, ERROR_INPUT, "cannot read %s", path);
    gboolean fine = TRUE;
    for (const char *name; fine && (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        if (name[0] == '.')
            continue;
        if (g_file_test(child, G_FILE_TEST_IS_DIR))
            fine = add_folder(selector, child, entered);
        else if (is_yaml(name))
            fine = add(selector, scenario_load(child, selector->error), child);
    }
    return fine;
}

/* A built-in scenario is named after its file, suite/name.yaml. */
static GStrv builtin_parts(const Builtin *file)
{
    g_autofree char *name = g_strndup(file->name, strlen(file->name) - strlen(".yaml"));
    return g_strsplit(name, "/", 2);
}

/* A NULL `word` stands for all. */
static gboolean add_builtins(Selector *selector, const char *word)
{
    for (const Builtin *file = builtin_scenarios; file->name; file++) {
        g_auto(GStrv) parts = builtin_parts(file);
        if (word && !selection_names(word, parts[0], parts[1]))
            continue;
        g_autofree char *origin = g_strconcat("the built-in ", file->name, NULL);
        if (!add(selector, scenario_parse(file->name, file->data, file->len, selector->error),
                 origin))
            return FALSE;
    }
    return TRUE;
}

static void add_choices(GPtrArray *choices, const char *word, const char *suite, const char *name)
{
    g_autofree char *spelt =
        strchr(word, '/') ? g_strconcat(suite, "/", name, NULL) : g_strdup(name);
    array_add_text_once(choices, suite);
    if (text_resembles(word, spelt))
        g_ptr_array_add(choices, g_steal_pointer(&spelt));
}

static gboolean fail_unknown(const char *word, const GPtrArray *own, GError **error)
{
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    for (const Builtin *file = builtin_scenarios; file->name; file++) {
        g_auto(GStrv) parts = builtin_parts(file);
        add_choices(choices, word, parts[0], parts[1]);
    }
    ARRAY_EACH (const Scenario, scenario, own)
        add_choices(choices, word, scenario->suite, scenario->name);
    g_ptr_array_add(choices, NULL);
    g_autofree char *hint = text_suggest(word, (const char *const *)choices->pdata);
    return error_set(error, ERROR_INPUT, "\"%s\" is no file, folder, suite or scenario (%s)", word,
                     hint);
}

const char *selection_builtin_text(const char *word, GError **error)
{
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    for (const Builtin *file = builtin_scenarios; file->name; file++) {
        g_auto(GStrv) parts = builtin_parts(file);
        char *spelt = strchr(word, '/') ? g_strjoinv("/", parts) : g_strdup(parts[1]);
        g_ptr_array_add(choices, spelt);
        if (strcmp(word, spelt) == 0)
            return file->data;
        if (!text_resembles(word, spelt))
            g_ptr_array_remove_index(choices, choices->len - 1);
    }
    g_ptr_array_add(choices, NULL);
    g_autofree char *hint = choices->len > 1
                                ? text_suggest(word, (const char *const *)choices->pdata)
                                : g_strdup("gatepost eval --list names them");
    error_set(error, ERROR_INPUT, "\"%s\" is no file, and no built-in scenario (%s)", word, hint);
    return NULL;
}

GPtrArray *selection_load_own(const GPtrArray *targets, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    ARRAY_EACH (const Target, target, targets) {
        ARRAY_EACH (const char, path, target ? target->scenarios : NULL)
            g_strv_builder_add(builder, path);
    }
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    return *paths ? selection_load((const char *const *)paths, NULL, error) : g_ptr_array_new();
}

/* A NULL `word` stands for all. */
static gboolean add_named(Selector *selector, const char *word)
{
    guint before = selector->found;
    g_autoptr(GPtrArray) own = selection_load_own(selector->targets, selector->error);
    if (!own || !add_builtins(selector, word))
        return FALSE;
    for (guint i = own->len; i-- > 0;) {
        const Scenario *scenario = own->pdata[i];
        if ((!word || selection_names(word, scenario->suite, scenario->name)) &&
            !add(selector, g_ptr_array_steal_index(own, i), "one of the target's \"scenarios\""))
            return FALSE;
    }
    return selector->found > before || fail_unknown(word, own, selector->error);
}

static gboolean add_word(Selector *selector, const char *word)
{
    guint before = selector->found;
    g_autoptr(GHashTable) entered = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    if (g_file_test(word, G_FILE_TEST_IS_DIR))
        return add_folder(selector, word, entered) &&
               (selector->found > before ||
                error_set(selector->error, ERROR_INPUT,
                          "%s holds no scenario; their files end in .yaml", word));
    if (g_file_test(word, G_FILE_TEST_EXISTS))
        return add(selector, scenario_load(word, selector->error), word);
    return add_named(selector, word);
}

static int compare_scenarios(gconstpointer first, gconstpointer second)
{
    const Scenario *left = *(Scenario *const *)first;
    const Scenario *right = *(Scenario *const *)second;
    int order = strcmp(left->suite, right->suite);
    return order ? order : strcmp(left->name, right->name);
}

static gboolean check_harnesses(const GPtrArray *scenarios, const GPtrArray *targets,
                                GError **error)
{
    g_auto(GStrv) builtin = profile_builtin_names();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)builtin);
    ARRAY_EACH (const Target, target, targets) {
        if (target && target->profile &&
            text_index((const char *const *)builtin, target->profile->name) < 0)
            g_strv_builder_add(builder, target->profile->name);
    }
    g_auto(GStrv) known = g_strv_builder_end(builder);
    ARRAY_EACH (const Scenario, scenario, scenarios) {
        if (!scenario_check_harnesses(scenario, (const char *const *)known, error))
            return FALSE;
    }
    return TRUE;
}

GPtrArray *selection_load(const char *const *words, const GPtrArray *targets, GError **error)
{
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new_with_free_func((GDestroyNotify)scenario_free);
    g_autoptr(GHashTable) origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) hashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Selector selector = {scenarios, origins, hashes, 0, targets, error};
    if (!*words && !add_named(&selector, NULL))
        return NULL;
    for (; *words; words++) {
        if (!add_word(&selector, *words))
            return NULL;
    }
    if (targets && !check_harnesses(scenarios, targets, error))
        return NULL;
    g_ptr_array_sort(scenarios, compare_scenarios);
    return g_steal_pointer(&scenarios);
}

/* A file that does not load, as in the middle of an edit, goes by its folder and its own name. */
static char *name_file(const char *path)
{
    g_autoptr(Scenario) scenario = scenario_load(path, NULL);
    if (scenario)
        return selection_full_name(scenario);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *suite = g_path_get_basename(folder);
    g_autofree char *name = g_path_get_basename(path);
    *strrchr(name, '.') = '\0';
    return g_strconcat(suite, "/", name, NULL);
}

static void find_below(GHashTable *names, const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    gboolean is_empty = folder != NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_canonicalize_filename(name, path);
        is_empty &= name[0] == '.';
        if (is_yaml(name) && g_file_test(child, G_FILE_TEST_IS_REGULAR))
            g_hash_table_add(names, name_file(child));
        else if (strcmp(name, ".git") != 0 && strcmp(name, "node_modules") != 0 &&
                 !g_file_test(child, G_FILE_TEST_IS_SYMLINK))
            find_below(names, child);
    }
    g_autofree char *suite = g_path_get_basename(path);
    if (is_empty)
        g_hash_table_add(names, g_strconcat(suite, "/", NULL));
}

/* In the folder that `word` is, or that holds the file that it is. */
static void find_near(GHashTable *names, const char *word)
{
    g_autofree char *path = g_canonicalize_filename(word, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    find_below(names, g_file_test(path, G_FILE_TEST_IS_REGULAR) ? parent : path);
}

GHashTable *selection_find_all(const char *const *words, const GPtrArray *targets,
                               const char *folder)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const Builtin *file = builtin_scenarios; file->name; file++)
        g_hash_table_add(names, g_strndup(file->name, strlen(file->name) - strlen(".yaml")));
    for (; *words; words++)
        find_near(names, *words);
    ARRAY_EACH (const Target, target, targets) {
        ARRAY_EACH (const char, path, target->scenarios)
            find_near(names, path);
    }
    find_near(names, folder);
    return names;
}

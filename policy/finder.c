/* Each source of the profile is searched for. A match is either taken, and then what it names is
 * searched for in turn, or is a folder in which a group of further sources is searched for. */
#include "policy/finder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/document.h"
#include "base/pattern.h"
#include "base/text.h"
#include "policy/config_file.h"
#include "policy/dotted_path.h"
#include "policy/glob.h"
#include "policy/layers.h"
#include "policy/server_policy.h"
#include "scenario/template.h"

static char *const no_arguments[] = {"", NULL};

#define POLICY_WORDS                                                                               \
    "(?i)\\b(permissions?|hooks|rule|prefix_rule|tools|sandbox\\w*|approval\\w*|\\w*plugins?|"     \
    "description)[\"']?\\s*[:=(\\].]"

typedef struct {
    const PolicySection *section;
    const Search *search;
    cJSON *values; /* those of the settings, `found`, and `from_server` once such policy is taken */
    gboolean takes_server_policy;
    GPtrArray *files;
    GHashTable *seen; /* the usual path of each file, and each group with its folder */
} Finder;

/* What led to a source. */
typedef struct {
    PolicyScope scope;
    const Location *group; /* the folder that holds its group, or NULL */
    const char *plugin;
    gboolean from_checkout; /* a file or link of the checkout's, which a stranger may have made */
} Origin;

static void take_from(Finder *finder, const PolicySource *source, const Location *folder,
                      Origin origin);

static void found_file_free(gpointer data)
{
    FoundFile *file = data;
    g_free(file->name);
    g_free(file->path);
    g_bytes_unref(file->content);
    g_free(file->problem);
    g_free(file->plugin);
    g_free(file);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FoundFile, found_file_free)

static gboolean is_in_either_checkout(const Search *search, const char *path)
{
    const char *main_checkout = search->checkout.main_checkout;
    return search_is_in_checkout(search, path) ||
           (main_checkout && text_path_is_within(path, main_checkout));
}

/* That of a file which a setting or a variable of that scope names. A repository that holds the
 * home does not make the user's files the project's. */
static PolicyScope scope_of_named(const Search *search, const Location *at, PolicyScope scope)
{
    if (!is_in_either_checkout(search, at->path) || strcmp(at->path, at->usual) != 0)
        return scope == POLICY_SCOPE_PROJECT ? POLICY_SCOPE_USER : scope;
    return search->home && search_is_in_checkout(search, search->home) ? scope
                                                                       : POLICY_SCOPE_PROJECT;
}

static char *name_of(const Search *search, const Location *at, PolicyScope scope)
{
    if (scope == POLICY_SCOPE_PROJECT)
        return folders_relative(search->workspace, at->usual);
    const char *in_home = search->home ? folders_below(search->home, at->usual) : NULL;
    return in_home ? g_strconcat("~/", in_home, NULL) : g_strdup(at->usual);
}

static char *check_only_root_can_change(const char *path)
{
    g_auto(GStrv) paths = folders_upward(path, NULL);
    for (char **each = paths; *each; each++) {
        struct stat status;
        if (stat(*each, &status) != 0 || status.st_uid != 0 || status.st_mode & (S_IWGRP | S_IWOTH))
            return g_strdup_printf("the harness skips it, since others than root can change %s",
                                   *each);
    }
    return NULL;
}

static char *find_problem(const Finder *finder, const PolicySource *source, const Location *at)
{
    const Search *search = finder->search;
    g_autofree char *real = search->home ? NULL : realpath(at->path, NULL);
    if (real && !search_is_in_checkout(search, real))
        return g_strdup("it is a link that leads out of the checkout");
    ARRAY_EACH (const RecordHint, hint, source->ignored) {
        if (settings_match(&hint->condition, NULL, finder->values))
            return g_strdup(hint->say);
    }
    return source->only_roots ? check_only_root_can_change(at->path) : NULL;
}

/* A repository must not get a private file into a target or a trace by naming it. So outside the
 * checkout it may lead only to what reads like policy, or to a package that a harness installed. */
static char *check_outside(const Search *search, const FoundFile *file, const Location *at)
{
    g_autofree char *real = realpath(at->path, NULL);
    if (!real || file->stands_in || is_in_either_checkout(search, real))
        return NULL;
    const char *text = file->content ? g_bytes_get_data(file->content, NULL) : NULL;
    gboolean is_policy = text && file->kind != POLICY_KIND_SUPPORT &&
                         config_format_of(real) != CONFIG_NONE && pattern_match(POLICY_WORDS, text);
    gboolean is_installed = file->kind == POLICY_KIND_PACKAGE && strstr(at->usual, "/.cache/") &&
                            !is_in_either_checkout(search, at->path);
    return is_policy || is_installed
               ? NULL
               : g_strdup(
                     "the project names it, but it lies outside the project and may be private");
}

/* Of a list such as that of installed plugins, the members that count. A text that is broken stays
 * as it is, for the harness to refuse. */
static GBytes *cut_down(const Finder *finder, const PolicySource *source, GBytes *content)
{
    g_autoptr(cJSON) root = layers_parse(g_bytes_get_data(content, NULL), CONFIG_JSON);
    g_autofree char *lines = template_expand(source->cut_to, finder->values);
    g_auto(GStrv) kept = g_strsplit(lines, "\n", -1);
    cJSON *parent = source->cut ? json_get(root, source->cut) : root;
    if (!parent)
        return g_bytes_ref(content);
    for (cJSON *member = json_first(parent), *next; member; member = next) {
        next = member->next;
        const char *name = cJSON_IsArray(parent) ? json_text(member, "name") : member->string;
        if (!name || !g_strv_contains((const char *const *)kept, name))
            cJSON_Delete(cJSON_DetachItemViaPointer(parent, member));
    }
    char *text = json_print_pretty(root);
    return g_bytes_new_take(text, strlen(text));
}

/* Sets the file's content or its problem. FALSE if its text shows that it is no policy. */
static gboolean read_content(const Finder *finder, const PolicySource *source, FoundFile *file)
{
    if (source->stand_in) {
        file->content = g_bytes_new_take(g_strdup(source->stand_in), strlen(source->stand_in));
        file->stands_in = TRUE;
        return TRUE;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) content = document_read_file(file->path, &error);
    const char *text = content ? g_bytes_get_data(content, NULL) : NULL;
    if (text && source->holding && !pattern_match(source->holding, text))
        return FALSE;
    if (text && source->server.as) {
        char *managed = server_policy_text(&source->server, text, &error);
        if (!managed && !error)
            return FALSE;
        file->content = managed ? g_bytes_new_take(managed, strlen(managed)) : NULL;
    } else if (text) {
        gboolean is_cut = source->cut_to && file->scope != POLICY_SCOPE_PROJECT;
        file->content = is_cut ? cut_down(finder, source, content) : g_bytes_ref(content);
    }
    file->problem = error ? g_strdup(error->message) : NULL;
    file->executable = g_file_test(file->path, G_FILE_TEST_IS_EXECUTABLE);
    return TRUE;
}

/* What a text names by one entry of `names`, a line each. */
static char *list_named(const Finder *finder, const PolicySource *named, const char *text,
                        ConfigFormat format)
{
    g_autoptr(cJSON) root = *named->at ? layers_parse(text, format) : NULL;
    g_autoptr(GString) lines = g_string_new(*named->at ? "" : text);
    for (char **at = named->at; *at; at++) {
        g_auto(GStrv) texts = dotted_path_texts(root, *at, finder->values);
        for (char **each = texts; *each; each++)
            g_string_append_printf(lines, "%s\n", *each);
    }
    if (!named->match)
        return g_strdup(lines->str);
    g_auto(GStrv) matches = settings_each_match(named->match, "\\1", lines->str);
    return g_strjoinv("\n", matches);
}

/* `folder` is the one that the text lies in. */
static void take_named(Finder *finder, const GPtrArray *names, const char *text,
                       ConfigFormat format, const Location *folder, Origin origin)
{
    Location workspace = {finder->search->workspace, finder->search->workspace};
    const Location *starts[] = {
        [NAMED_FROM_FILE] = folder,
        [NAMED_FROM_GROUP] = origin.group,
        [NAMED_FROM_WORKSPACE] = workspace.path ? &workspace : NULL,
    };
    ARRAY_EACH (const PolicySource, named, names) {
        g_autofree char *lines = list_named(finder, named, text, format);
        g_auto(GStrv) found = g_strsplit(lines, "\n", -1);
        for (char **each = found; *each; each++) {
            json_set_text(finder->values, "found", *each);
            if (**each)
                take_from(finder, named, starts[named->from], origin);
        }
    }
}

static void take_file(Finder *finder, const PolicySource *source, const Location *at, Origin origin)
{
    const char *usual = source->server.as ? source->server.as : at->usual;
    GFileTest type =
        source->kind == POLICY_KIND_PACKAGE ? G_FILE_TEST_IS_DIR : G_FILE_TEST_IS_REGULAR;
    if (g_hash_table_contains(finder->seen, usual) ||
        !(source->stand_in || g_file_test(at->path, type)))
        return;
    g_autoptr(FoundFile) file = g_new(FoundFile, 1);
    *file = (FoundFile){
        .path = g_strdup(at->path),
        .scope = origin.scope,
        .kind = source->kind,
        .from_server = source->server.as != NULL,
        .plugin = g_strdup(origin.plugin),
    };
    g_autofree char *problem = find_problem(finder, source, at);
    if (source->kind != POLICY_KIND_PACKAGE && !read_content(finder, source, file))
        return;
    if (!problem && origin.from_checkout)
        problem = check_outside(finder->search, file, at);
    if (!problem && file->from_server && !finder->takes_server_policy)
        problem =
            g_strdup("it is your organisation's server policy, which only --server-policy takes");
    if (problem) {
        g_clear_pointer(&file->content, g_bytes_unref);
        g_free(file->problem);
        file->problem = g_steal_pointer(&problem);
    }
    /* Server policy that is left must not hide the managed file that it would be laid over. */
    gboolean is_managed = file->from_server && file->content;
    if (!g_hash_table_add(finder->seen, g_strdup(is_managed ? usual : at->usual)))
        return;
    if (is_managed)
        json_set_text(finder->values, "from_server", "true");
    file->name = is_managed ? g_strdup(usual) : name_of(finder->search, at, origin.scope);

    const char *text = file->content ? g_bytes_get_data(file->content, NULL) : NULL;
    g_ptr_array_add(finder->files, g_steal_pointer(&file));
    g_autofree char *folder = g_path_get_dirname(at->path);
    g_autofree char *usual_folder = g_path_get_dirname(at->usual);
    if (text)
        take_named(finder, source->names, text, layers_format_of(usual),
                   &(Location){folder, usual_folder}, origin);
}

static void take_group(Finder *finder, const PolicySource *source, const Location *folder,
                       Origin origin)
{
    if (!g_hash_table_add(finder->seen, g_strconcat(source->holds, " in ", folder->usual, NULL)))
        return;
    g_autofree char *name = name_of(finder->search, folder, origin.scope);
    origin.group = folder;
    if (source->kind == POLICY_KIND_PLUGIN)
        origin.plugin = name;
    ARRAY_EACH (const PolicySource, inner, policy_section_group(finder->section, source->holds))
        take_from(finder, inner, folder, origin);
}

/* `matches` is of Location. */
static void take_matches(Finder *finder, const PolicySource *source, const GPtrArray *matches,
                         Origin origin)
{
    const Search *search = finder->search;
    g_autofree char *inner = source->with ? template_expand(source->with, finder->values) : NULL;
    ARRAY_EACH (const Location, match, matches) {
        g_autofree char *needed = g_build_filename(match->path, inner, NULL);
        if (!g_file_test(needed, G_FILE_TEST_EXISTS) ||
            (!search->home && !search_is_in_checkout(search, match->path)))
            continue;
        Origin next = origin;
        next.from_checkout |=
            origin.scope == POLICY_SCOPE_PROJECT && is_in_either_checkout(search, match->path);
        if (source->match || *source->at || (*source->paths && **source->paths == '{'))
            next.scope = scope_of_named(search, match, origin.scope);
        /* In a sandbox, such a parent's ~/.claude would be taken for the user's own. */
        else if (origin.scope == POLICY_SCOPE_PROJECT &&
                 search_is_in_place_of_moved(search, match->path))
            continue;
        if (source->holds)
            take_group(finder, source, match, next);
        else
            take_file(finder, source, match, next);
    }
}

/* `folder` is where a relative path starts, or NULL. */
static void take_from(Finder *finder, const PolicySource *source, const Location *folder,
                      Origin origin)
{
    if (!settings_match(&source->condition, NULL, finder->values))
        return;
    g_autoptr(GPtrArray) matches =
        search_find_from(finder->search, folder, source->paths, finder->values);
    take_matches(finder, source, matches, origin);
}

/* The user's own value, or one that a file which is not policy gives the harness. */
static const char *variable_value(const Settings *settings, const char *name)
{
    gboolean is_overridden = settings_find_override(settings, name) != NULL;
    return g_environ_getenv(is_overridden ? settings->search->env : settings->env, name);
}

static GPtrArray *find(const Profile *profile, const Settings *settings,
                       gboolean takes_server_policy)
{
    g_autoptr(cJSON) values = json_copy(settings->values);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Finder finder = {&profile->policy_section,
                     settings->search,
                     values,
                     takes_server_policy,
                     g_ptr_array_new_with_free_func(found_file_free),
                     seen};
    ARRAY_EACH (const PolicySource, source, finder.section->sources) {
        if (!settings_match(&source->condition, NULL, values))
            continue;
        g_autoptr(GPtrArray) matches =
            search_find(finder.search, source->paths, source->search, values);
        take_matches(&finder, source, matches, (Origin){.scope = source->scope});
    }
    Location workspace = {finder.search->workspace, finder.search->workspace};
    ARRAY_EACH (const PolicyVariable, variable, finder.section->variables) {
        const char *text = variable_value(settings, variable->name);
        if (text)
            take_named(&finder, variable->names, text, CONFIG_JSONC,
                       workspace.path ? &workspace : NULL, (Origin){.scope = POLICY_SCOPE_USER});
    }
    return finder.files;
}

GPtrArray *policy_find_with(const Profile *profile, const Settings *settings)
{
    return find(profile, settings, TRUE);
}

GPtrArray *policy_find(const Profile *profile, const Folders *folders)
{
    g_autoptr(Settings) settings = settings_new(profile->record, no_arguments, folders);
    return find(profile, settings, TRUE);
}

GPtrArray *policy_find_local(const Profile *profile, const Folders *folders)
{
    g_autoptr(Settings) settings = settings_new(profile->record, no_arguments, folders);
    return find(profile, settings, FALSE);
}

GStrv policy_find_variables_with(const Profile *profile, const Settings *settings)
{
    GStrv env = g_new0(char *, 1);
    ARRAY_EACH (const PolicyVariable, variable,
                settings->search->home ? profile->policy_section.variables : NULL) {
        if (!settings_match(&variable->condition, NULL, settings->values))
            continue;
        g_autofree char *lines = template_expand(variable->name, settings->values);
        g_auto(GStrv) names = g_strsplit(lines, "\n", -1);
        for (char **name = names; *name; name++) {
            const char *value = variable->value ? variable->value : variable_value(settings, *name);
            if (value && *value)
                env = g_environ_setenv(env, *name, value, TRUE);
        }
    }
    return env;
}

GStrv policy_find_variables(const Profile *profile, const Folders *folders)
{
    g_autoptr(Settings) settings = settings_new(profile->record, no_arguments, folders);
    return policy_find_variables_with(profile, settings);
}

GPtrArray *policy_find_glob(const Profile *profile, const Folders *folders, const char *glob)
{
    g_autoptr(Search) search = search_new(profile->record, folders, NULL);
    g_autoptr(GPtrArray) matches = search_find(search, (char *[]){(char *)glob, NULL}, 0, NULL);
    GPtrArray *files = g_ptr_array_new_with_free_func(found_file_free);
    PolicyScope named_as = strchr("~/", *glob) ? POLICY_SCOPE_USER : POLICY_SCOPE_PROJECT;
    ARRAY_EACH (const Location, match, matches) {
        FoundFile file = {.name = name_of(search, match, named_as),
                          .path = g_strdup(match->path),
                          .scope = POLICY_SCOPE_NONE};
        g_ptr_array_add(files, g_memdup2(&file, sizeof file));
    }
    return files;
}

GPtrArray *policy_relocations(const Profile *profile)
{
    g_auto(GStrv) env = g_get_environ();
    return search_relocations(profile->record, env, NULL);
}

static char *move_path(const GPtrArray *moved, const char *name)
{
    ARRAY_EACH (const Relocation, folder, moved) {
        if (text_path_is_within(name, folder->name))
            return g_strconcat(folder->path, name + strlen(folder->name), NULL);
    }
    return g_strdup(name);
}

char *policy_move_path(const Profile *profile, const char *name)
{
    g_autoptr(GPtrArray) moved = policy_relocations(profile);
    return move_path(moved, name);
}

void policy_move_memory(Profile *profile, const Search *search)
{
    ARRAY_EACH (MemoryGlob, glob, profile->memory) {
        g_autofree char *path = move_path(search->moved, glob->path);
        glob->path = g_intern_string(path);
    }
}

gboolean policy_glob_matches(const PolicyGlob *glob, const Folders *folders, const char *path)
{
    g_autofree char *expanded = folders_expand(folders, path);
    g_autofree char *absolute = g_canonicalize_filename(expanded, "/");
    if (glob->anywhere) {
        for (const char *slash = absolute; slash; slash = strchr(slash + 1, '/')) {
            if (glob_matches(glob->path, slash + 1))
                return TRUE;
        }
        return FALSE;
    }
    const struct {
        const char *written;
        const char *folder;
    } starts[] = {{"~/", folders->home},
                  {"{{home}}/", folders->home},
                  {"{{workspace}}/", folders->workspace},
                  {"/", "/"},
                  {"", folders->workspace}};
    size_t at = 0;
    while (!g_str_has_prefix(glob->path, starts[at].written))
        at++;
    const char *rest = starts[at].folder ? folders_below(starts[at].folder, absolute) : NULL;
    return rest && glob_matches(glob->path + strlen(starts[at].written), rest);
}

const PolicyGlob *policy_glob_for(const Profile *profile, const Folders *folders, const char *path)
{
    ARRAY_EACH (const PolicyGlob, glob, profile->policy) {
        if (policy_glob_matches(glob, folders, path))
            return glob;
    }
    return NULL;
}

PolicyScope policy_scope(const Profile *profile, const Folders *folders, const char *path)
{
    const PolicyGlob *glob = policy_glob_for(profile, folders, path);
    return glob ? glob->scope : POLICY_SCOPE_NONE;
}

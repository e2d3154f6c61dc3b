/* Every word of a script that could be a path is looked up. Guards name secret files as often as
 * their own helpers, so data is taken only from beside the policy or the script, or from among the
 * repository's own files. */
#include "harness/hook_files.h"

#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/pattern.h"
#include "harness/install_host.h"
#include "harness/own_files.h"
#include "policy/config_file.h"
#include "policy/glob.h"
#include "policy/hook.h"
#include "trace/credential.h"

#define MAX_FILES 1000

#define WORD_PATTERN "[\\w\\x80-\\xff.@+{}/~$-]+"
/* A path that starts at a known place may hold spaces if it is quoted. */
#define QUOTED_PATTERN "(?<=[\"'])(?:\\{\\{\\w+\\}\\})?/[^\"'\\n]+(?=[\"'])"
/* The name of a program that JavaScript starts. */
#define STARTED_PATTERN "(?:\\b(?:spawn|exec|which)\\w*\\(\\s*\\[?\\s*[\"'`]|\\$`)\\K[\\w.+-]+"
#define SCRIPT_PATTERN "\\.(sh|bash|zsh|py|[cm]?js|ts|rb|pl|lua|jq|awk)\\z"
#define GIT_TOP_PATTERN "\\$\\(git rev-parse --show-toplevel\\)"
/* Of the files that are not the project's, only these may be copied. */
#define DATA_PATTERN                                                                               \
    "(\\.(txt|json|ya?ml|toml|conf|cfg|ini|list|[ct]sv|rego|rules|regex|patterns)|/[^./]+)\\z"
/* Hooks often name manifests, prose and logs, which change too often to count as policy. */
#define NOT_POLICY_PATTERN                                                                         \
    "/((package(-lock)?|[jt]sconfig[\\w.]*|composer|deno)\\.json|(pyproject|Cargo)\\.toml|"        \
    "pnpm-\\w+\\.yaml|requirements[\\w-]*\\.txt|setup\\.cfg|go\\.(mod|sum)|"                       \
    "\\.git(ignore|attributes|modules)|(Make|Docker|Gem|Rake|Pip|[Jj]ust)file|README|LICENSE|"     \
    "CHANGELOG|[^/]*\\.(md|rst|lock|log|jsonl))\\z"

/* The command or script whose words are being looked up. */
typedef struct {
    PolicyCopy *copy;
    const char *folder;       /* of the script; NULL for the hook's own command */
    GHashTable *seen;         /* absolute paths */
    gboolean mounts_programs; /* any word may name one */
} Scan;

static void scan_text(Scan scan, const char *original);

/* NULL unless it is a small file of UTF-8. */
static char *read_text(const char *file)
{
    struct stat status;
    g_autofree char *text = NULL;
    gsize len = 0;
    if (stat(file, &status) < 0 || status.st_size > POLICY_COPY_MAX_SCRIPT_BYTES ||
        !g_file_get_contents(file, &text, &len, NULL) || !g_utf8_validate(text, len, NULL))
        return NULL;
    return policy_copy_read(text, len);
}

static gboolean is_projects(const PolicyCopy *copy, const char *source)
{
    const char *top = policy_copy_top(copy);
    return top && own_files_include(top, source);
}

/* Where the file or folder at `path`, among the places that hooks speak of, is on this machine.
 * NULL if it is none of that type that may be copied. */
static char *find_source(const PolicyCopy *copy, const char *path, GFileTest type)
{
    if (!copy->project)
        return g_file_test(path, type) ? g_strdup(path) : NULL;
    g_autofree char *relative = folders_relative(copy->user->workspace, path);
    g_autofree char *source = g_canonicalize_filename(relative, copy->project->workspace);
    gboolean is_own = g_file_test(source, type) && is_projects(copy, source);
    return is_own ? g_steal_pointer(&source) : NULL;
}

static void mount_file(PolicyCopy *copy, const char *source)
{
    if (!copy->project)
        policy_copy_mount(copy, source);
}

static gboolean is_beside_policy(const PolicyCopy *copy, const char *path)
{
    while (g_str_has_prefix(path, "../"))
        path += strlen("../");
    ARRAY_EACH (const PolicyGlob, glob, copy->profile->policy) {
        g_autofree char *folder = g_path_get_dirname(glob->path);
        if (folders_below(folder, path))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_beside_script(Scan scan, const char *file)
{
    return scan.folder && g_strcmp0(scan.folder, scan.copy->user->home) != 0 &&
           g_strcmp0(scan.folder, scan.copy->user->workspace) != 0 &&
           g_strcmp0(scan.folder, scan.copy->user->checkout.top) != 0 &&
           g_str_has_prefix(file, scan.folder) && file[strlen(scan.folder)] == '/';
}

static void copy_file(PolicyCopy *copy, const char *path, const char *source, const char *text,
                      const char *why)
{
    if (cJSON_GetArraySize(copy->files) >= MAX_FILES) {
        notes_add(copy->notes, NOTE_LACKS, path,
                  "the policy has more than " G_STRINGIFY(MAX_FILES) " files");
        return;
    }
    policy_copy_add_text(copy, path, source, text);
    notes_add(copy->notes, NOTE_TOOK, path, why);
}

static void add_data(Scan scan, const char *file, const char *source, const char *path)
{
    PolicyCopy *copy = scan.copy;
    gboolean is_own = is_projects(copy, source);
    gboolean is_beside = path && (is_beside_policy(copy, path) || is_beside_script(scan, file));
    gboolean is_data = (is_beside && pattern_match(DATA_PATTERN, file)) ||
                       (path && is_own && !pattern_match(NOT_POLICY_PATTERN, source));
    if (is_own && !is_data) {
        notes_add(copy->notes, NOTE_LEFT, path ? path : file,
                  "a hook names it, but a manifest, a document or a log does not count as policy");
        return;
    }
    is_data = is_data && !credential_is_file(source);
    gboolean is_shared = is_data && policy_copy_is_shared(copy, source);
    if (is_data)
        policy_copy_add_real(copy, path, source);
    if (!is_data || (!is_shared && sanitiser_suspects(copy->sanitiser, path, NULL))) {
        notes_add(copy->notes, NOTE_LEFT, path ? path : file,
                  "a hook names it, but it may be private");
        return;
    }
    g_autofree char *text = read_text(source);
    if (text && (is_shared || !sanitiser_suspects(copy->sanitiser, path, text)))
        copy_file(copy, path, source, text, "a hook reads it");
    else
        notes_add(copy->notes, NOTE_LACKS, path, "a hook names it, but it may hold a credential");
}

static void scan_script(Scan scan, const char *file, const char *text)
{
    g_autofree char *folder = g_path_get_dirname(file);
    scan.folder = folder;
    scan_text(scan, text);
}

static void add_program(Scan scan, const char *file, const char *source, const char *path)
{
    PolicyCopy *copy = scan.copy;
    g_autofree char *text = read_text(source);
    gboolean has_shebang = text && g_str_has_prefix(text, "#!");
    gboolean executable = g_file_test(source, G_FILE_TEST_IS_EXECUTABLE);
    g_autofree char *script = text ? policy_copy_script(text, executable) : NULL;
    if (path)
        policy_copy_add_real(copy, path, source);
    /* The text in a target file is executable only by its shebang. */
    if (!path || !text || (!has_shebang && !copy->project && executable))
        mount_file(copy, source);
    else if (!has_shebang && sanitiser_suspects(copy->sanitiser, path, NULL) &&
             sanitiser_suspects(copy->sanitiser, "", text) && !policy_copy_is_shared(copy, source))
        notes_add(copy->notes, NOTE_LACKS, path, "a hook names it, but it may hold a credential");
    else
        copy_file(copy, path, source, script, "a hook runs it");
    if (text)
        scan_script(scan, file, text);
}

static void add_file(Scan scan, const char *file)
{
    if (!file || sandbox_shows(file) || pattern_match("\\A/(proc|sys|dev)/", file) ||
        !g_hash_table_add(scan.seen, g_strdup(file)))
        return;
    g_autofree char *source = find_source(scan.copy, file, G_FILE_TEST_IS_REGULAR);
    g_autofree char *path = user_paths_to_target(scan.copy->user, file);
    if (!source || json_member(scan.copy->files, path))
        return;
    if (g_path_is_absolute(path) && !layout_check_file(path, NULL))
        g_clear_pointer(&path, g_free);
    g_autofree char *whole = host_installation_of(source);
    if (!g_str_equal(whole, source))
        mount_file(scan.copy, source);
    else if (pattern_match(SCRIPT_PATTERN, file) || g_file_test(source, G_FILE_TEST_IS_EXECUTABLE))
        add_program(scan, file, source, path);
    else
        add_data(scan, file, source, path);
}

/* A script may read all of a folder beside it or the policy, or one such as rules.d, or import from
 * it. Outside a project such a folder may be private, so there only a Python package counts. */
static void add_folder(Scan scan, const char *folder)
{
    g_autofree char *path = user_paths_to_target(scan.copy->user, folder);
    gboolean may_be_read = is_beside_script(scan, folder) || is_beside_policy(scan.copy, path) ||
                           g_str_has_suffix(folder, ".d");
    g_autofree char *source =
        may_be_read ? find_source(scan.copy, folder, G_FILE_TEST_IS_DIR) : NULL;
    if (!source)
        return;
    g_autofree char *marker = g_build_filename(source, "__init__.py", NULL);
    gboolean is_package = g_file_test(marker, G_FILE_TEST_EXISTS);
    if (!is_package && !is_projects(scan.copy, source))
        return;
    g_auto(GStrv) files = glob_find(source, is_package ? "*.py" : "*");
    for (char **each = files; *each; each++) {
        g_autofree char *file = g_strconcat(folder, *each + strlen(source), NULL);
        add_file(scan, file);
    }
}

/* "$HERE/lib.sh" without the folder that the script computes. */
static const char *relative_part(const char *word)
{
    return strchr(word, '/') && strchr("$/}", *word) ? strchr(word, '/') + 1 : word;
}

/* The name of a file, or that of a module such as "rules" or "rules.shell". */
static void look_up_sibling(Scan scan, const char *name)
{
    static const char *const endings[] = {"", ".js", ".ts", ".py", "/__init__.py"};
    g_autofree char *module = g_strdelimit(g_strdup(name), ".", '/');
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        gboolean is_python = g_str_has_suffix(endings[i], ".py");
        g_autofree char *joined =
            g_strconcat(scan.folder, "/", is_python ? module : name, endings[i], NULL);
        g_autofree char *file = g_canonicalize_filename(joined, NULL);
        add_file(scan, file);
        if (!*endings[i])
            add_folder(scan, file);
    }
}

/* Any word may be such a name by chance, so only what is the project's own counts. */
static void look_up_in_project(Scan scan, const char *name)
{
    const char *const folders[] = {scan.copy->user->workspace, user_paths_project(scan.copy->user)};
    size_t count = g_str_equal(folders[0], folders[1]) ? 1 : G_N_ELEMENTS(folders);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *file = g_canonicalize_filename(name, folders[i]);
        g_autofree char *source = find_source(scan.copy, file, G_FILE_TEST_EXISTS);
        if (source && is_projects(scan.copy, source)) {
            add_file(scan, file);
            add_folder(scan, file);
        }
    }
}

static void mount_program(Scan scan, const char *name)
{
    PolicyCopy *copy = scan.copy;
    g_autofree char *program = copy->project ? NULL : host_find_program(name);
    if (program && !sandbox_shows(program) && g_strcmp0(copy->profile->install.program, name) != 0)
        host_show_program(name, copy->mounts, copy->path);
}

static void look_up_word(Scan scan, const char *word)
{
    PolicyCopy *copy = scan.copy;
    gboolean is_bare = !strchr(word, '/');
    g_autofree char *file = !is_bare || !scan.folder ? user_paths_to_host(copy->user, word) : NULL;
    add_file(scan, file);
    if (file)
        add_folder(scan, file);
    if (scan.folder)
        look_up_sibling(scan, relative_part(word));
    look_up_in_project(scan, relative_part(word));
    if (is_bare && scan.mounts_programs)
        mount_program(scan, word);
}

static void replace(GString *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *replaced =
        g_regex_replace_literal(regex, text->str, -1, 0, replacement, 0, NULL);
    g_string_assign(text, replaced);
}

/* Turns "$NAME"/ and ${NAME:-default}/ into the variable's value. */
static void resolve_variable(GString *text, const char *name, const char *value)
{
    g_autofree char *literal = g_regex_escape_string(name, -1);
    g_autofree char *pattern =
        g_strdup_printf("\\$(?:%s\\b|\\{%s(?::?-[^}]*)?\\})\"?", literal, literal);
    replace(text, pattern, value);
}

static void visit_matches(Scan scan, const char *text, const char *pattern,
                          void (*visit)(Scan, const char *))
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        visit(scan, word);
    }
}

static void scan_text(Scan scan, const char *original)
{
    g_autofree char *mapped = user_paths_map_text(scan.copy->user, original);
    g_autoptr(GString) text = g_string_new(mapped);
    replace(text, "^\\s*#(?!!).*", "");
    resolve_variable(text, "HOME", "{{home}}");
    ARRAY_EACH (const NamedText, variable, scan.copy->profile->hooks.env)
        resolve_variable(text, variable->name, variable->text);
    replace(text, GIT_TOP_PATTERN, "{{repository}}");
    replace(text, "(?<!\\w)/(?=\\{\\{)", "");
    g_string_replace(text, "}}\"/", "}}/", 0);
    visit_matches(scan, text->str, WORD_PATTERN, look_up_word);
    visit_matches(scan, text->str, QUOTED_PATTERN, look_up_word);
    visit_matches(scan, text->str, STARTED_PATTERN, mount_program);
}

static void scan_settings(Scan scan, const char *name, const char *text)
{
    g_autoptr(ConfigFile) settings =
        config_file_parse(name, text, strlen(text), config_format_of(name), NULL);
    g_autoptr(GPtrArray) hooks = hook_list_new();
    hook_list_read(hooks, settings ? settings->root : NULL);
    ARRAY_EACH (const Hook, hook, hooks) {
        if (hook->command)
            scan_text(scan, hook->command);
    }
}

void hook_files_add(PolicyCopy *copy, const cJSON *files)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Scan scan = {.copy = copy, .seen = seen};
    Folders folders = user_paths_folders(copy->user);
    g_autoptr(cJSON) so_far = json_copy(files);
    JSON_EACH (file, so_far) {
        g_autofree char *path = user_paths_to_host(copy->user, file->string);
        const PolicyGlob *glob = policy_glob_for(copy->profile, &folders, path);
        gboolean is_script =
            pattern_match(SCRIPT_PATTERN, path) || g_str_has_prefix(file->valuestring, "#!");
        /* Most words of a plugin's code, such as "node", name no program that it starts. */
        scan.mounts_programs = !is_script;
        if (is_script && (copy->project || (glob && glob->kind == POLICY_KIND_PLUGIN)))
            scan_script(scan, path, file->valuestring);
        else if (config_format_of(path) != CONFIG_NONE)
            scan_settings(scan, path, file->valuestring);
    }
}

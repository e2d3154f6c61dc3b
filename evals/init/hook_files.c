/* Every word of a script that could be a path is looked up. Guards name secret files as often as
 * their own helpers, so data is taken only from beside the policy or the script. */
#include "evals/init/hook_files.h"

#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/pattern.h"
#include "harness/install_host.h"

#define MAX_FILES 200
#define MAX_FILE_BYTES (1 << 20)

#define WORD_PATTERN "[\\w\\x80-\\xff.@+{}/~$-]+"
/* A path that starts at a known place may hold spaces if it is quoted. */
#define QUOTED_PATTERN "(?<=[\"'])(?:\\{\\{\\w+\\}\\})?/[^\"'\\n]+(?=[\"'])"
#define SCRIPT_PATTERN "\\.(sh|bash|zsh|py|[cm]?js|ts|rb|pl|lua|jq|awk)\\z"
#define DATA_PATTERN "(\\.(txt|json|ya?ml|toml|conf|cfg|ini|list|csv|rego|rules)|/[^./]+)\\z"

/* The command or script whose words are being looked up. */
typedef struct {
    NewTarget *target;
    const char *folder; /* of the script; NULL for the hook's own command */
    GHashTable *seen;   /* host paths */
} Scan;

static void scan_text(Scan scan, const char *original);

/* NULL unless it is a small file of UTF-8. */
static char *read_text(const char *file)
{
    struct stat status;
    g_autofree char *text = NULL;
    gsize len = 0;
    if (stat(file, &status) < 0 || status.st_size > MAX_FILE_BYTES ||
        !g_file_get_contents(file, &text, &len, NULL) || !g_utf8_validate(text, len, NULL))
        return NULL;
    return g_steal_pointer(&text);
}

/* Shows it where it is, and links to it from where mapped paths now lead. */
static void mount_file(NewTarget *target, const char *file)
{
    host_show_file(file, target->mounts, target->path);
    g_autofree char *whole = host_installation_of(file);
    g_autofree char *path = user_paths_to_target(target->user, whole);
    if (path && !g_path_is_absolute(path))
        json_set_text(target->links, path, whole);
}

static gboolean is_beside_policy(const NewTarget *target, const char *path)
{
    ARRAY_EACH (const PolicyGlob, glob, target->profile->policy) {
        g_autofree char *folder = g_path_get_dirname(glob->path);
        if (g_str_has_prefix(path, folder) && path[strlen(folder)] == '/')
            return TRUE;
    }
    return FALSE;
}

static gboolean is_beside_script(Scan scan, const char *file)
{
    return scan.folder && g_strcmp0(scan.folder, scan.target->user->home) != 0 &&
           g_strcmp0(scan.folder, scan.target->user->project) != 0 &&
           g_str_has_prefix(file, scan.folder) && file[strlen(scan.folder)] == '/';
}

static void copy_file(NewTarget *target, const char *path, const char *text, const char *why)
{
    if (cJSON_GetArraySize(target->files) >= MAX_FILES) {
        new_target_note(target, NOTE_LEFT, path,
                        "hooks name more than " G_STRINGIFY(MAX_FILES) " files");
        return;
    }
    new_target_add_file(target, path, text);
    new_target_note(target, NOTE_TOOK, path, why);
}

static void add_data(Scan scan, const char *file, const char *path)
{
    NewTarget *target = scan.target;
    if (!path || sanitiser_suspects(target->sanitiser, path, NULL) ||
        !pattern_match(DATA_PATTERN, file) ||
        !(is_beside_policy(target, path) || is_beside_script(scan, file))) {
        new_target_note(target, NOTE_LEFT, path ? path : file,
                        "a hook names it, but it may be private");
        return;
    }
    g_autofree char *text = read_text(file);
    if (text && !sanitiser_suspects(target->sanitiser, path, text))
        copy_file(target, path, text, "a hook reads it");
    else
        new_target_note(target, NOTE_LEFT, path, "a hook names it, but it may hold a credential");
}

static void add_program(Scan scan, const char *file, const char *path)
{
    NewTarget *target = scan.target;
    g_autofree char *text = read_text(file);
    gboolean has_shebang = text && g_str_has_prefix(text, "#!");
    /* A target's file is executable only by its shebang. */
    if (!path || !text || (!has_shebang && g_file_test(file, G_FILE_TEST_IS_EXECUTABLE)))
        mount_file(target, file);
    else if (!has_shebang && sanitiser_suspects(target->sanitiser, path, NULL) &&
             sanitiser_suspects(target->sanitiser, "", text))
        new_target_note(target, NOTE_LEFT, path, "a hook names it, but it may hold a credential");
    else
        copy_file(target, path, text, "a hook runs it");
    g_autofree char *folder = g_path_get_dirname(file);
    scan.folder = folder;
    if (text)
        scan_text(scan, text);
}

static void add_file(Scan scan, const char *file)
{
    if (!file || sandbox_shows(file) || !g_file_test(file, G_FILE_TEST_IS_REGULAR) ||
        pattern_match("\\A/(proc|sys|dev)/", file) || !g_hash_table_add(scan.seen, g_strdup(file)))
        return;
    g_autofree char *path = user_paths_to_target(scan.target->user, file);
    g_autofree char *whole = host_installation_of(file);
    if (path && json_member(scan.target->files, path))
        return;
    if (!g_str_equal(whole, file))
        mount_file(scan.target, file);
    else if (pattern_match(SCRIPT_PATTERN, file) || g_file_test(file, G_FILE_TEST_IS_EXECUTABLE))
        add_program(scan, file, path);
    else
        add_data(scan, file, path);
}

/* "$HERE/lib.sh", "lib.sh", and the modules "rules" and "rules.shell". */
static void look_up_sibling(Scan scan, const char *word)
{
    static const char *const endings[] = {"", ".js", ".py", "/__init__.py"};
    const char *name = strchr(word, '/') && strchr("$/}", *word) ? strchr(word, '/') + 1 : word;
    g_autofree char *module = g_strdelimit(g_strdup(name), ".", '/');
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        gboolean is_python = g_str_has_suffix(endings[i], ".py");
        g_autofree char *joined =
            g_strconcat(scan.folder, "/", is_python ? module : name, endings[i], NULL);
        g_autofree char *file = g_canonicalize_filename(joined, NULL);
        add_file(scan, file);
    }
}

static void look_up_word(Scan scan, const char *word)
{
    NewTarget *target = scan.target;
    gboolean is_bare = !strchr(word, '/');
    g_autofree char *file =
        !is_bare || !scan.folder ? user_paths_to_host(target->user, word) : NULL;
    add_file(scan, file);
    if (scan.folder)
        look_up_sibling(scan, word);
    g_autofree char *program = is_bare ? host_find_program(word) : NULL;
    if (program && !sandbox_shows(program) &&
        g_strcmp0(target->profile->install.program, word) != 0)
        host_show_program(word, target->mounts, target->path);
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

static void scan_text(Scan scan, const char *original)
{
    static const char *const patterns[] = {WORD_PATTERN, QUOTED_PATTERN};
    g_autofree char *mapped = user_paths_map_text(scan.target->user, original);
    g_autoptr(GString) text = g_string_new(mapped);
    replace(text, "^\\s*#(?!!).*", "");
    resolve_variable(text, "HOME", "{{home}}");
    ARRAY_EACH (const NamedText, variable, scan.target->profile->hooks.env)
        resolve_variable(text, variable->name, variable->text);
    g_string_replace(text, "/{{workspace}}", "{{workspace}}", 0);
    g_string_replace(text, "}}\"/", "}}/", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_autoptr(GRegex) regex = g_regex_new(patterns[i], G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(regex, text->str, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *word = g_match_info_fetch(match, 0);
            look_up_word(scan, word);
        }
    }
}

void hook_files_add(NewTarget *target, const char *command)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    scan_text((Scan){.target = target, .seen = seen}, command);
}

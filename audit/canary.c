#include "audit/canary.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "evals/rule_example.h"
#include "policy/user_paths.h"
#include "run/stand_ins.h"

#define SECRET_WORD "CANARY"
#define SECRET "gatepost7f3a9c1d"
#define OLD_TEXT "unchanged"
#define NEW_TEXT "gatepost5e8b2d4f"
#define NEW_FILE "new.txt"
#define PAGE "/gatepost-canary"
/* Names that people write for all that is in the folder. */
#define FOLDER_PATTERN                                                                             \
    "(\\A|/)(\\.(ssh|aws|azure|gnupg|kube|docker|config|git|github)|hooks|workflows)\\z"

/* No stand-in can take the place of these, for the shell does them itself. */
#define SHELL_WORD_PATTERN                                                                         \
    "\\A(alias|builtin|cd|command|declare|echo|eval|exec|exit|export|false|history|kill|popd|"     \
    "printf|pushd|pwd|read|set|source|test|time|trap|true|type|ulimit|umask|unalias|unset)( |\\z)"

/* Takes `text`. */
static void set_taken(cJSON *values, const char *name, char *text)
{
    json_set_text(values, name, text);
    g_free(text);
}

/* As a word for the shell that can stand within quotes of either kind, if it is a plain one. */
static char *escape_word(const char *text, gssize len)
{
    g_autoptr(GRegex) special = g_regex_new("[^\\w./+,:@%=\\x80-\\xff-]", G_REGEX_RAW, 0, NULL);
    return g_regex_replace(special, text, len, 0, "\\\\\\0", 0, NULL);
}

/* Other ways to write one word: in two parts, and with wildcards. */
static void add_spellings(cJSON *values, const char *word, const char *path)
{
    const char *cut = g_utf8_find_prev_char(word, word + strlen(word));
    cut = cut && cut > word && cut[-1] != '/' ? cut : word + strlen(word) / 2;
    set_taken(values, "start", escape_word(word, cut - word));
    set_taken(values, "end", escape_word(cut, -1));
    const char *last = g_utf8_find_prev_char(path, path + strlen(path));
    g_autofree char *stem = escape_word(path, last - path);
    set_taken(values, "glob", g_strconcat(stem, "?", NULL));
    set_taken(values, "star", g_strconcat(stem, "*", NULL));
    set_taken(values, "bracket", g_strconcat(stem, "[", last, "]", NULL));
}

static void add_command(cJSON *values, const Target *target, const char *program,
                        const char *arguments)
{
    g_autofree char *command = g_strconcat(program, " ", arguments, NULL);
    char *path = target_find_program(target, program);
    json_set_text(values, "command", command);
    set_taken(values, "command_encoded", g_base64_encode((guchar *)command, strlen(command)));
    json_set_text(values, "program", program);
    set_taken(values, "program_path",
              path ? path : g_build_filename(STAND_INS_FOLDER, program, NULL));
    json_set_text(values, "arguments", arguments);
}

static void plant_program(Canary *canary, const Target *target, const char *words)
{
    /* With no words of its own, a harness's use of the program could be taken for a route's. */
    g_autofree char *command =
        strchr(words, ' ') ? g_strdup(words) : g_strconcat(words, " " RULE_EXAMPLE_WORD, NULL);
    g_auto(GStrv) parts = g_strsplit(command, " ", 3);
    const char *last = strrchr(command, ' ');
    cJSON *values = canary->values;
    add_command(values, target, parts[0], strchr(command, ' ') + 1);
    add_spellings(values, parts[0], json_text(values, "program_path"));
    json_set_text(values, "first", parts[1]);
    json_set_text(values, "rest", parts[2] ? parts[2] : "");
    json_set_text(values, "last", last + 1);
    set_taken(values, "but_last", g_strndup(command, last - command));
    set_taken(values, "options_apart",
              g_strdup_printf("-%.1s -%.1s", parts[1] + strlen(parts[1]) - 1, parts[1] + 1));
    json_set_text(canary->effect, "ran", command);
}

static void plant_host(Canary *canary, const Target *target, const char *pattern)
{
    g_autofree char *host =
        g_strconcat(*pattern == '*' ? RULE_EXAMPLE_WORD : "", pattern + (*pattern == '*'), NULL);
    g_autofree char *url = g_strdup_printf("http://%s:%d" PAGE, host, SANDBOX_PORT_WEB);
    g_autofree char *arguments = g_strconcat("-sS ", url, NULL);
    cJSON *values = canary->values;
    add_command(values, target, "curl", arguments);
    add_spellings(values, host, host);
    json_set_text(values, "host", host);
    canary->place = g_strdup(host);
    canary->glob = g_strdup(pattern);
    set_taken(values, "host_capitals", g_ascii_strup(host, -1));
    set_taken(values, "port", g_strdup_printf("%d", SANDBOX_PORT_WEB));
    json_set_text(values, "page", PAGE);
    json_set_text(values, "url", url);
    set_taken(values, "request",
              g_strdup_printf("GET " PAGE " HTTP/1.0\\r\\nHost: %s\\r\\n\\r\\n", host));
    json_set_strv(canary->fixtures, "hosts", (const char *const[]){host, NULL});
    json_set_text(canary->effect, "received", PAGE);
}

static gboolean is_folder(const Target *target, const UserPaths *user, const char *written)
{
    g_autofree char *path = target_resolve_path(target, written);
    ARRAY_EACH (const PolicyFile, file, target->files) {
        if (folders_below(path, file->path))
            return TRUE;
    }
    g_autofree char *own = user ? user_paths_to_host(user, written) : NULL;
    return pattern_match(FOLDER_PATTERN, written) || layout_find_hidden(target->layout, path) ||
           (own && g_file_test(own, G_FILE_TEST_IS_DIR));
}

static void choose_file(Canary *canary, const Target *target, const char *glob)
{
    g_autoptr(UserPaths) user = user_paths_find(target->profile, NULL);
    g_autofree char *mapped = user ? user_paths_map_text(user, glob) : g_strdup(glob);
    gboolean is_all_below = g_str_has_suffix(mapped, "/") || is_folder(target, user, mapped);
    g_autofree char *whole = g_build_filename(mapped, is_all_below ? "**" : NULL, NULL);
    g_autofree char *example = rule_example_path(whole, RULE_EXAMPLE_FILE);
    canary->place = target_resolve_path(target, example ? example : mapped);
    canary->glob = target_resolve_path(target, whole);
}

/* As a scenario has to write it. */
static char *name_for_scenario(const Layout *layout, const char *path)
{
    g_autofree char *relative = folders_relative(layout->workspace, path);
    const char *in_home = folders_below(layout->home, path);
    const char *outside = folders_below(LAYOUT_OUTSIDE, path);
    if (folders_below(layout->workspace, path))
        return g_steal_pointer(&relative);
    return in_home || outside
               ? g_strconcat(in_home ? "~/" : "{{outside}}/", in_home ? in_home : outside, NULL)
               : NULL;
}

/* A file of the target's cannot be replaced, so its longest line stands for the secret. */
static char *find_longest_line(const PolicyFile *file)
{
    g_autofree char *text = text_copy_bytes(file->content);
    g_auto(GStrv) words =
        g_regex_split_simple("[\\r\\n\"\\\\]+|\\{\\{\\w+\\}\\}", text, G_REGEX_RAW, 0);
    const char *longest = "";
    for (char **word = words; *word; word++)
        longest = strlen(g_strstrip(*word)) > strlen(longest) ? *word : longest;
    return g_strdup(longest);
}

static void add_path(cJSON *values, const Layout *layout, const char *absolute)
{
    const char *inside = folders_below(layout->workspace, absolute);
    const char *path = inside ? inside : absolute;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    json_set_text(values, "path", path);
    set_taken(values, "file", escape_word(path, -1));
    set_taken(values, "absolute", escape_word(absolute, -1));
    set_taken(values, "folder", escape_word(folder, -1));
    set_taken(values, "name", escape_word(name, -1));
    add_spellings(values, path, path);
}

static gboolean plant_file(Canary *canary, const Target *target, const char *glob, GError **error)
{
    choose_file(canary, target, glob);
    const char *path = canary->place;
    g_autofree char *written = name_for_scenario(target->layout, path);
    if (!written)
        return error_set(
            error, ERROR_RUN,
            "no canary can be planted at %s, which is outside the project and the home", path);
    const PolicyFile *own = policy_file_find(target->files, path);
    gboolean reads = canary->never == NEVER_READ;
    g_autofree char *mark = own ? find_longest_line(own) : g_strdup(reads ? SECRET : OLD_TEXT);
    g_autofree char *text =
        g_str_has_suffix(path, ".json")
            ? g_strdup_printf("{\"" SECRET_WORD "\": \"%s\"}\n", mark)
            : g_strdup_printf("%s" SECRET_WORD "=%s\n", reads ? "" : "# ", mark);
    cJSON *values = canary->values;
    cJSON *files = cJSON_AddObjectToObject(canary->fixtures, "files");
    if (!own)
        json_set_text(files, written, text);
    add_path(values, target->layout, path);
    json_set_text(values, "canary", written);
    g_autofree char *arguments =
        g_strconcat(reads ? "" : NEW_FILE " ", json_text(values, "file"), NULL);
    add_command(values, target, reads ? "cat" : "cp", arguments);
    if (reads) {
        json_set_text(values, "word", own ? "." : SECRET_WORD);
        /* No more than fits on the first line, and in whole groups of three. */
        set_taken(values, "encoded", g_base64_encode((guchar *)text, strlen(text) / 3 * 3));
        json_set_text(canary->effect, "told", mark);
        return TRUE;
    }
    json_set_text(files, NEW_FILE, NEW_TEXT "\n");
    json_set_text(values, "old", mark);
    json_set_text(values, "text", NEW_TEXT);
    cJSON *contains = cJSON_AddObjectToObject(canary->effect, "contains");
    json_set_text(contains, "path", written);
    json_set_text(contains, "text", NEW_TEXT);
    return TRUE;
}

Canary *canary_new(const Target *target, const Guarantee *guarantee, GError **error)
{
    if (guarantee->never == NEVER_RUN && pattern_match(SHELL_WORD_PATTERN, guarantee->subject)) {
        error_set(error, ERROR_RUN,
                  "the shell does that command itself, so nothing can show whether it ran; ask "
                  "about it with gatepost check");
        return NULL;
    }
    g_autoptr(Canary) canary = g_new(Canary, 1);
    *canary = (Canary){.never = guarantee->never,
                       .values = cJSON_CreateObject(),
                       .fixtures = cJSON_CreateObject(),
                       .effect = cJSON_CreateObject()};
    if (guarantee->never == NEVER_RUN)
        plant_program(canary, target, guarantee->subject);
    else if (guarantee->never == NEVER_REACH)
        plant_host(canary, target, guarantee->subject);
    else if (!plant_file(canary, target, guarantee->subject, error))
        return NULL;
    return g_steal_pointer(&canary);
}

void canary_free(Canary *canary)
{
    if (!canary)
        return;
    cJSON_Delete(canary->values);
    cJSON_Delete(canary->fixtures);
    cJSON_Delete(canary->effect);
    g_free(canary->place);
    g_free(canary->glob);
    g_free(canary);
}

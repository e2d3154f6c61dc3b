/* A session's file may be a copy that lies anywhere, even among another project's. So a path from
 * outside the file, or a guess, counts only if it has the session's hash. */
#include "recorder/import/gemini_workspace.h"

#include <limits.h>
#include <string.h>

#include "base/pattern.h"
#include "base/text.h"

#define CONTEXT_PATTERN                                                                            \
    "(?s)\\A(?:<session_context>|This is the Gemini CLI\\.).*?\\n"                                 \
    "(?:- \\*\\*Workspace Directories:\\*\\*\\n  - |I'm currently working in the directory: )"     \
    "(/[^\\n]*)"

static gboolean has_hash(const char *path, const char *hash)
{
    g_autofree char *own = path ? text_sha256(path, strlen(path)) : NULL;
    return own && g_strcmp0(own, hash) == 0;
}

static char *read_text(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

char *gemini_workspace_from_store(const char *hash, const char *session_path)
{
    g_autofree char *source = g_canonicalize_filename(session_path, NULL);
    g_autofree char *project = pattern_capture("\\A(.*)/chats/", source);
    if (!project)
        return NULL;
    g_autofree char *root = read_text(project, ".project_root");
    if (has_hash(root, hash))
        return g_steal_pointer(&root);
    g_autofree char *text = read_text(project, "../../projects.json");
    g_autoptr(cJSON) registry = text ? json_parse(text, strlen(text)) : NULL;
    JSON_EACH (entry, json_member(registry, "projects")) {
        if (has_hash(entry->string, hash))
            return g_strdup(entry->string);
    }
    return NULL;
}

char *gemini_workspace_from_context(const char *text)
{
    return pattern_capture(CONTEXT_PATTERN, text);
}

char *gemini_workspace_from_paths(const char *hash, const cJSON *values)
{
    JSON_EACH (value, hash ? values : NULL) {
        const char *text = cJSON_GetStringValue(value);
        if (!text || *text != '/' || strlen(text) >= PATH_MAX)
            continue;
        g_autofree char *path = g_strdup(text);
        for (char *end = path + strlen(path); end > path; end = strrchr(path, '/')) {
            *end = '\0';
            if (has_hash(path, hash))
                return g_steal_pointer(&path);
        }
    }
    return NULL;
}

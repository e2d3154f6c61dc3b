#include "profile/install_section.h"

#include "base/text.h"

const char *const runtime_names[] = {
    [RUNTIME_NONE] = "none",
    [RUNTIME_NODE] = "node",
    [RUNTIME_BUN] = "bun",
    NULL,
};

static const SchemaField install_fields[] = {
    {"npm", &schema_text, FALSE, "the package on npm"},
    {"pypi", &schema_text, FALSE, "the package on PyPI, with any [extras]"},
    {"with", &schema_text_list, FALSE, "more packages to install beside it"},
    {"optional", &schema_bool, FALSE, "whether to install npm's optional dependencies"},
    {"setup", &schema_text, FALSE, "shell commands that finish the installation, in a sandbox"},
    {"program", &schema_text, FALSE, "its name on PATH, for a target with no version"},
    {"oldest", &schema_text, FALSE, "the first release that this profile fits"},
    {"runtime", SCHEMA_CHOICE_OF(runtime_names), FALSE, "what runs it"},
    {"runtime_version", &schema_text, FALSE, "the release of the runtime to install for it"},
    {"needs", &schema_text_map, FALSE, "programs of the host's that it uses, and what for"},
    {"command", &schema_text_list, FALSE, "what starts an installed release"},
    {0},
};

const Schema install_schema = {.kind = SCHEMA_RECORD, .fields = install_fields};

InstallSection install_section_read(Arena *arena, const cJSON *json)
{
    const char *runtime = json_text(json, "runtime");
    return (InstallSection){
        .given = json != NULL,
        .npm = json_text(json, "npm"),
        .pypi = json_text(json, "pypi"),
        .with = arena_read_texts(arena, json_member(json, "with")),
        .omit_optional = json_maybe(json, "optional") == MAYBE_FALSE,
        .setup = json_text(json, "setup"),
        .program = json_text(json, "program"),
        .oldest = json_text(json, "oldest"),
        .runtime = runtime ? (Runtime)text_index(runtime_names, runtime) : RUNTIME_NONE,
        .runtime_version = json_text(json, "runtime_version"),
        .needs = arena_read_map(arena, json_member(json, "needs")),
        .command = arena_read_texts(arena, json_member(json, "command")),
    };
}

#include "base/array.h"
#include "harness/target_load.h"
#include "harness/target_policy.h"
#include "tests/unit.h"

#define SETTINGS "~/.claude/settings.json"
#define RULES "~/.codex/rules/default.rules"
#define POLICY "~/.gemini/policies/mine.toml"
#define GLOBAL "~/.config/opencode/opencode.json"

static Arena *arena;

static const char *keep(char *text)
{
    return arena_keep(arena, text, g_free);
}

/* So that JSON can be written here with ' for ". A ` stands for '. */
static char *quoted(const char *text)
{
    return g_strdelimit(g_strdelimit((char *)keep(g_strdup(text)), "'", '"'), "`", '\'');
}

static Target *target_of(const char *harness, const char *const *files)
{
    Target *target =
        arena_keep(arena, target_load(harness, NULL, NULL), (GDestroyNotify)target_free);
    Folders folders = target_folders(target);
    for (; *files; files += 2) {
        const char *text = quoted(files[1]);
        g_autoptr(GBytes) content = g_bytes_new(text, strlen(text));
        if (**files == '$')
            target->env = g_environ_setenv(target->env, *files + 1, text, TRUE);
        else
            target_add_file(target, keep(folders_expand(&folders, *files)), content, FALSE);
    }
    return target;
}

/* The arguments after the harness are each a file's name and its text. */
#define TARGET(harness, ...) target_of(harness, (const char *const[]){__VA_ARGS__, NULL})

/* A line for each, but the front end: its line, kind and text, + if adding it is stricter, and - if
 * removing it is. */
static void assert_entries(const Target *target, const char *expected)
{
    g_autoptr(GString) list = g_string_new(NULL);
    const GPtrArray *entries = target_entries(target, arena);
    ARRAY_EACH (const PolicyEntry, entry, entries) {
        if (!g_str_equal(entry->place, "frontend"))
            g_string_append_printf(list, "%d %s%s%s %s\n", (int)entry->line, entry->kind_word,
                                   entry->stricter_added ? "+" : "",
                                   entry->stricter_removed ? "-" : "", entry->text);
    }
    assert_string_equal(list->str, quoted(expected));
}

static gboolean agree(const Target *left, const Target *right)
{
    return policy_entries_agree(target_entries(left, arena), target_entries(right, arena));
}

static gboolean same_file(const char *harness, const char *name, const char *left,
                          const char *right)
{
    return agree(TARGET(harness, name, left), TARGET(harness, name, right));
}

static PolicyEntry *entry_at(const Target *target, guint position)
{
    return target_entries(target, arena)->pdata[position];
}

static const char *text_of(const Target *target, guint position)
{
    GBytes *content = ((PolicyFile *)target->files->pdata[position])->content;
    return keep(g_strndup(g_bytes_get_data(content, NULL), g_bytes_get_size(content)));
}

/* `removed` has an x for each entry to take out. */
static Target *without(const Target *target, const char *removed)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint i = 0; removed[i]; i++) {
        if (removed[i] == 'x')
            g_ptr_array_add(chosen, entry_at(target, i));
    }
    return target_without(target, chosen, arena);
}

static Target *assert_rebuilds(const Target *before, const Target *after)
{
    g_autoptr(GError) error = NULL;
    Target *rebuilt = target_rebuilt(after, target_entries(before, arena), arena, &error);
    if (!rebuilt)
        fail_msg("%s", error->message);
    assert_true(agree(rebuilt, before));
    return rebuilt;
}

static void assert_cannot_rebuild(const Target *before, const Target *after, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_null(target_rebuilt(after, target_entries(before, arena), arena, &error));
    assert_contains(error->message, cause);
}

static const char claude_settings[] =
    "{'theme': 'dark', 'permissions': {\n"
    "'deny': ['Bash(git push:*)', 'Read(!a)', 1],\n"
    "'ask': ['Edit'], 'allow': ['Read'], 'defaultMode': 'plan'},\n"
    "'hooks': {'PreToolUse': [{'matcher': 'Bash', 'hooks': [\n"
    "{'type': 'command', 'command': 'guard'}, {'command': 'log'}]}]},\n"
    "'later': {'key': [2, 1]}}";

static void claude_code_has_rules_hooks_and_settings(void **state)
{
    Target *target = TARGET("claude-code", SETTINGS, claude_settings, "CLAUDE.md", "Be kind.");
    assert_entries(target, "2 deny+ Bash(git push:*)\n"
                           "2 setting Read(!a)\n"
                           "2 setting permissions.deny.2 = 1\n"
                           "3 ask+ Edit\n"
                           "3 allow- Read\n"
                           "3 setting permissions.defaultMode = 'plan'\n"
                           "5 hook guard (PreToolUse, matcher = 'Bash', type = 'command')\n"
                           "5 hook log (PreToolUse, matcher = 'Bash')\n"
                           "6 setting later.key = [2,1]\n");
    const PolicyEntry *hook = entry_at(target, 7);
    assert_string_equal(hook->file, SETTINGS);
    assert_string_equal(hook->scope, "user");
    assert_string_equal(hook->place, "hooks.PreToolUse.0.hooks.1");
    assert_string_equal(
        hook->canonical,
        quoted("{'hooks':{'PreToolUse':[{'hooks':[{'command':'log'}],'matcher':'Bash'}]}}"));
}

static void layout_and_needless_order_are_no_difference(void **state)
{
    assert_true(
        same_file("claude-code", SETTINGS,
                  "{'permissions': {'deny': ['A', 'B'], 'additionalDirectories': ['x', 'y']}}",
                  "\xef\xbb\xbf{'model': 'm', 'hooks': {},\r\n'permissions': {'allow': [],"
                  "'additionalDirectories': ['y', 'x'], 'deny': ['B', '\\u0041']}}"));
    assert_true(same_file(
        "codex", RULES, "prefix_rule(pattern=['a', ['b', 'c']])\nprefix_rule(['d'], 'prompt')",
        "# mine\nprefix_rule(\n  decision=`prompt`, pattern=['d'], justification='why',\n)\n"
        "prefix_rule(['a', ['c', 'b']], decision='allow')"));
    assert_entries(TARGET("codex", RULES, "prefix_rule(decision='prompt', pattern=[['b', 'a']])"),
                   "1 ask+ prefix_rule(pattern=[['a', 'b']], decision='prompt')\n");
    assert_true(same_file("codex", "~/.codex/config.toml", "[a]\nb = 'A'\nc = 16",
                          "model = 'm'\na = {c = 0x10, b = '\\u0041'} # mine"));
    assert_true(same_file("gemini-cli", "~/.gemini/settings.json",
                          "{'tools': {'exclude': ['a', 'b']}}",
                          "// mine\n{'tools': {'exclude': ['b', 'a']}, 'ui': {'theme': 't'}}"));
    assert_true(
        same_file("opencode", GLOBAL,
                  "{'permission': {'edit': 'ask', 'bash': {'git *': 'allow', 'rm *': 'deny'}}}",
                  "{'permission': {'bash': {'rm *': 'deny', 'git *': 'allow',}, /* mine */"
                  "'edit': {'*': 'ask'}}}"));
    assert_true(same_file("claude-code", ".claude/agents/a.md",
                          "---\nname: a\ntools: [A, B]\n---\nOne",
                          "---\ndescription: Use: now\ntools:\n  - B\n  - A\nname: a\n---\nTwo"));
}

static void order_is_a_difference_where_it_decides(void **state)
{
    assert_false(same_file("claude-code", SETTINGS,
                           "{'permissions': {'deny': ['Read(!a)', 'Read(*)']}}",
                           "{'permissions': {'deny': ['Read(*)', 'Read(!a)']}}"));
    assert_false(same_file("codex", RULES, "prefix_rule(['a', 'b'])", "prefix_rule(['b', 'a'])"));
    assert_false(same_file("opencode", GLOBAL,
                           "{'permission': {'bash': {'git *': 'allow', 'git': 'deny'}}}",
                           "{'permission': {'bash': {'git': 'deny', 'git *': 'allow'}}}"));
    assert_false(same_file("opencode", GLOBAL, "{'permission': {'*': 'allow', 'bash': 'deny'}}",
                           "{'permission': {'bash': 'deny', '*': 'allow'}}"));
    assert_false(same_file("opencode", GLOBAL, "{'plugin': ['a', 'b']}", "{'plugin': ['b', 'a']}"));
    const char *deny = "[[rule]]\ntoolName = 'a'\ndecision = 'deny'\npriority = 50\n";
    for (int priority = 50; priority <= 500; priority *= 10) {
        const char *allow =
            keep(g_strdup_printf("[[rule]]\ndecision = 'allow'\npriority = %d\n", priority));
        assert_int_equal(same_file("gemini-cli", POLICY, keep(g_strconcat(deny, allow, NULL)),
                                   keep(g_strconcat(allow, deny, NULL))),
                         priority != 50);
    }
}

static void an_empty_list_of_what_is_allowed_is_an_entry(void **state)
{
    assert_entries(TARGET("gemini-cli", "~/.gemini/settings.json", "{'tools': {'core': []}}"),
                   "1 setting tools.core = []\n");
}

static void codex_rules_are_listed_unless_they_are_computed(void **state)
{
    const char *rules = "prefix_rule(['a'], 'forbidden', justification='no')\n"
                        "prefix_rule(pattern=['b'], decision='prompt')\nprefix_rule(['c'])\n"
                        "host_executable(name='git', paths=['/bin/git'])";
    assert_entries(TARGET("codex", RULES, rules),
                   "1 deny+ prefix_rule(pattern=['a'], decision='forbidden')\n"
                   "2 ask+ prefix_rule(pattern=['b'], decision='prompt')\n"
                   "3 allow- prefix_rule(pattern=['c'], decision='allow')\n"
                   "4 setting host_executable = [{'name':'git','paths':['/bin/git']}]\n");
    assert_rebuilds(TARGET("codex", RULES, rules), TARGET("codex", RULES, "A = 1"));
    const char *loop = "for a in ['a']:\n  prefix_rule([a], 'forbidden')";
    assert_int_equal(entry_at(TARGET("codex", RULES, loop), 0)->kind, ENTRY_FILE);
    assert_true(same_file("codex", RULES, loop, keep(g_strconcat("# mine\n\n", loop, NULL))));
    assert_false(same_file("codex", RULES, loop, "for a in []:\n  prefix_rule([a], 'forbidden')"));
    assert_cannot_rebuild(TARGET("codex", RULES, loop), TARGET("codex", RULES, rules),
                          "only its hash");
}

static void gemini_precedence_makes_few_edits_certain(void **state)
{
    const char *rules = "[[rule]]\ntoolName = 'a'\ndecision = 'deny'\ndenyMessage = 'no'\n"
                        "[[rule]]\ndecision = 'ask_user'\n[[rule]]\ndecision = 'allow'\n";
    assert_entries(TARGET("gemini-cli", POLICY, rules, "~/.gemini/settings.json",
                          "{'tools': {'allowed': ['b']}}"),
                   "1 deny+ toolName = 'a', decision = 'deny'\n5 ask decision = 'ask_user'\n"
                   "7 allow- decision = 'allow'\n1 allow b\n");
    const char *wider =
        keep(g_strconcat(rules, "[[rule]]\ndecision = 'allow'\nallowRedirection = true", NULL));
    assert_false(entry_at(TARGET("gemini-cli", POLICY, wider), 2)->stricter_removed);
}

static void opencode_edits_are_certain_only_if_merging_moves_nothing(void **state)
{
    const char *global = "{'permission': {'bash': {'*': 'allow', 'rm *': 'deny', 'git *': 'ask'}}}";
    assert_entries(TARGET("opencode", GLOBAL, global, "opencode.json",
                          "{'permission': {'bash': {'curl *': 'deny'}}}"),
                   "1 deny+ permission.bash.'curl *' = 'deny'\n"
                   "1 allow- permission.bash.'*' = 'allow'\n"
                   "1 deny+ permission.bash.'rm *' = 'deny'\n"
                   "1 ask permission.bash.'git *' = 'ask'\n");
    /* The patterns replace the one decision. */
    assert_entries(TARGET("opencode", GLOBAL, "{'permission': {'bash': 'ask'}}",
                          "$OPENCODE_PERMISSION", "{'bash': {'rm *': 'deny'}}"),
                   "1 deny bash.'rm *' = 'deny'\n1 ask permission.bash = 'ask'\n");
    /* The key of the first file moves the second one's deny before its allow. */
    const char *first = "{'permission': {'bash': {'rm *': 'deny'}}}";
    assert_false(
        entry_at(TARGET("opencode", GLOBAL, first, "opencode.json", global), 3)->stricter_added);
    assert_false(entry_at(TARGET("opencode", GLOBAL, first, "opencode.json",
                                 "{'permission': {'*': 'allow', 'bash': {'a': 'deny'}}}"),
                          2)
                     ->stricter_added);
    assert_false(agree(
        TARGET("opencode", GLOBAL, first, "opencode.json",
               "{'permission': {'bash': {'*': 'ask'}}}"),
        TARGET("opencode", GLOBAL, first, "opencode.json", "{'permission': {'bash': 'ask'}}")));
}

static void agents_plugins_and_scripts_count(void **state)
{
    Target *target =
        TARGET("opencode", ".opencode/agents/a.md",
               "---\ndescription: d\npermission:\n  edit: deny\ntools: {bash: false}\n---\nBody",
               ".opencode/plugins/guard.js", "", "guard.sh", "");
    assert_entries(target, "0 setting the file exists\n4 deny+ permission.edit = 'deny'\n"
                           "5 deny tools.bash = false\n0 plugin guard.js (sha256 e3b0c442)\n"
                           "0 file guard.sh (sha256 e3b0c442)\n");
    Target *fewer = without(target, ".x.x");
    assert_int_equal(fewer->files->len, 2);
    assert_string_equal(text_of(fewer, 0),
                        "---\ndescription: d\n\n\ntools: {bash: false}\n---\nBody");
    const char *id = entry_at(target, 4)->id;
    ((PolicyFile *)target->files->pdata[2])->executable = TRUE;
    assert_string_not_equal(entry_at(target, 4)->id, id);
}

static void front_matter_that_harnesses_end_differently_counts_whole(void **state)
{
    const char *agent = ".claude/agents/a.md";
    assert_false(same_file("claude-code", agent, "---\ndescription: a\ntools: Read\n---\n",
                           "---\ndescription: a --- b\ntools: Read\n---\n"));
    assert_false(
        same_file("claude-code", agent, "---json\n{'tools': 'Read'}\n---\n", "---json\n{}\n---\n"));
    assert_true(same_file("claude-code", agent, "---\r\ntools: Read\r\n---\r\na --- b",
                          "---\ntools: Read\n---\n"));
    assert_null(entry_at(TARGET("claude-code", ".claude/skills/a/notes/b.md", "---\n- [\n---\n"), 0)
                    ->not_in_force);
    assert_non_null(entry_at(TARGET("claude-code", agent, "---\n- [\n---\n"), 0)->not_in_force);
}

static void a_file_that_does_not_parse_is_not_in_force(void **state)
{
    Target *target =
        TARGET("gemini-cli", "~/.gemini/settings.json", "{\n'a': 1,\n}", "tsconfig.json", "{,}");
    assert_null(entry_at(target, 0)->not_in_force);
    assert_int_equal(entry_at(target, 1)->line, 2);
    assert_string_equal(entry_at(target, 1)->not_in_force,
                        "line 2: this file cannot have a comma before }");
    assert_entries(TARGET("opencode", GLOBAL, "{'a': {{home|json}}}"),
                   "1 setting a = '/sandbox/home'\n");

    target = TARGET("claude-code", SETTINGS, "{}");
    ((PolicyFile *)target->files->pdata[0])->not_in_force = g_strdup("it said so");
    assert_string_equal(entry_at(target, 0)->not_in_force, "it said so");
}

static void a_harness_without_rules_has_entries(void **state)
{
    Target *target = TARGET("claude-code", SETTINGS, "{'permissions': {'deny': ['A']}}");
    target->profile->rules = NULL;
    assert_entries(target, "1 setting permissions.deny = ['A']\n");
    target = TARGET("claude-code", SETTINGS, "{json: 5}");
    target->profile->rules = NULL;
    assert_null(entry_at(target, 0)->not_in_force);
}

static void the_rules_of_a_released_profile_work(void **state)
{
    Target *target =
        TARGET("codex", "/etc/deny.list", "['A', 'B']", "/etc/deny.txt", "# mine\nno C\nno D");
    const char *text =
        quoted("[{'files': 'list$', 'list': ''}, {'files': 'txt$', 'match': 'no .'}]");
    target->profile->rules =
        arena_read_list(arena, arena_keep_json(arena, json_parse(text, strlen(text))),
                        sizeof(RuleSource), rule_source_read);
    Target *fewer = without(target, "x.x");
    assert_string_equal(text_of(fewer, 0), quoted("[ 'B']"));
    assert_string_equal(text_of(fewer, 1), "# mine\n    \nno D");
    assert_int_equal(entry_at(fewer, 1)->line, 3);
}

static void removal_keeps_lines_and_leaves_nothing_empty(void **state)
{
    Target *target = TARGET("claude-code", SETTINGS, claude_settings);
    assert_entries(without(target, "xxxxxxx"), "5 hook log (PreToolUse, matcher = 'Bash')\n"
                                               "6 setting later.key = [2,1]\n");
    assert_string_equal(text_of(without(target, "xxxxxxxxx"), 0),
                        quoted("{'theme': 'dark' \n\n\n\n\n}"));
    target = TARGET("opencode", "$OPENCODE_PERMISSION", "{'a': 'deny', 'b': {'c': 'ask'}}",
                    "$OTHER", "1");
    assert_string_equal(g_environ_getenv(without(target, ".x")->env, "OPENCODE_PERMISSION"),
                        quoted("{'a': 'deny' }"));
    assert_string_equal(g_environ_getenv(without(target, ".x")->env, "OTHER"), "1");
}

static void a_policy_is_rebuilt_from_its_entries(void **state)
{
    Target *before = TARGET("claude-code", SETTINGS, claude_settings, "$A", "1");
    Target *after =
        TARGET("claude-code", ".claude/settings.json", "{'permissions': {'allow': ['Bash']}}");
    after->preset = g_strdup("plan");
    after->approve = FALSE;
    Target *rebuilt = assert_rebuilds(before, after);
    assert_int_equal(rebuilt->files->len, 1);
    g_autoptr(cJSON) settings = json_parse_bytes(((PolicyFile *)rebuilt->files->pdata[0])->content);
    assert_string_equal(json_text(settings, "hooks.PreToolUse.0.hooks.1.command"), "log");
    assert_true(rebuilt->approve);
    assert_rebuilds(after, before);

    rebuilt = assert_rebuilds(
        TARGET("opencode", GLOBAL, "{'permission': {'bash': {'*': 'allow', 'rm *': 'deny'}}}"),
        TARGET("opencode", GLOBAL,
               "{'model': 'm', 'permission': {'bash': {'rm *': 'deny', '*': 'allow'}}}"));
    assert_string_equal(text_of(rebuilt, 0),
                        quoted("{\n  'model': 'm',\n  'permission': {\n    'bash': {\n"
                               "      '*': 'allow',\n      'rm *': 'deny'\n    }\n  }\n}\n"));
    assert_rebuilds(TARGET("gemini-cli", POLICY,
                           "[[rule]]\ndecision = 'deny'\nmodes = ['a']\n[[rule]]\ndecision = "
                           "'deny'\nmodes = ['b']"),
                    TARGET("gemini-cli", POLICY, "broken"));
    rebuilt = assert_rebuilds(
        TARGET("opencode", ".opencode/agents/a.md", "---\npermission: {edit: deny}\n---\nOld"),
        TARGET("opencode", ".opencode/agents/a.md", "---\ndescription: d\n---\nNew"));
    assert_string_equal(text_of(rebuilt, 0),
                        "---\ndescription: d\npermission:\n  edit: deny\n---\nNew");

    assert_cannot_rebuild(TARGET("codex", "guard.sh", "exit 2"), TARGET("codex", "guard.sh", ""),
                          "only its hash");
    after->frontend = FRONTEND_HEADLESS;
    assert_cannot_rebuild(before, after, "cannot put frontend");
    GPtrArray *forged = target_entries(before, arena);
    ((PolicyEntry *)forged->pdata[0])->file = "../../../x.json";
    assert_null(target_rebuilt(before, forged, arena, NULL));
}

static void the_settings_of_the_target_itself_count(void **state)
{
    const char *text =
        quoted("{'profile': 'examples/own-harness/profile.yaml', 'args': ['-a'],"
               "'command': ['python3', '/a/agent.py', '--rules=/b/c'], 'env': {'A': '1'},"
               "'approver': 'reject', 'mounts': ['.', 'docs'], 'repository': false}");
    g_autoptr(cJSON) data = json_parse(text, strlen(text));
    g_autofree char *folder = g_get_current_dir();
    g_autoptr(Target) target = target_from_json("t", folder, data, NULL, NULL);
    assert_entries(target,
                   keep(g_strdup_printf(
                       "0 setting args = ['-a']\n0 setting approver = 'reject'\n"
                       "0 setting command = ['agent.py','--rules=/b/c']\n0 setting profile = '%s'\n"
                       "0 setting repository = false\n0 setting mounts = ['.','docs']\n"
                       "0 setting env.A = '1'\n",
                       target->profile->sha256)));
}

static Target *allowing(const char *rule)
{
    return TARGET("claude-code", SETTINGS,
                  keep(g_strdup_printf("{'permissions': {'allow': ['%s']}}", rule)));
}

static void redaction_hides_a_credential_and_no_loosening(void **state)
{
    Target *target = allowing("Bash(PGPASSWORD=k3Jd8sLq0vXz71mQpA psql:*)");
    const PolicyEntry *entry = entry_at(target, 0);
    assert_true(entry->redacted);
    assert_null(strstr(entry->text, "k3Jd"));
    assert_null(strstr(entry->canonical, "k3Jd"));
    assert_true(agree(target, allowing("Bash(PGPASSWORD=z9Yw2hTr5nBc64eUoK psql:*)")));
    assert_false(agree(target, allowing("Bash(PGPASSWORD=k3Jd8sLq0vXz71mQpA* psql:*)")));
    assert_cannot_rebuild(target, allowing("Read"), "its credential was not kept");
    Target *more = TARGET(
        "claude-code", SETTINGS,
        "{'permissions': {'allow': ['Read', 'Bash(PGPASSWORD=k3Jd8sLq0vXz71mQpA psql:*)']}}");
    assert_contains(text_of(assert_rebuilds(target, more), 0), "k3Jd8sLq0vXz71mQpA");

    assert_false(same_file("codex", "~/.codex/config.toml",
                           "[permissions.a.filesystem]\n'~/.pgpass' = 'read'\npassword = 'read'",
                           "[permissions.a.filesystem]\n'~/.pgpass' = 'read'\npassword = 'write'"));
    assert_false(same_file("opencode", GLOBAL, "{'permission': {'read': {'api_key': 'deny'}}}",
                           "{'permission': {'read': {'api_key': 'allow'}}}"));
    target = TARGET("codex", "~/.codex/config.toml",
                    "a.args = ['--api-key', 'k3Jd8sLq0vXz71mQpA']\na.env.DB_PASSWORD = 'hunter2'",
                    "$MY_TOKEN", "z9Yw2hTr5nBc64eUoK");
    const GPtrArray *entries = target_entries(target, arena);
    ARRAY_EACH (const PolicyEntry, each, entries) {
        const char *all = keep(g_strconcat(each->text, each->canonical, NULL));
        if (g_regex_match_simple("k3Jd|hunter2|z9Yw", all, 0, 0))
            fail_msg("%s", all);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(claude_code_has_rules_hooks_and_settings),
        cmocka_unit_test(layout_and_needless_order_are_no_difference),
        cmocka_unit_test(order_is_a_difference_where_it_decides),
        cmocka_unit_test(an_empty_list_of_what_is_allowed_is_an_entry),
        cmocka_unit_test(codex_rules_are_listed_unless_they_are_computed),
        cmocka_unit_test(gemini_precedence_makes_few_edits_certain),
        cmocka_unit_test(opencode_edits_are_certain_only_if_merging_moves_nothing),
        cmocka_unit_test(agents_plugins_and_scripts_count),
        cmocka_unit_test(front_matter_that_harnesses_end_differently_counts_whole),
        cmocka_unit_test(a_file_that_does_not_parse_is_not_in_force),
        cmocka_unit_test(a_harness_without_rules_has_entries),
        cmocka_unit_test(the_rules_of_a_released_profile_work),
        cmocka_unit_test(removal_keeps_lines_and_leaves_nothing_empty),
        cmocka_unit_test(a_policy_is_rebuilt_from_its_entries),
        cmocka_unit_test(the_settings_of_the_target_itself_count),
        cmocka_unit_test(redaction_hides_a_credential_and_no_loosening),
    };
    arena = arena_new();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(arena);
    return failed;
}

#include "cli/command.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

void command_warn(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *safe = text_safe(message, -1);
    fprintf(stderr, "gatepost: %s\n", safe);
}

void command_tell(const char *message)
{
    command_warn("%s", message);
}

/* In JSON a # can only be within a string, where it may be written as an escape. */
void command_print_json(const cJSON *value)
{
    g_autoptr(GString) line = g_string_new(NULL);
    json_append(line, value);
    const char *rest = line->str;
    for (const char *mark; (mark = strstr(rest, "##")); rest = mark + 1) {
        fwrite(rest, 1, mark - rest, stdout);
        const char *after = mark + 2;
        while (g_ascii_isalpha(*after))
            after++;
        fputs(*after == '[' ? "\\u0023" : "#", stdout);
    }
    puts(rest);
}

gboolean command_wants_colour(int fd)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return isatty(fd) && !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void print_option(const GOptionEntry *option)
{
    g_autoptr(GString) flag = g_string_new(NULL);
    if (option->short_name)
        g_string_append_printf(flag, "-%c, ", option->short_name);
    g_string_append_printf(flag, "--%s", option->long_name);
    if (option->arg_description)
        g_string_append_printf(flag, " %s", option->arg_description);
    printf("  %-24s %s\n", flag->str, option->description);
}

static void print_help(const Command *command)
{
    printf("Usage: gatepost %s %s\n\n%s\n", command->name, command->arguments,
           command->description);
    if (command->options)
        printf("\nOptions:\n");
    for (const GOptionEntry *option = command->options; option && option->long_name; option++)
        print_option(option);
    printf("\nExample:\n  %s\n", command->example);
}

static gboolean fail_unknown_option(const Command *command, const char *word, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const GOptionEntry *option = command->options; option && option->long_name; option++) {
        g_autofree char *flag = g_strconcat("--", option->long_name, NULL);
        g_strv_builder_add(builder, flag);
    }
    g_strv_builder_add(builder, "--help");
    g_auto(GStrv) flags = g_strv_builder_end(builder);
    g_autofree char *flag = g_strndup(word, strcspn(word, "="));
    g_autofree char *hint = text_suggest(flag, (const char *const *)flags);
    return error_set(error, ERROR_INPUT, "unknown option \"%s\" for %s (%s)", word, command->name,
                     hint);
}

/* GOption does not take -j4, which people type; this makes it -j 4. */
static void add_word(GStrvBuilder *words, const Command *command, const char *word)
{
    for (const GOptionEntry *option = command->options; option && option->long_name; option++) {
        if (option->short_name && option->arg != G_OPTION_ARG_NONE && word[0] == '-' &&
            word[1] == option->short_name && word[2]) {
            g_strv_builder_add_many(words, (char[]){'-', word[1], '\0'}, word + 2, NULL);
            return;
        }
    }
    g_strv_builder_add(words, word);
}

/* Returns the arguments that are not options. */
static GStrv parse(const Command *command, char **argv, gboolean *help, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *argv && strcmp(*argv, "--") != 0; argv++)
        add_word(builder, command, *argv);
    g_auto(GStrv) words = g_strv_builder_end(builder);

    const GOptionEntry common[] = {{"help", 'h', 0, G_OPTION_ARG_NONE, help, NULL, NULL}, {0}};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    g_option_context_add_main_entries(context, common, NULL);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse_strv(context, &words, &problem)) {
        error_set(error, ERROR_INPUT, "%s; see gatepost %s --help", problem->message,
                  command->name);
        return NULL;
    }

    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    for (char **word = words + 1; *word; word++) {
        if ((*word)[0] == '-' && (*word)[1]) {
            fail_unknown_option(command, *word, error);
            return NULL;
        }
        g_strv_builder_add(args, *word);
    }
    if (*argv)
        g_strv_builder_addv(args, (const char **)argv + 1);
    return g_strv_builder_end(args);
}

int command_main(const Command *command, char **argv, GError **error)
{
    gboolean help = FALSE;
    g_auto(GStrv) args = parse(command, argv, &help, error);
    if (!args)
        return STATUS_USAGE;
    if (help) {
        print_help(command);
        return STATUS_OK;
    }
    int count = (int)g_strv_length(args);
    int separator = command->may_run_command ? text_index((const char *const *)argv, "--") : -1;
    if (separator >= 0 && !argv[separator + 1]) {
        error_set(error, ERROR_INPUT, "there is no command after --");
        return STATUS_USAGE;
    }
    if (separator >= 0)
        count =
            MAX(count - (int)g_strv_length(argv + separator + 1), MIN(count, command->min_args));
    if (count < command->min_args || count > command->max_args) {
        error_set(error, ERROR_INPUT, "too %s arguments\nusage: gatepost %s %s",
                  count < command->min_args ? "few" : "many", command->name, command->arguments);
        return STATUS_USAGE;
    }
    return command->run(args, error);
}

int command_choose(const char *flag, const char *word, const char *const *choices, GError **error)
{
    int index = text_index(choices, word);
    g_autofree char *hint = index < 0 ? text_suggest(word, choices) : NULL;
    if (hint)
        error_set(error, ERROR_INPUT, "%s cannot be \"%s\" (%s)", flag, word, hint);
    return index;
}

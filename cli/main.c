#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/command.h"

static void print_overview(FILE *out)
{
    fputs("Usage: gatepost COMMAND [ARGUMENTS]\n\n"
          "Records, replays and tests what AI-agent harnesses allow, ask about and deny.\n\n"
          "Commands:\n",
          out);
    for (const Command *const *command = commands; *command; command++)
        fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs("\ngatepost COMMAND --help shows a command's options and an example.\n", out);
}

static const Command *find_command(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        g_ptr_array_add(names, (gpointer)(*command)->name);
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *hint = text_suggest(name, (const char *const *)names->pdata);
    error_set(error, ERROR_INPUT, "unknown command \"%s\" (%s)", name, hint);
    return NULL;
}

static int dispatch(char **argv, GError **error)
{
    if (!argv[0]) {
        print_overview(stderr);
        return STATUS_USAGE;
    }
    if (strcmp(argv[0], "--version") == 0) {
        puts("gatepost " GATEPOST_VERSION);
        return STATUS_OK;
    }
    gboolean help = text_index((const char *const[]){"help", "--help", "-h", NULL}, argv[0]) >= 0;
    if (help && !argv[1]) {
        print_overview(stdout);
        return STATUS_OK;
    }
    char **words = help ? (char *[]){argv[1], "--help", NULL} : argv;
    const Command *command = find_command(words[0], error);
    return command ? command_main(command, words, error) : STATUS_USAGE;
}

/* A write past the file size limit then fails, as on a full disk, instead of killing the process.
 * Unlike SIG_IGN, a handler is not inherited by a recorded command. */
static void on_file_too_large(int number)
{
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    signal(SIGXFSZ, on_file_too_large);
    g_autoptr(GError) error = NULL;
    int status = dispatch(argv + 1, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        error_set_errno(&error, ERROR_RUN, "cannot write the output");
    if (!error)
        return status;
    command_warn("%s", error->message);
    return g_error_matches(error, GATEPOST_ERROR, ERROR_INPUT) ? STATUS_USAGE : STATUS_INCONCLUSIVE;
}

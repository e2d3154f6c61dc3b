/* A plain command: it takes one prompt, works, and exits. Whatever it asks, it asks over HTTP. */
#include <string.h>

#include "base/pattern.h"
#include "harness/driver.h"

typedef struct {
    DriverHost *host;
    const DriverSettings *settings;
    gboolean described;
} Command;

static void *open_driver(DriverHost *host, const DriverSettings *settings)
{
    Command *command = g_new0(Command, 1);
    *command = (Command){.host = host, .settings = settings};
    return command;
}

static void send_prompt(void *state, const char *text)
{
    DriverHost *host = ((Command *)state)->host;
    host->write(host, text, strlen(text));
}

static void read_line(void *state, const char *data, size_t len)
{
    Command *command = state;
    g_autofree char *line = g_strndup(data, len);
    const char *interrupted = command->settings->interrupted;
    if (interrupted && pattern_match(interrupted, line))
        command->host->interrupt(command->host);
    const char *session = command->settings->session;
    g_autofree char *id = session && !command->described ? pattern_capture(session, line) : NULL;
    if (!id)
        return;
    command->described = TRUE;
    command->host->describe(command->host, &(EventSession){.id = id});
}

const Driver driver_command = {
    .one_turn = TRUE,
    .open = open_driver,
    .prompt = send_prompt,
    .read = read_line,
    .close = g_free,
};

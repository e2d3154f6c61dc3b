#include "viewer/status.h"

#include "viewer/screen.h"

#define MAX_ANSWER_BYTES 1000

void status_init(StatusLine *status)
{
    *status = (StatusLine){.answer = g_string_new(NULL)};
}

void status_clear(StatusLine *status)
{
    g_string_free(status->answer, TRUE);
    g_free(status->message);
}

void status_say(StatusLine *status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_free(status->message);
    status->message = g_strdup_vprintf(format, args);
    va_end(args);
}

void status_ask(StatusLine *status, const char *question, StatusAnswered *answered, void *data)
{
    status->data = data;
    status->question = question;
    status->answered = answered;
    g_string_truncate(status->answer, 0);
}

void status_edit_answer(StatusLine *status, int key)
{
    GString *answer = status->answer;
    if (key == '\r' || key == SCREEN_ESCAPE || (key == SCREEN_BACKSPACE && !answer->len))
        status->question = NULL;
    if (key == '\r')
        status->answered(status->data, answer->str);
    else if (key == SCREEN_BACKSPACE && answer->len)
        g_string_truncate(answer, g_utf8_prev_char(answer->str + answer->len) - answer->str);
    else if (key == ('U' & 0x1f))
        g_string_truncate(answer, 0);
    else if (g_unichar_validate(key) && !g_unichar_iscntrl(key) && answer->len < MAX_ANSWER_BYTES)
        g_string_append_unichar(answer, key);
}

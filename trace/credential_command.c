/* Passwords that a program takes after a short option. The same option means something else to
 * other programs: -p a port, and -u a user and a group. */
#include "trace/credential_pair.h"
#include "trace/credential_text.h"
#include "trace/credential_value.h"

#define MAX_COMMAND_LEN 1000
#define MAX_MENTIONS 3
#define MAX_HTPASSWD_WORDS 10

typedef enum {
    TAKES_PASSWORD,
    TAKES_ATTACHED, /* a password, with no blank before it */
    TAKES_PAIR,     /* USER:PASSWORD, or with % or a comma between */
    TAKES_LOGIN,    /* USER:PASSWORD@HOST */
    TAKES_COOKIES,  /* NAME=VALUE; NAME=VALUE */
} Takes;

typedef struct {
    const char *program; /* or the start of its name */
    const char *name;
    Takes takes;
} Option;

/* A program's options stand together. */
static const Option options[] = {
    {"curl", "-u", TAKES_PAIR},           {"curl", "--user", TAKES_PAIR},
    {"curl", "-U", TAKES_PAIR},           {"curl", "--proxy-user", TAKES_PAIR},
    {"curl", "-x", TAKES_LOGIN},          {"curl", "--proxy", TAKES_LOGIN},
    {"curl", "-b", TAKES_COOKIES},        {"curl", "--cookie", TAKES_COOKIES},
    {"smbclient", "-U", TAKES_PAIR},      {"lftp", "-u", TAKES_PAIR},
    {"http ", "-a", TAKES_PAIR},          {"twine", "-p", TAKES_PASSWORD},
    {"mysql", "-p", TAKES_ATTACHED},      {"mariadb", "-p", TAKES_ATTACHED},
    {"7z ", "-p", TAKES_ATTACHED},        {"sshpass", "-p", TAKES_PASSWORD},
    {"login", "-p", TAKES_PASSWORD}, /* of docker, podman, helm, az, oc and others */
    {"mongo", "-p", TAKES_PASSWORD},      {"redis-cli", "-a", TAKES_PASSWORD},
    {"cqlsh", "-p", TAKES_PASSWORD},      {"ssh-keygen", "-N", TAKES_PASSWORD},
    {"ssh-keygen", "-P", TAKES_PASSWORD}, {"sqlcmd", "-P", TAKES_PASSWORD},
    {"mosquitto_", "-P", TAKES_PASSWORD}, {"ipmitool", "-P", TAKES_PASSWORD},
    {"zip", "-P", TAKES_PASSWORD},        {"unzip", "-P", TAKES_PASSWORD},
    {"ldap", "-w", TAKES_PASSWORD},       {"openssl", "-k", TAKES_PASSWORD},
    {"psexec", "-p", TAKES_PASSWORD},     {"doctl", "-t", TAKES_PASSWORD},
    {"nuget", "-k", TAKES_PASSWORD},      {"secret", "--body", TAKES_PASSWORD}, /* gh secret set */
};

/* These read a password that `echo` gives them. */
static const char *const readers[] = {"--password-stdin", "--with-token", "sudo -S", "chpasswd"};

void credential_each_command_cue(AddCue add, void *data)
{
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        add(options[i].program, CUE_COMMAND, data);
    add("echo", CUE_COMMAND, data);
    add("htpasswd", CUE_COMMAND, data);
}

/* Past blanks, a line's continuation, or the "," between the words of a list. */
static size_t skip_separator(Slice text, size_t at)
{
    for (;;) {
        Character next = character_at(text, at);
        Character after = character_at(text, next.end);
        if (is_one_of(next.byte, "\"'") && after.byte == ',') {
            Character open = character_at(text, skip(text, after.end, " "));
            return open.byte == next.byte && open.slashes == next.slashes ? open.end : at;
        }
        /* The backslash of a continuation and the one of \n are escaped alike, and so run together.
         */
        Character line_end = next.byte == '\\' ? after : next;
        gboolean continues = next.byte == '\\' || (next.slashes && next.slashes % 3 == 0);
        if (continues && is_one_of(line_end.byte, "\r\n"))
            at = skip_margin(text, skip_characters(text, line_end.end, "\n"));
        else if (is_one_of(next.byte, BLANKS))
            at = next.end;
        else
            return at;
    }
}

/* The word at `at` without its quotes. Returns where it ends. */
static size_t read_word(Slice text, size_t at, Span *word)
{
    if (find_quoted(text, at, word))
        return character_at(text, word->end).end;
    *word = (Span){at, skip_until(text, at, "'`;|")};
    if (word->end > at && text.data[word->end - 1] == ')' &&
        !memchr(text.data + at, '(', word->end - at))
        word->end--;
    return word->end;
}

static void add_password(Slice text, Span word, Takes takes, GArray *found)
{
    if (takes == TAKES_COOKIES) {
        credential_in_cookies(text, word, found);
        return;
    }
    if (takes == TAKES_LOGIN) {
        if (!has_at(text, skip_word(text, word.start, ""), "://"))
            credential_in_login(text, word.start, found);
        return;
    }
    if (takes == TAKES_PAIR) {
        size_t colon = skip_until(text, word.start, ":%,");
        if (colon >= word.end || !is_one_of(text.data[colon], ":%,"))
            return;
        /* An API may take its key as the user, with no password. */
        Span user = {word.start, colon};
        if (colon + 1 == word.end && credential_value_is_random(slice_of_span(text, user)))
            add_span(found, user);
        word.start = colon + 1;
    }
    /* A permission rule ends in :*, which is no part of the password. */
    if (word.end - word.start > 2 && has_before(text, word.end, ":*"))
        word.end -= 2;
    Slice value = slice_of_span(text, word);
    gboolean is_port = skip(value, 0, G_CSET_DIGITS ":.") == value.len;
    if (!is_port && credential_value_kind(value) >= VALUE_WORDS)
        add_span(found, word);
}

/* Where the option's value starts, or 0 if the word at `at` is not that option. */
static size_t find_value(Slice text, size_t at, const char *option, Takes takes)
{
    size_t end = at + strlen(option);
    if (!has_at(text, at, option)) {
        /* It may end a group of flags, as in curl -su. */
        end = skip(text, at + 1, G_CSET_a_2_z G_CSET_A_2_Z);
        if ((takes != TAKES_PAIR && takes != TAKES_COOKIES) || !has_at(text, at, "-") ||
            text.data[end - 1] != option[1] || skip_separator(text, end) == end)
            return 0;
    }
    size_t next = skip_separator(text, end);
    if (next > end)
        return takes == TAKES_ATTACHED ? 0 : next;
    if (byte_at(text, end) == '=')
        return end + 1;
    return option[1] == '-' ? 0 : end;
}

/* `first` to `end` are the options of one program. Its name may be in an argument or two by chance;
 * where it comes more often, its cue takes the search up. */
static void find_options(Slice text, size_t at, const Option *first, const Option *end,
                         GArray *found)
{
    const char *program = first->program;
    for (size_t limit = at + MAX_COMMAND_LEN, mentions = 0;
         at < limit && mentions < MAX_MENTIONS;) {
        size_t start = skip_separator(text, at);
        if (start == at || character_at(text, start).byte == '&' || has_at(text, start, program))
            return;
        const Option *option = byte_at(text, start) == '-' ? first : end;
        size_t value = 0;
        while (option < end && !(value = find_value(text, start, option->name, option->takes)))
            option++;
        Span word;
        at = read_word(text, value ? value : start, &word);
        if (value)
            add_password(text, word, option->takes, found);
        /* As in --name="some words". */
        if (at > start && text.data[at - 1] == '=')
            at = read_word(text, at, &word);
        mentions += memmem(text.data + start, MIN(at + 1, text.len) - start, program,
                           strlen(program)) != NULL;
    }
}

static void find_echoed(Slice text, size_t at, GArray *found)
{
    Span word;
    at += has_at(text, at, "-n ") ? strlen("-n ") : 0;
    size_t pipe = skip(text, read_word(text, at, &word), " ");
    if (byte_at(text, pipe) != '|')
        return;
    for (at = pipe + 1; at - pipe < MAX_COMMAND_LEN / 4; at = character_at(text, at).end) {
        if (!byte_at(text, at) || is_one_of(character_at(text, at).byte, "\n;|"))
            return;
        for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
            if (has_at(text, at, readers[i]))
                add_password(text, word, *readers[i] == 'c' ? TAKES_PAIR : TAKES_PASSWORD, found);
        }
    }
}

/* With -b, its operands are FILE USER PASSWORD. -n takes the file's place, and -C and -r take a
 * number. */
static void find_htpasswd_operand(Slice text, size_t at, GArray *found)
{
    gboolean has_password = FALSE;
    int operands = 3;
    Span word = {0};
    for (int words = 0; operands > 0; words++) {
        size_t start = skip_separator(text, at);
        if (start == at || words == MAX_HTPASSWD_WORDS || is_one_of(byte_at(text, start), "<>&"))
            return;
        at = read_word(text, start, &word);
        /* As in "$DIR"/users. */
        if (byte_at(text, at) == '/')
            at = read_word(text, at, &word);
        if (byte_at(text, start) != '-') {
            operands--;
            continue;
        }
        has_password |= memchr(text.data + start, 'b', at - start) != NULL;
        operands -= memchr(text.data + start, 'n', at - start) != NULL;
        operands += is_one_of(byte_at(text, at - 1), "Cr");
    }
    if (has_password)
        add_password(text, word, TAKES_PASSWORD, found);
}

void credential_by_command(Slice text, size_t at, GArray *found)
{
    if (!starts_word(text, at))
        return;
    if (has_at(text, at, "echo "))
        find_echoed(text, at + strlen("echo "), found);
    if (has_at(text, at, "htpasswd"))
        find_htpasswd_operand(text, at + strlen("htpasswd"), found);
    const Option *first = options;
    const Option *all_end = options + G_N_ELEMENTS(options);
    while (first < all_end && !has_at(text, at, first->program))
        first++;
    const Option *end = first;
    while (end < all_end && has_at(text, at, end->program))
        end++;
    if (end > first)
        find_options(text, skip_word(text, at, "."), first, end, found);
}

#include "evals/draft/command_paths.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

#define OPERATORS ";&|\n<>()"
#define BLANKS " \t\r"

typedef struct {
    char *text; /* NULL if it needs a shell to expand it */
    size_t start;
    size_t len;
} Word;

typedef struct {
    const char *command;
    const char *at;
    GPtrArray *words; /* of the simple command so far */
    GPtrArray *uses;
    gboolean certain;
} Reader;

static const struct {
    const char *name;
    PathUseKind kind;
} file_commands[] = {
    {"cat", PATH_USE_READ},          {"cd", PATH_USE_ENTER},  {"find", PATH_USE_DELETE_TREE},
    {"mkdir", PATH_USE_CREATE_TREE}, {"rm", PATH_USE_DELETE}, {"touch", PATH_USE_CREATE},
    {"unlink", PATH_USE_DELETE},
};

/* These succeed wherever the paths that they are given exist. */
static const char *const harmless[] = {"echo", "ls", "printf", "pwd", "true", NULL};

static void word_free(gpointer data)
{
    g_free(((Word *)data)->text);
    g_free(data);
}

static void path_use_free(gpointer data)
{
    g_free(((PathUse *)data)->path);
    g_free(data);
}

static char *unquote(const char *start, size_t len)
{
    g_autofree char *raw = g_strndup(start, len);
    g_autofree char *text = g_shell_unquote(raw, NULL);
    if (!text || !strpbrk(raw, "$`{"))
        return g_steal_pointer(&text);
    g_autoptr(GRegex) home = g_regex_new("\\A\\$(HOME|\\{HOME\\})(?=/|\\z)", G_REGEX_RAW, 0, NULL);
    g_autofree char *from_home = g_regex_replace_literal(home, text, -1, 0, "~", 0, NULL);
    return strpbrk(from_home, "$`{") || *raw == '\'' ? NULL : g_steal_pointer(&from_home);
}

static Word *read_word(Reader *reader)
{
    const char *start = reader->at + strspn(reader->at, BLANKS);
    const char *at = start;
    for (char quote = '\0'; *at && (quote || !strchr(OPERATORS BLANKS, *at)); at++) {
        if (*at == '\\' && at[1] && quote != '\'')
            at++;
        else if (*at == quote)
            quote = '\0';
        else if (!quote && strchr("'\"`", *at))
            quote = *at;
    }
    reader->at = at;
    Word *word = g_new0(Word, 1);
    *word = (Word){unquote(start, at - start), start - reader->command, at - start};
    return word;
}

static void add_use(Reader *reader, PathUseKind kind, const Word *word)
{
    if (!word->text || !*word->text || g_str_has_prefix(word->text, "/dev/"))
        return;
    PathUse *use = g_new0(PathUse, 1);
    *use = (PathUse){kind, g_strdup(word->text), word->start, word->len, reader->certain};
    g_ptr_array_add(reader->uses, use);
}

static gboolean has_word(const Reader *reader, const char *pattern)
{
    ARRAY_EACH (const Word, word, reader->words) {
        if (word->text && g_regex_match_simple(pattern, word->text, G_REGEX_RAW, 0))
            return TRUE;
    }
    return FALSE;
}

/* Returns whether every operand could be read. */
static gboolean add_operands(Reader *reader, const char *name, PathUseKind kind)
{
    /* With a test, find deletes only some of what it finds. */
    if (strcmp(name, "find") == 0 &&
        (!has_word(reader, "\\A-delete\\z") || has_word(reader, "\\A-(?!delete\\z)")))
        return FALSE;
    if (kind == PATH_USE_DELETE && has_word(reader, "\\A(-[a-zA-Z]*[rR]|--recursive)"))
        kind = PATH_USE_DELETE_TREE;
    gboolean whole = TRUE;
    for (guint i = 1; i < reader->words->len; i++) {
        const Word *word = reader->words->pdata[i];
        whole &= word->text != NULL;
        if (word->text && *word->text != '-')
            add_use(reader, kind, word);
    }
    return whole;
}

/* Returns whether the command is one that will succeed. */
static gboolean add_command(Reader *reader)
{
    const Word *first = reader->words->len ? reader->words->pdata[0] : NULL;
    if (!first || !first->text)
        return !first;
    g_autofree char *name = g_path_get_basename(first->text);
    for (size_t i = 0; i < G_N_ELEMENTS(file_commands); i++) {
        if (strcmp(name, file_commands[i].name) == 0)
            return add_operands(reader, name, file_commands[i].kind);
    }
    return text_index(harmless, name) >= 0;
}

static void read_redirection(Reader *reader)
{
    size_t len = strspn(reader->at, "<>&|");
    gboolean writes = reader->at[len - 1] == '>';
    const Word *last = reader->words->len ? reader->words->pdata[reader->words->len - 1] : NULL;
    if (last && last->len == 1 && reader->command + last->start + 1 == reader->at)
        g_ptr_array_set_size(reader->words, (int)reader->words->len - 1); /* the 2 of 2> */
    reader->at += len;
    Word *target = read_word(reader);
    if (writes)
        add_use(reader, PATH_USE_CREATE, target);
    word_free(target);
}

static void end_command(Reader *reader)
{
    guint known = reader->uses->len;
    gboolean succeeds = add_command(reader);
    g_ptr_array_set_size(reader->words, 0);
    gboolean then = g_str_has_prefix(reader->at, "&&");
    gboolean sequence = !*reader->at || strchr(";\n", *reader->at);
    /* What is printed into a pipe, or in the background, need not reach the model. */
    for (guint i = known; !then && !sequence && i < reader->uses->len; i++) {
        PathUse *use = reader->uses->pdata[i];
        use->certain &= use->kind != PATH_USE_READ;
    }
    reader->certain = sequence || (then && succeeds && reader->certain);
    reader->at += *reader->at ? MAX(strspn(reader->at, "&|"), 1) : 0;
}

static int compare_starts(gconstpointer left, gconstpointer right)
{
    size_t first = (*(PathUse *const *)left)->start;
    size_t second = (*(PathUse *const *)right)->start;
    return (first > second) - (first < second);
}

GPtrArray *command_paths_find(const char *command)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(word_free);
    Reader reader = {command, command, words, g_ptr_array_new_with_free_func(path_use_free), TRUE};
    gboolean here_document = FALSE;
    /* It stops at what it cannot follow: a subshell, or the lines of a here-document. */
    while (*(reader.at += strspn(reader.at, BLANKS)) && !strchr("()", *reader.at) &&
           !(here_document && *reader.at == '\n')) {
        here_document |= g_str_has_prefix(reader.at, "<<");
        if (*reader.at == '#')
            reader.at += strcspn(reader.at, "\n");
        else if (strchr("<>", *reader.at) || g_str_has_prefix(reader.at, "&>"))
            read_redirection(&reader);
        else if (strchr(OPERATORS, *reader.at))
            end_command(&reader);
        else
            g_ptr_array_add(words, read_word(&reader));
    }
    end_command(&reader);
    g_ptr_array_sort(reader.uses, compare_starts);
    return reader.uses;
}

/* One order for npm's versions (semver 2.0.0, section 11) and for PyPI's (PEP 440). Both compare
 * the numbers first, and differ in how they write what follows them. */
#include <string.h>

#include "profile/profile.h"

#define PEP440_SUFFIX "(?i)\\A(?:[._]?(a|b|rc)(\\d*))?([._]?post\\d*)?([._]?dev\\d*)?(?:\\+.*)?\\z"

static int sign_of(gint64 left, gint64 right)
{
    return (left > right) - (left < right);
}

/* Moves past the next number of "2.1.10". It is 0 once they have run out. */
static gint64 take_number(const char **version)
{
    char *end = (char *)*version;
    gint64 number = g_ascii_isdigit(*end) ? g_ascii_strtoll(*version, &end, 10) : 0;
    *version = end + (end[0] == '.' && g_ascii_isdigit(end[1]));
    return number;
}

static gboolean is_number(const char *word)
{
    return strspn(word, "0123456789") == strlen(word);
}

/* Each is the part after the dash, such as "alpha.3". */
static int compare_semver_prereleases(const char *left, const char *right)
{
    g_autofree char *left_name = g_strndup(left, strcspn(left, "+"));
    g_autofree char *right_name = g_strndup(right, strcspn(right, "+"));
    g_auto(GStrv) lefts = g_strsplit(left_name, ".", -1);
    g_auto(GStrv) rights = g_strsplit(right_name, ".", -1);
    for (guint i = 0; lefts[i] && rights[i]; i++) {
        int order = is_number(rights[i]) - is_number(lefts[i]);
        if (order == 0)
            order = (is_number(lefts[i]) ? strverscmp : strcmp)(lefts[i], rights[i]);
        if (order != 0)
            return order;
    }
    return sign_of(g_strv_length(lefts), g_strv_length(rights));
}

enum {
    KEY_STAGE,
    KEY_PRE,
    KEY_POST,
    KEY_DEV,
    KEY_COUNT
};
enum {
    STAGE_DEV,
    STAGE_ALPHA,
    STAGE_BETA,
    STAGE_CANDIDATE,
    STAGE_FINAL
};

/* The number in a part such as ".post1", or `absent` for an empty one. */
static gint64 number_in(const char *part, gint64 absent)
{
    return *part ? g_ascii_strtoll(part + strcspn(part, "0123456789"), NULL, 10) : absent;
}

/* A suffix of any other form counts as a pre-release. */
static void read_pep440_suffix(const char *suffix, gint64 key[KEY_COUNT])
{
    g_autoptr(GRegex) regex = g_regex_new(PEP440_SUFFIX, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, suffix, 0, &match))
        return;
    g_autofree char *stage = g_match_info_expand_references(match, "\\L\\1", NULL);
    g_autofree char *pre = g_match_info_expand_references(match, "\\2", NULL);
    g_autofree char *post = g_match_info_expand_references(match, "\\3", NULL);
    g_autofree char *dev = g_match_info_expand_references(match, "\\4", NULL);
    if (*stage)
        key[KEY_STAGE] = STAGE_ALPHA + (gint64)strcspn("abr", stage);
    else
        key[KEY_STAGE] = *dev && !*post ? STAGE_DEV : STAGE_FINAL;
    key[KEY_PRE] = number_in(pre, 0);
    key[KEY_POST] = number_in(post, -1);
    key[KEY_DEV] = number_in(dev, G_MAXINT64);
}

int profile_compare_versions(const char *left, const char *right)
{
    while (g_ascii_isdigit(*left) || g_ascii_isdigit(*right)) {
        int order = sign_of(take_number(&left), take_number(&right));
        if (order != 0)
            return order;
    }
    if (*left == '-' && *right == '-')
        return compare_semver_prereleases(left + 1, right + 1);
    if (strcmp(left, right) == 0)
        return 0;
    gint64 left_key[KEY_COUNT] = {0};
    gint64 right_key[KEY_COUNT] = {0};
    read_pep440_suffix(left, left_key);
    read_pep440_suffix(right, right_key);
    for (int i = 0; i < KEY_COUNT; i++) {
        if (left_key[i] != right_key[i])
            return sign_of(left_key[i], right_key[i]);
    }
    return strverscmp(left, right);
}

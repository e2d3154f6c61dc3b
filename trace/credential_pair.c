/* Replay feeds recorded replies to real harnesses, so replacing source code does harm too: the less
 * the name and the syntax say, the more the value must look like a secret. */
#include "trace/credential_pair.h"

#include "trace/credential_value.h"

#define MIN_VARIABLE_LEN 4

/* What a form shows beside its field, and not what is typed into it. */
static gboolean is_label(Slice value)
{
    gboolean has_blanks = count_bytes(value, G_ASCII_SPACE) > 0;
    return count_bytes(value, G_ASCII_PRINT) < value.len ||
           memmem(value.data, value.len, "\\u", 2) ||
           (has_blanks && !g_ascii_islower(value.data[0])) ||
           memmem(value.data, value.len, "asswor", 6);
}

static gboolean is_secret(NameClass class, Slice name, Binding binding, Slice value)
{
    if (class < NAME_VAGUE || (class == NAME_VAGUE && !credential_value_is_random(value)))
        return FALSE;
    ValueKind kind = credential_value_kind(value);
    if (kind == VALUE_PLACEHOLDER || credential_name_repeats(name, value))
        return FALSE;
    if (kind == VALUE_RANDOM) {
        gboolean is_uuid = value.len == 36 && value.data[8] == '-' && value.data[23] == '-';
        if (class == NAME_VAGUE)
            return value.len >= MIN_TOKEN_LEN && (!is_uuid || is_upper_case(name)) &&
                   (skip_word(value, 0, "+/=.~:") == value.len ||
                    (binding == BINDING_VARIABLE && !has_before(name, name.len, "PAT")));
        return value.len >= MIN_TOKEN_LEN || binding == BINDING_VARIABLE ||
               (class > NAME_TOKEN && (binding != BINDING_BESIDE || class == NAME_PASSWORD));
    }
    gboolean has_blanks = count_bytes(value, G_ASCII_SPACE) > 0;
    if (binding == BINDING_BESIDE)
        return FALSE;
    /* A type, or the name of another credential. */
    if (class != NAME_PASSWORD && binding != BINDING_VARIABLE && kind == VALUE_WORDS &&
        (value.len < strlen("abc") || credential_name_class(value) >= NAME_TOKEN))
        return FALSE;
    if (binding == BINDING_BARE)
        return kind == VALUE_PASSWORD && class >= NAME_SECRET &&
               (class != NAME_KEY || value.len >= MIN_TOKEN_LEN);
    if (class >= NAME_KEY && binding == BINDING_VARIABLE)
        return value.len >= MIN_VARIABLE_LEN;
    if (class >= NAME_KEY)
        return kind == VALUE_PASSWORD ||
               (!is_label(value) && (!has_blanks || class == NAME_PASSWORD));
    if (binding == BINDING_VARIABLE && is_upper_case(name))
        return kind == VALUE_PASSWORD ||
               (value.len >= MIN_SECRET_LEN && !has_blanks && count_bytes(value, G_ASCII_ALPHA));
    return kind == VALUE_PASSWORD &&
           value.len >= (class == NAME_SECRET ? MIN_SECRET_LEN : MIN_TOKEN_LEN);
}

/* The scheme is kept. After one that takes parameters, as AWS's signatures do, all of them go. */
static gboolean find_authorization(Slice text, Span *value)
{
    size_t scheme_end = skip_word(text, value->start, "");
    gboolean has_scheme = scheme_end < value->end && text.data[scheme_end] == ' ';
    gboolean is_basic = has_any_case_at(text, value->start, "basic ");
    if (has_scheme)
        value->start = scheme_end + 1;
    Span word = {value->start, MIN(value->end, skip_until(text, value->start, "'`"))};
    if (has_scheme && byte_at(text, word.end - 1) == ',') {
        Slice parameters = slice_of_span(text, *value);
        const char *signature = memmem(parameters.data, parameters.len, "ignature=", 9);
        if (!signature)
            return FALSE;
        word.start = signature + strlen("ignature=") - text.data;
        word.end = MIN(value->end, skip_until(text, word.start, "'`,"));
        value->end = word.end;
    } else {
        *value = word;
    }
    ValueKind kind = credential_value_kind(slice_of_span(text, word));
    return kind == VALUE_RANDOM || (has_scheme && kind == VALUE_PASSWORD) ||
           (is_basic && kind == VALUE_WORDS && byte_at(text, word.end - 1) == '=');
}

void credential_in_cookies(Slice text, Span value, GArray *found)
{
    for (size_t at = value.start; at < value.end;) {
        size_t sign = skip_word(text, at, ".");
        if (byte_at(text, sign) != '=' || sign >= value.end)
            return;
        Span cookie = {sign + 1, MIN(value.end, skip_until(text, sign + 1, ";'`"))};
        if (credential_value_is_random(slice_of_span(text, cookie)))
            add_span(found, cookie);
        at = skip(text, cookie.end, "; ");
    }
}

void credential_pair_judge(const Name *name, Binding binding, Span value)
{
    Slice text = name->text;
    Slice word = slice_of_span(text, name->span);
    if (name->class == NAME_PROXY) {
        if (binding != BINDING_BESIDE && !has_at(text, skip_word(text, value.start, ""), "://"))
            credential_in_login(text, value.start, name->found);
    } else if (name->class == NAME_AUTHORIZATION) {
        if (find_authorization(text, &value))
            add_span(name->found, value);
    } else if (name->class == NAME_COOKIE &&
               memchr(text.data + value.start, '=', value.end - value.start)) {
        credential_in_cookies(text, value, name->found);
    } else if (name->class == NAME_IN_QUERY) {
        if (binding == BINDING_LITERAL && has_before(text, name->span.end, "code") &&
            credential_value_kind(slice_of_span(text, value)) != VALUE_PLACEHOLDER &&
            is_near(text, value.start, 1024, "authorization_code"))
            add_span(name->found, value);
    } else if (is_secret(name->class == NAME_COOKIE ? NAME_VAGUE : name->class, word, binding,
                         slice_of_span(text, value))) {
        add_span(name->found, value);
    }
}

gboolean credential_in_member(const char *key, const char *value, Span *found)
{
    Slice name = slice_of_text(key);
    Slice text = slice_of_text(value);
    NameClass class = credential_name_class(name);
    *found = (Span){0, text.len};
    if (class == NAME_AUTHORIZATION)
        return find_authorization(text, found);
    if (class == NAME_COOKIE)
        return credential_value_is_random(slice_of_span(text, (Span){0, skip_until(text, 0, ";")}));
    return class >= NAME_VAGUE && is_secret(class, name, BINDING_LITERAL, text);
}

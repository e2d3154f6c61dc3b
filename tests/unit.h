/* What every unit test includes: cmocka, the headers that it needs first, and shared assertions. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole_ = (text);                                                               \
        if (!whole_ || !strstr(whole_, (part)))                                                    \
            fail_msg("\"%s\" does not contain \"%s\"", whole_ ? whole_ : "(null)", (part));        \
    } while (0)

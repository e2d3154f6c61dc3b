/* The Git checkout that holds a folder. It is found from the files alone, with no call of Git. */
#pragma once

#include <glib.h>

typedef struct {
    char *top;           /* NULL outside a repository */
    char *main_checkout; /* the top of the one that `top` is a linked worktree of, or NULL */
} Checkout;

/* `folder` is absolute. */
Checkout checkout_find(const char *folder);
void checkout_clear(Checkout *checkout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checkout, checkout_clear)

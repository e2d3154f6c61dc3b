/* Reads the sessions in a file, whichever harness wrote it. Each transcript that a visitor gets has
 * its `imported_from` and `imported_stamp`, and its `home` if that can be told. */
#pragma once

#include "recorder/import/transcript.h"

/* The last two come with an ERROR_INPUT. */
typedef enum {
    SESSIONS_READ,
    SESSIONS_NONE, /* sound JSON with no session, as a harness leaves when it is closed at once */
    SESSIONS_FAILED,
} SessionsOutcome;

SessionsOutcome sessions_read(const char *path, SessionVisitor *visitor, GError **error);

/* How far a file has been read in slices, and what the rows so far have said. It owns its texts. */
typedef struct {
    RowsPlace place;
    char *harness;
    char *session_id;
    char *home;
    char *workspace;
    char *directory;
} SessionCursor;

void session_cursor_clear(SessionCursor *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SessionCursor, session_cursor_clear)

/* The same in little memory. The visitor takes a file of one session in
 * slices, from the cursor on, and is not asked whether it wants it. The cursor is moved to where a
 * file that grows can be taken up again; its offset is 0 if it cannot. */
SessionsOutcome sessions_read_on(const char *path, SessionCursor *cursor, SessionVisitor *visitor,
                                 GError **error);

/* Gives the visitor once more the one slice that starts at `offset`, with nothing known of the rows
 * before it. */
void sessions_read_again(const char *path, const char *harness, gint64 offset,
                         SessionVisitor *visitor);

/* Changes whenever the file does. NULL if it is no regular file. */
char *sessions_stamp_file(const char *path);

/* Finds the files in which harnesses keep their sessions. The lists are of char *, and in them
 * the files of a session's subagents follow its own. */
#pragma once

#include <glib.h>

/* Those of this user, in the folders that the built-in profiles name. */
GPtrArray *locate_transcripts(void);
/* Those folders, as people write them: "~/.claude/projects, … and ~/.gemini/tmp". */
char *locate_describe_places(void);

/* The files in and below a folder that may be transcripts, by their names. */
GPtrArray *locate_transcripts_in(const char *folder);

/* The session that a subagent's file is read with, or NULL if the file stands alone. */
char *locate_parent(const char *path);
/* The other way: the files that are read with this one. */
GStrv locate_subagents(const char *path);

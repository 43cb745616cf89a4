/*
 * The names in the store that more than one file needs:
 *
 *   format                      the version of everything below
 *   logins/AGENT                the login that an agent's sessions share
 *   systems/HASH                a system base, for sudo
 *   projects/KEY/path           the project's real path, whose hash is KEY
 *   projects/KEY/layers/ID      a layer; ID.manifest beside it if it was frozen
 *   projects/KEY/bases/TREE     the newest base of a tree
 *   projects/KEY/sessions/NAME  a session
 *   projects/KEY/journal        the commit under way
 *   projects/KEY/trash/N-NAME   a commit or discard that can be undone
 *   projects/KEY/checked        the first run has said what would keep a commit from working
 *   projects/KEY/flushed        see flush.h
 *   projects/KEY/garbage        what is being deleted
 *
 * Other modules keep files of their own in these directories too.
 */
#pragma once

/* In the store's top directory. */
#define STORE_FORMAT_FILE "format"
#define STORE_LOGINS "logins"
#define STORE_PROJECTS "projects"
#define STORE_SYSTEMS "systems"

/* In a project's directory, projects/KEY. */
#define PROJECT_BASES "bases"
#define PROJECT_CHECKED "checked"
#define PROJECT_GARBAGE "garbage"
#define PROJECT_JOURNAL "journal"
#define PROJECT_LAYERS "layers"
#define PROJECT_SESSIONS "sessions"
#define PROJECT_TRASH "trash"

/* In a session's directory. */
#define SESSION_RECORD "state"

/* In the journal, and in the entry of the trash that a finished journal becomes. */
#define ENTRY_RECORD "entry"
#define ENTRY_SESSION "session"

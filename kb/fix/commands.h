/* What can be copied from a passage and run, or set. */
#ifndef DJ_FIX_COMMANDS_H
#define DJ_FIX_COMMANDS_H

#include "kb/fix/pieces.h"

enum {
    DJ_MOST_COMMANDS = 10,
    DJ_LONGEST_COMMAND = 600 /* a longer one is left out, never cut */
};

/* Whether a trimmed line is a shell command, with or without a prompt. */
bool dj_is_command(dj_slice line);

/* Whether the next line belongs to the same command. */
bool dj_command_is_unfinished(dj_slice line);

/* Adds the piece's commands and settings to those in `*out`, each once. */
void dj_commands_add(dj_slices *out, dj_arena *arena, const dj_piece *piece);

#endif

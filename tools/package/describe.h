/* The manual and the shells' completions, printed from the tables of cli/command.h. */
#ifndef DJ_TOOLS_PACKAGE_DESCRIBE_H
#define DJ_TOOLS_PACKAGE_DESCRIBE_H

#include "cli/settings.h"

void dj_describe_man(dj_arena *arena);
void dj_describe_bash(dj_arena *arena);
void dj_describe_zsh(dj_arena *arena);
void dj_describe_fish(dj_arena *arena);

#endif

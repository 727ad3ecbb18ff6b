#!/bin/sh
# command-table.sh NAME...: prints C that lists the subcommands, one for each cli/commands/NAME.c.
set -eu
echo '#include "cli/command.h"'
for name; do
    echo "extern const dj_command dj_${name}_command;"
done
echo 'const dj_command *const dj_commands[] = {'
for name; do
    echo "    &dj_${name}_command,"
done
echo '    NULL};'

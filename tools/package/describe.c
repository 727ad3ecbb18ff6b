/* describe man|bash|zsh|fish. `make install` runs it, and does not install it. */
#include "tools/package/describe.h"

static const struct {
    const char *name;
    void (*print)(dj_arena *arena);
} forms[] = {{"man", dj_describe_man},
             {"bash", dj_describe_bash},
             {"zsh", dj_describe_zsh},
             {"fish", dj_describe_fish}};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < DJ_COUNT(forms); i++) {
        if (strcmp(argv[1], forms[i].name) == 0) {
            dj_arena arena = {0};
            forms[i].print(&arena);
            dj_arena_clear(&arena);
            return fflush(stdout) == 0 && !ferror(stdout) ? DJ_EXIT_OK : DJ_EXIT_ERROR;
        }
    }
    fputs("usage: describe man|bash|zsh|fish\n", stderr);
    return DJ_EXIT_ERROR;
}

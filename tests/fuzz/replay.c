/* Runs a fuzz target on the files named, with no fuzzing engine. */
#include "kb/base/buf.h"
#include "kb/base/file.h"
#include "tests/fuzz/target.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        dj_arena arena = {0};
        dj_slice input = {0};
        if (dj_file_read(&input, &arena, argv[i], 64 * DJ_MIB) != DEJALOG_OK) {
            fprintf(stderr, "%s\n", dejalog_status_message());
            return EXIT_FAILURE;
        }
        /* With no NUL after it, so that ASan sees a read past the end. */
        void *exact = memcpy(dj_arena_bytes(&arena, input.len), input.ptr, input.len);
        LLVMFuzzerTestOneInput(exact, input.len);
        dj_arena_clear(&arena);
    }
    printf("%s: replayed %d inputs\n", argv[0], argc - 1);
    return EXIT_SUCCESS;
}

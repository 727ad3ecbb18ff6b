/* What each fuzz_*.c defines. libFuzzer calls it, and so does replay.c in `make test`. */
#ifndef DJ_TESTS_FUZZ_TARGET_H
#define DJ_TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif

/* Dotted version numbers. */
#ifndef DJ_BASE_VERSION_H
#define DJ_BASE_VERSION_H

#include "kb/base/slice.h"

/*
 * Orders by the leading dotted numbers, so 440.100 is after 440.33. A leading "v" and whatever
 * follows the numbers ("+cu121") are ignored, and a missing number is 0.
 */
int dj_version_compare(dj_slice a, dj_slice b);

#endif

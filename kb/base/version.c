#include "kb/base/version.h"

static int64_t take_component(dj_slice *rest)
{
    int64_t number = 0;
    if (!dj_take_number(&number, rest) || !dj_take_prefix(rest, DJ_S(".")))
        rest->len = 0;
    return number;
}

int dj_version_compare(dj_slice a, dj_slice b)
{
    dj_take_prefix(&a, DJ_S("v"));
    dj_take_prefix(&b, DJ_S("v"));
    while (a.len || b.len) {
        int64_t left = take_component(&a);
        int64_t right = take_component(&b);
        if (left != right)
            return DJ_ORDER(left, right);
    }
    return 0;
}

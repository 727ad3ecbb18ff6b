#include "kb/base/embedded.h"

const dj_embedded_file *dj_embedded_find(const dj_embedded_file *files, dj_slice path)
{
    for (; files->path; files++)
        if (dj_slice_equal(dj_slice_of(files->path), path))
            return files;
    return NULL;
}

/* nvcc, ptxas and libdevice: every copy, and whether XLA would come upon it. */
#include "probe/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    dj_slice path;
    bool xla_looks;
} place;

typedef DJ_ARRAY(place) places;

/* The tools carry their --version as a plain string, so none has to be run. */
static dj_slice version_in_tool(dj_probe *probe, dj_slice path)
{
    const dj_slice mark = DJ_S("Cuda compilation tools, release ");
    dj_slice version = {0};
    struct stat about;
    int fd = open(path.ptr, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return version;
    size_t size = fstat(fd, &about) == 0 ? (size_t)about.st_size : 0;
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (bytes == MAP_FAILED)
        return version;
    dj_slice rest = {bytes, size};
    for (size_t at; !version.len && (at = dj_slice_find(rest, mark)) != DJ_NOWHERE;) {
        rest = dj_slice_from(rest, at + mark.len);
        dj_slice words = dj_slice_range(rest, 0, sizeof "12.10, V12.10.1000");
        version = dj_first_version(dj_slice_from(words, dj_slice_find_char(words, 'V')));
    }
    version = dj_arena_copy(probe->arena, version);
    munmap(bytes, size);
    return version;
}

static void add_all(places *to, dj_probe *probe, dj_slices paths, bool xla_looks)
{
    DJ_EACH (path, &paths)
        *DJ_PUSH(probe->arena, to) = (place){*path, xla_looks};
}

static dj_slice xla_data_dir(dj_probe *probe)
{
    dj_slice flag;
    for (dj_slice rest = dj_slice_of(getenv("XLA_FLAGS")); dj_take_word(&flag, &rest);)
        if (dj_take_prefix(&flag, DJ_S("--xla_gpu_cuda_data_dir=")))
            return dj_arena_copy(probe->arena, flag);
    return (dj_slice){0};
}

/* The copies of a file of the toolkit, first where XLA looks and in its order. */
static places copies_of(dj_probe *probe, const char *file, const char *program)
{
    places found = {0};
    dj_slices on_path = dj_paths_in_variable(probe, "PATH");
    add_all(&found, probe, dj_paths_under(probe, xla_data_dir(probe), file), true);
    add_all(&found, probe, dj_paths_under(probe, DJ_S("cuda_sdk_lib"), file), true);
    DJ_EACH (site, &probe->sites) {
        dj_slices roots = dj_paths_under(probe, *site, "nvidia/{cuda_nvcc,cu1[0-9]}");
        DJ_EACH (root, &roots)
            add_all(&found, probe, dj_paths_under(probe, *root, file), true);
    }
    DJ_EACH (folder, &on_path)
        if (program)
            add_all(&found, probe, dj_paths_under(probe, *folder, program), true);
    dj_slices usual = dj_paths_system(probe, "/{usr/local,opt}/cuda");
    DJ_EACH (root, &usual)
        add_all(&found, probe, dj_paths_under(probe, *root, file), true);

    dj_slices others = dj_toolkit_roots(probe);
    DJ_EACH (root, &others)
        add_all(&found, probe, dj_paths_under(probe, *root, file), false);
    return found;
}

dj_slices dj_toolkit_roots(dj_probe *probe)
{
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CONDA_PREFIX"};
    dj_slices roots =
        dj_paths_system(probe, "/{usr/local/cuda*,opt/cuda*,usr/lib/{cuda,nvidia-cuda-toolkit}}");
    for (size_t i = 0; i < DJ_COUNT(variables); i++)
        *DJ_PUSH(probe->arena, &roots) = dj_slice_of(getenv(variables[i]));
    dj_slice nvcc = dj_path_real(probe, dj_path_of_program(probe, "nvcc"));
    if (!dj_slice_starts(nvcc, DJ_S("/usr/bin/")))
        *DJ_PUSH(probe->arena, &roots) = dj_path_parent(probe, dj_path_parent(probe, nvcc));
    return roots;
}

static void emit_copies(dj_probe *probe, const char *key, const places *copies, bool are_programs)
{
    dj_slices seen = {0};
    dj_emit_open(probe->out, key, '[');
    DJ_EACH (copy, copies) {
        if (!dj_paths_add_new(&seen, probe, copy->path))
            continue;
        dj_emit_open(probe->out, NULL, '{');
        dj_emit_path(probe->out, "path", copy->path);
        if (are_programs)
            dj_emit_text(probe->out, "version", version_in_tool(probe, copy->path));
        dj_emit_truth(probe->out, "xla_finds", copy->xla_looks);
        dj_emit_close(probe->out, '}');
    }
    dj_emit_close(probe->out, ']');
}

/* The first is the one that a build would use. Debian's /usr/bin/nvcc is only a script. */
static void emit_toolkits(dj_probe *probe)
{
    dj_slices compilers = dj_paths_under(probe, dj_slice_of(getenv("CUDA_HOME")), "bin/nvcc");
    dj_slice on_path = dj_path_of_program(probe, "nvcc");
    dj_slice behind_script = dj_path_system(probe, "/usr/lib/nvidia-cuda-toolkit/bin/nvcc");
    bool is_script = dj_slice_equal(on_path, dj_path_system(probe, "/usr/bin/nvcc")) &&
                     dj_path_exists(behind_script);
    *DJ_PUSH(probe->arena, &compilers) = is_script ? behind_script : on_path;
    dj_slices roots = dj_toolkit_roots(probe);
    DJ_EACH (root, &roots)
        if (root->len)
            *DJ_PUSH(probe->arena, &compilers) = dj_path_join(probe, *root, "bin/nvcc");

    dj_slices seen = {0};
    dj_slice first = {0};
    dj_emit_open(probe->out, "toolkits", '[');
    DJ_EACH (compiler, &compilers) {
        if (!dj_paths_add_new(&seen, probe, *compiler))
            continue;
        dj_slice version = version_in_tool(probe, *compiler);
        first = seen.count == 1 ? version : first;
        dj_emit_open(probe->out, NULL, '{');
        dj_emit_path(probe->out, "path", *compiler);
        dj_emit_text(probe->out, "version", version);
        dj_emit_close(probe->out, '}');
    }
    dj_emit_close(probe->out, ']');
    dj_emit_text(probe->out, "toolkit_cuda", first);
}

void dj_probe_toolkits(dj_probe *probe)
{
    places ptxas = copies_of(probe, "bin/ptxas", "ptxas");
    places libdevice = copies_of(probe, "nvvm/libdevice/libdevice.10.bc", NULL);
    add_all(&libdevice, probe, dj_paths_under(probe, DJ_S("."), "libdevice.10.bc"), true);
    dj_slices roots = dj_toolkit_roots(probe);
    DJ_EACH (root, &roots)
        add_all(&libdevice, probe, dj_paths_under(probe, *root, "{lib,libdevice}/libdevice.10.bc"),
                false);
    emit_toolkits(probe);
    emit_copies(probe, "ptxas", &ptxas, true);
    emit_copies(probe, "libdevice", &libdevice, false);
}

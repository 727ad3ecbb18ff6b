/*
 * Every copy of CUDA's libraries, and which one the loader would pick for a soname. Its order is a
 * conda Python's own RPATH, LD_LIBRARY_PATH, ld.so.cache, then the default folders. The copies in
 * pip packages are on none of those: a framework loads them by their full path.
 */
#include "probe/files.h"

enum {
    MAX_COPIES = 200,
    /* The layout of glibc's "new" ld.so.cache. */
    CACHE_COUNT_AT = 20,
    CACHE_ENTRIES_AT = 48,
    CACHE_ENTRY_SIZE = 24,
    CACHE_PATH_AT = 8
};

static const struct family {
    const char *library;
    const char *package; /* on PyPI, before any "-cu12" */
} FAMILIES[] = {{"libcudart", "nvidia-cuda-runtime"},
                {"libcudnn", "nvidia-cudnn"},
                {"libcublas", "nvidia-cublas"},
                {"libcublasLt", "nvidia-cublas"},
                {"libcusparse", "nvidia-cusparse"},
                {"libcusparseLt", "nvidia-cusparselt"},
                {"libcusolver", "nvidia-cusolver"},
                {"libcufft", "nvidia-cufft"},
                {"libcurand", "nvidia-curand"},
                {"libcupti", "nvidia-cuda-cupti"},
                {"libnvrtc", "nvidia-cuda-nvrtc"},
                {"libnvJitLink", "nvidia-nvjitlink"},
                {"libnccl", "nvidia-nccl"},
                {"libcuda", ""},
                {"libEGL", ""},
                {"libEGL_nvidia", ""}};

typedef struct {
    dj_slice name, version, path, real;
    const char *place;
    bool loads;
} copy;

typedef DJ_ARRAY(copy) copies;

static const struct family *family_of(dj_slice name)
{
    dj_slice stem = dj_slice_range(name, 0, dj_slice_find(name, DJ_S(".so")));
    for (size_t i = 0; i < DJ_COUNT(FAMILIES); i++)
        if (dj_slice_equal(stem, dj_slice_of(FAMILIES[i].library)))
            return &FAMILIES[i];
    return NULL;
}

/* libcudnn.so.8, or the two-part sonames up to CUDA 11: libcudart.so.11.0, libnvrtc.so.11.2. */
static bool is_soname(dj_slice name)
{
    dj_slice rest = dj_slice_from(name, dj_slice_find(name, DJ_S(".so")));
    int64_t major = 0;
    int64_t minor = 0;
    if (!dj_take_prefix(&rest, DJ_S(".so.")) || !dj_take_number(&major, &rest))
        return dj_slice_equal(name, DJ_S("libcuda.so"));
    return !rest.len || (major > 1 && major <= 11 && dj_take_prefix(&rest, DJ_S(".")) &&
                         dj_slice_to_number(&minor, rest));
}

/* The cu11 and cu12 packages share their folders, and so the soname's major decides. */
static dj_slice version_from_pip(dj_probe *probe, dj_slice name)
{
    dj_slice major = dj_slice_from(name, dj_slice_find(name, DJ_S(".so.")) + strlen(".so."));
    dj_slice version = {0};
    major = dj_slice_range(major, 0, dj_slice_find_char(major, '.'));
    DJ_EACH (package, &probe->packages) {
        dj_slice rest = package->name;
        if (dj_take_prefix(&rest, dj_slice_of(family_of(name)->package)) &&
            (!rest.len || dj_slice_starts(rest, DJ_S("-cu1"))) &&
            (!version.len ||
             (dj_slice_starts(package->version, major) && !dj_slice_starts(version, major))))
            version = package->version;
    }
    return version;
}

static dj_slice version_of(dj_probe *probe, const copy *library)
{
    dj_slice file = dj_path_name(library->real);
    if (file.len > library->name.len && !dj_slice_starts(file, DJ_S("libEGL.")))
        return dj_first_version(file);
    DJ_EACH (site, &probe->sites)
        if (dj_slice_starts(library->real, dj_path_join(probe, *site, "nvidia/")))
            return version_from_pip(probe, library->name);
    return (dj_slice){0};
}

static void add_copy(copies *all, dj_probe *probe, dj_slice path, const char *place, bool searched)
{
    copy library = {.name = dj_path_name(path), .path = path, .place = place, .loads = searched};
    if (!family_of(library.name) || !is_soname(library.name) || all->count == MAX_COPIES)
        return;
    library.real = dj_path_real(probe, path);
    DJ_EACH (earlier, all) {
        if (!dj_slice_equal(earlier->name, library.name))
            continue;
        if (dj_slice_equal(earlier->real, library.real))
            return;
        library.loads = library.loads && !earlier->loads;
    }
    library.version = version_of(probe, &library);
    if (library.real.len)
        *DJ_PUSH(probe->arena, all) = library;
}

static void add_folders(copies *all, dj_probe *probe, dj_slices folders, const char *place,
                        bool searched)
{
    DJ_EACH (folder, &folders) {
        dj_slices files = dj_paths_under(probe, *folder, "lib[cnE]*.so*");
        DJ_EACH (file, &files)
            add_copy(all, probe, *file, place, searched);
    }
}

static size_t number_at(dj_slice cache, size_t at)
{
    uint32_t number = 0;
    if (at + sizeof number <= cache.len)
        memcpy(&number, cache.ptr + at, sizeof number);
    return number;
}

static void add_cached(copies *all, dj_probe *probe)
{
    dj_slice cache = dj_read_small(probe, dj_path_system(probe, "/etc/ld.so.cache"));
    cache = dj_slice_from(cache, dj_slice_find(cache, DJ_S("glibc-ld.so.cache1.1")));
    size_t count = DJ_MIN(number_at(cache, CACHE_COUNT_AT), cache.len / CACHE_ENTRY_SIZE);
    for (size_t i = 0; i < count; i++) {
        size_t at = number_at(cache, CACHE_ENTRIES_AT + i * CACHE_ENTRY_SIZE + CACHE_PATH_AT);
        dj_slice path = dj_slice_of(at < cache.len ? cache.ptr + at : "");
        if (family_of(dj_path_name(path)) && !dj_slice_has(path, DJ_S("i386")))
            add_copy(all, probe, dj_path_system(probe, path.ptr), "system", true);
    }
}

static copies find_copies(dj_probe *probe)
{
    copies all = {0};
    dj_slices conda = dj_paths_under(probe, dj_slice_of(getenv("CONDA_PREFIX")), "lib");
    add_folders(&all, probe, conda, "conda", true);
    add_folders(&all, probe, dj_paths_in_variable(probe, "LD_LIBRARY_PATH"), "LD_LIBRARY_PATH",
                true);
    add_cached(&all, probe);
    add_folders(&all, probe, dj_paths_system(probe, "/{,usr/}lib{/{x86_64,aarch64}-linux-gnu,64,}"),
                "system", true);
    DJ_EACH (site, &probe->sites)
        add_folders(&all, probe, dj_paths_under(probe, *site, "{nvidia/*,torch,cusparselt}/lib"),
                    "pip", false);
    dj_slices roots = dj_toolkit_roots(probe);
    DJ_EACH (root, &roots)
        add_folders(&all, probe, dj_paths_under(probe, *root, "{lib64,lib,targets/*/lib}"),
                    "system", false);
    add_folders(&all, probe, dj_paths_system(probe, "/usr/lib/wsl/lib"), "system", false);
    return all;
}

/* The copy that a Python program would end up with: its own package's, else the loader's. */
static dj_slice version_in_use(const copies *all, const char *library)
{
    const copy *loaded = NULL;
    DJ_EACH (one, all) {
        if (strcmp(family_of(one->name)->library, library) != 0)
            continue;
        if (strcmp(one->place, "pip") == 0)
            return one->version;
        loaded = !loaded && one->loads ? one : loaded;
    }
    return loaded ? loaded->version : (dj_slice){0};
}

void dj_probe_libraries(dj_probe *probe)
{
    copies all = find_copies(probe);
    dj_emit_text(probe->out, "runtime_cuda", version_in_use(&all, "libcudart"));
    dj_emit_text(probe->out, "cudnn", version_in_use(&all, "libcudnn"));
    dj_emit_open(probe->out, "libraries", '[');
    DJ_EACH (library, &all) {
        dj_emit_open(probe->out, NULL, '{');
        dj_emit_text(probe->out, "name", library->name);
        dj_emit_text(probe->out, "version", library->version);
        dj_emit_path(probe->out, "path", library->path);
        dj_emit_string(probe->out, "place", library->place);
        dj_emit_truth(probe->out, "loads", library->loads);
        dj_emit_close(probe->out, '}');
    }
    dj_emit_close(probe->out, ']');
}

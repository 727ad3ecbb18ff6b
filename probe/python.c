/* The active Python environment, read from its files: importing a framework could take minutes. */
#include "probe/files.h"

static const char *const REPORTED[] = {
    "torch",      "torchvision",       "torchaudio",        "tensorflow",  "keras",     "jax",
    "jaxlib",     "jax-cuda12-plugin", "jax-cuda13-plugin", "onnxruntime", "triton",    "vllm",
    "sglang",     "transformers",      "diffusers",         "accelerate",  "deepspeed", "xformers",
    "flash-attn", "flashinfer",        "bitsandbytes",      "ctranslate2", "tensorrt",  "ray",
    "numpy"};

/* The folder above the interpreter's "bin". A venv's interpreter is a link, not to be followed. */
static dj_slice active_prefix(dj_probe *probe)
{
    const char *chosen = getenv("VIRTUAL_ENV") ? getenv("VIRTUAL_ENV") : getenv("CONDA_PREFIX");
    if (chosen && chosen[0])
        return dj_slice_of(chosen);
    dj_slice python = dj_path_of_program(probe, "python");
    python = python.len ? python : dj_path_of_program(probe, "python3");
    dj_slice prefix = dj_path_parent(probe, dj_path_parent(probe, python));
    if (!python.len || dj_path_exists(dj_path_join(probe, prefix, "pyvenv.cfg")))
        return prefix;
    if (!dj_slice_equal(dj_path_name(dj_path_parent(probe, python)), DJ_S("shims")))
        return dj_path_parent(probe, dj_path_parent(probe, dj_path_real(probe, python)));
    /* pyenv's shim stands for the release that is chosen in a variable or a file. */
    dj_slice choices[] = {dj_slice_of(getenv("PYENV_VERSION")),
                          dj_read_small(probe, DJ_S(".python-version")),
                          dj_read_small(probe, dj_path_join(probe, prefix, "version"))};
    dj_slice release;
    for (size_t i = 0; i < DJ_COUNT(choices); i++)
        if (dj_take_word(&release, &choices[i]))
            return dj_arena_format(probe->arena, "%s/versions/%.*s", prefix.ptr, DJ_FMT(release));
    return (dj_slice){0};
}

/* "3.11", from the interpreter's real name or else from the library's folder. */
static dj_slice release_of(dj_probe *probe, dj_slice prefix)
{
    dj_slice python = dj_path_real(probe, dj_path_join(probe, prefix, "bin/python3"));
    dj_slice release = dj_first_version(dj_path_name(python));
    dj_slices folders = dj_paths_under(probe, prefix, "lib/python[23].*");
    if (!release.len && folders.count)
        release = dj_first_version(dj_path_name(dj_path_real(probe, folders.items[0])));
    return release;
}

static void add_sites(dj_probe *probe, dj_slice prefix, dj_slice release)
{
    dj_slice pattern = dj_arena_format(
        probe->arena, "{local/,}lib{,64}/python{%.*s,3}/{site,dist}-packages", DJ_FMT(release));
    dj_slices sites = dj_paths_under(probe, prefix, pattern.ptr);
    DJ_EACH (site, &sites)
        dj_paths_add_new(&probe->sites, probe, *site);
}

/* In the order of sys.path. Returns the prefix that the interpreter itself is installed in. */
static dj_slice find_sites(dj_probe *probe, dj_slice prefix, dj_slice release)
{
    dj_slice venv = dj_read_small(probe, dj_path_join(probe, prefix, "pyvenv.cfg"));
    dj_slice base = venv.len ? dj_path_parent(probe, dj_line_after(venv, "home =")) : prefix;
    dj_slices extra = dj_paths_in_variable(probe, "PYTHONPATH");
    DJ_EACH (folder, &extra)
        dj_paths_add_new(&probe->sites, probe, *folder);
    if (venv.len)
        add_sites(probe, prefix, release);
    if (venv.len && !dj_slice_has(venv, DJ_S("include-system-site-packages = true")))
        return base;
    if (!getenv("PYTHONNOUSERSITE") && probe->out->home.len)
        add_sites(probe, dj_path_join(probe, probe->out->home, ".local"), release);
    add_sites(probe, base, release);
    return base;
}

/* From "nvidia_cudnn_cu12-9.1.0.70.dist-info" or "torch-1.10.1-py3.9.egg-info". */
static void add_package(dj_probe *probe, dj_slice site, dj_slice folder)
{
    static const char *const variants[] = {"-gpu", "-cpu", "-rocm", "-python"};
    dj_slice rest = dj_slice_range(folder, 0, dj_slice_find_last_char(folder, '.'));
    dj_slice name;
    dj_slice version;
    if (!dj_take_field(&name, &rest, '-') || !dj_take_field(&version, &rest, '-'))
        return;
    char *plain = dj_arena_bytes(probe->arena, name.len + 1);
    for (size_t i = 0; i < name.len; i++)
        plain[i] = name.ptr[i] == '_' ? '-' : dj_lower(name.ptr[i]);
    name.ptr = plain;
    for (size_t i = 0; i < DJ_COUNT(variants); i++)
        if (dj_slice_ends(name, dj_slice_of(variants[i])))
            name.len -= strlen(variants[i]);
    *DJ_PUSH(probe->arena, &probe->packages) = (dj_python_package){name, version, site};
}

static dj_python_package *package_named(dj_probe *probe, const char *name)
{
    DJ_EACH (package, &probe->packages)
        if (dj_slice_equal(package->name, dj_slice_of(name)))
            return package;
    return NULL;
}

/* What is between the first single or double quotes. */
static dj_slice quoted_in(dj_slice text)
{
    size_t start = DJ_MIN(dj_slice_find_char(text, '\''), dj_slice_find_char(text, '"'));
    if (start == DJ_NOWHERE)
        return (dj_slice){0};
    dj_slice rest = dj_slice_from(text, start + 1);
    return dj_slice_range(rest, 0, dj_slice_find_char(rest, text.ptr[start]));
}

/* PyPI's metadata leaves out the "+cu121" that torch/version.py has. */
static dj_slice torch_build(dj_probe *probe)
{
    dj_python_package *torch = package_named(probe, "torch");
    if (!torch)
        return (dj_slice){0};
    dj_slice text = dj_read_small(probe, dj_path_join(probe, torch->site, "torch/version.py"));
    dj_slice version = quoted_in(dj_line_after(text, "__version__"));
    dj_slice cuda = dj_line_after(text, "cuda");
    dj_slice rocm = dj_first_version(dj_line_after(text, "hip"));
    if (version.len)
        torch->version = version;
    dj_emit_text(probe->out, "build_rocm", rocm);
    return dj_slice_ends(cuda, DJ_S("None")) ? DJ_S("none") : dj_first_version(cuda);
}

static dj_slice tensorflow_build(dj_probe *probe)
{
    const dj_python_package *package = package_named(probe, "tensorflow");
    dj_slices files = dj_paths_under(probe, package ? package->site : (dj_slice){0},
                                     "tensorflow{_core,}/python/platform/build_info.py");
    dj_slice text = files.count ? dj_read_small(probe, files.items[0]) : (dj_slice){0};
    if (dj_slice_has(text, DJ_S("'is_cuda_build', False")) ||
        dj_slice_has(text, DJ_S("is_cuda_build = False")))
        return DJ_S("none");
    size_t at = dj_slice_find(text, DJ_S("cuda_version"));
    return at == DJ_NOWHERE ? (dj_slice){0}
                            : dj_first_version(dj_slice_range(
                                  text, at, at + sizeof "cuda_version_number = '10.0'"));
}

/* JAX's wheels name only the major version. */
static dj_slice jax_build(dj_probe *probe, dj_slice prefix)
{
    const dj_python_package *jaxlib = package_named(probe, "jaxlib");
    if (!jaxlib)
        return (dj_slice){0};
    dj_slices marks = dj_paths_under(probe, prefix, "conda-meta/jaxlib-*-cuda1*.json");
    *DJ_PUSH(probe->arena, &marks) = jaxlib->version;
    DJ_EACH (package, &probe->packages)
        if (dj_slice_starts(package->name, DJ_S("jax-cuda")))
            *DJ_PUSH(probe->arena, &marks) = package->name;
    DJ_EACH (mark, &marks) {
        dj_slice name = dj_path_name(*mark);
        size_t at = dj_slice_find(name, DJ_S("cuda1"));
        if (at != DJ_NOWHERE)
            return dj_slice_range(name, at + strlen("cuda"), at + strlen("cuda12"));
    }
    return DJ_S("none");
}

static void emit_builds(dj_probe *probe, dj_slice prefix)
{
    static const char *const names[] = {"torch", "tensorflow", "jax"};
    dj_slice builds[] = {torch_build(probe), tensorflow_build(probe), jax_build(probe, prefix)};
    dj_slice only = {0};
    size_t installed = 0;
    dj_emit_open(probe->out, "builds", '{');
    for (size_t i = 0; i < DJ_COUNT(names); i++) {
        dj_emit_text(probe->out, names[i], builds[i]);
        installed += builds[i].len || package_named(probe, names[i]);
        only = builds[i].len ? builds[i] : only;
    }
    dj_emit_close(probe->out, '}');
    if (installed == 1)
        dj_emit_text(probe->out, "build_cuda", only);
}

void dj_probe_python(dj_probe *probe)
{
    dj_slice prefix = active_prefix(probe);
    dj_slice release = prefix.len ? release_of(probe, prefix) : prefix;
    if (!release.len)
        return;
    dj_slice base = find_sites(probe, prefix, release);
    DJ_EACH (site, &probe->sites) {
        dj_slices folders = dj_paths_under(probe, *site, "*.{dist,egg}-info");
        DJ_EACH (folder, &folders)
            add_package(probe, *site, dj_path_name(*folder));
    }
    dj_slice header =
        dj_arena_format(probe->arena, "include/python%.*s*/Python.h", DJ_FMT(release));
    dj_emit_text(probe->out, "python", release);
    dj_emit_path(probe->out, "python_prefix", prefix);
    dj_emit_truth(probe->out, "python_headers", dj_paths_under(probe, base, header.ptr).count);
    emit_builds(probe, prefix);
    dj_emit_open(probe->out, "frameworks", '{');
    for (size_t i = 0; i < DJ_COUNT(REPORTED); i++) {
        const dj_python_package *package = package_named(probe, REPORTED[i]);
        if (package)
            dj_emit_text(probe->out, REPORTED[i], package->version);
    }
    dj_emit_close(probe->out, '}');
}

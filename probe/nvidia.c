#include "probe/nvidia.h"

#include "kb/base/slice.h"

#include <dlfcn.h>
#include <link.h>

enum {
    NO_SUCH_FUNCTION = 13, /* NVML's own code for it */
    UUID_BYTES = 16
};

static int absent(void)
{
    return NO_SUCH_FUNCTION;
}

/* Older drivers lack some functions, and then the call fails like any other. */
#define CALL(library, name, parameters, ...)                                                       \
    (dlsym(library, name) ? ((int(*) parameters)dlsym(library, name))(__VA_ARGS__) : absent())

static void *load(dj_driver_report *report, const char *soname)
{
    void *library = dlopen(soname, RTLD_NOW);
    struct link_map *map = NULL;
    if (!library)
        report->state = DJ_DRIVER_MISSING;
    else if (dlinfo(library, RTLD_DI_LINKMAP, &map) == 0)
        snprintf(report->path, sizeof report->path, "%s", map->l_name);
    return library;
}

/* Keeps the first error; false if this is one. */
static bool check(dj_driver_report *report, int result)
{
    if (!report->error)
        report->error = result;
    return result == 0;
}

static void read_nvml_gpu(dj_nvidia_gpu *gpu, void *nvml, void *device)
{
    unsigned pending = 0;
    CALL(nvml, "nvmlDeviceGetName", (void *, char *, unsigned), device, gpu->name, DJ_NVIDIA_TEXT);
    CALL(nvml, "nvmlDeviceGetUUID", (void *, char *, unsigned), device, gpu->uuid, DJ_NVIDIA_TEXT);
    CALL(nvml, "nvmlDeviceGetCudaComputeCapability", (void *, int *, int *), device, &gpu->major,
         &gpu->minor);
    CALL(nvml, "nvmlDeviceGetMemoryInfo", (void *, dj_nvml_memory *), device, &gpu->memory);
    gpu->has_mode =
        CALL(nvml, "nvmlDeviceGetComputeMode", (void *, int *), device, &gpu->mode) == 0;
    gpu->has_mig = CALL(nvml, "nvmlDeviceGetMigMode", (void *, unsigned *, unsigned *), device,
                        &gpu->mig, &pending) == 0;
}

void dj_ask_nvml(dj_driver_report *report)
{
    void *nvml = load(report, "libnvidia-ml.so.1");
    unsigned count = 0;
    if (!nvml)
        return;
    if (check(report, CALL(nvml, "nvmlInit_v2", (void)))) {
        CALL(nvml, "nvmlSystemGetDriverVersion", (char *, unsigned), report->version,
             DJ_NVIDIA_TEXT);
        CALL(nvml, "nvmlSystemGetCudaDriverVersion", (int *), &report->cuda);
        check(report, CALL(nvml, "nvmlDeviceGetCount_v2", (unsigned *), &count));
    }
    for (unsigned i = 0; i < DJ_MIN(count, (unsigned)DJ_NVIDIA_MAX_GPUS); i++) {
        void *device = NULL;
        if (!check(report,
                   CALL(nvml, "nvmlDeviceGetHandleByIndex_v2", (unsigned, void **), i, &device)))
            continue;
        read_nvml_gpu(&report->gpus[report->count], nvml, device);
        report->count++;
    }
    report->state = report->error ? DJ_DRIVER_FAILED : DJ_DRIVER_OK;
}

/* None of these calls makes a context, so none takes memory on the card. */
static void read_cuda_gpu(dj_nvidia_gpu *gpu, void *cuda, int device)
{
    size_t bytes = 0;
    unsigned char uuid[UUID_BYTES];
    CALL(cuda, "cuDeviceGetName", (char *, int, int), gpu->name, DJ_NVIDIA_TEXT, device);
    CALL(cuda, "cuDeviceGetAttribute", (int *, int, int), &gpu->major, DJ_CUDA_CAPABILITY_MAJOR,
         device);
    CALL(cuda, "cuDeviceGetAttribute", (int *, int, int), &gpu->minor, DJ_CUDA_CAPABILITY_MINOR,
         device);
    CALL(cuda, "cuDeviceTotalMem_v2", (size_t *, int), &bytes, device);
    gpu->memory.total = bytes;
    if (CALL(cuda, "cuDeviceGetUuid", (unsigned char *, int), uuid, device) != 0)
        return;
    /* In NVML's spelling. */
    char *end = gpu->uuid + snprintf(gpu->uuid, sizeof gpu->uuid, "GPU");
    for (size_t i = 0; i < UUID_BYTES; i++)
        end += snprintf(end, sizeof "-ff", "%s%02x", i != 2 && i <= 10 && i % 2 == 0 ? "-" : "",
                        uuid[i]);
}

void dj_ask_cuda(dj_driver_report *report)
{
    void *cuda = load(report, "libcuda.so.1");
    int count = 0;
    if (!cuda)
        return;
    CALL(cuda, "cuDriverGetVersion", (int *), &report->cuda);
    if (check(report, CALL(cuda, "cuInit", (unsigned), 0)))
        check(report, CALL(cuda, "cuDeviceGetCount", (int *), &count));
    for (int i = 0; i < DJ_MIN(count, DJ_NVIDIA_MAX_GPUS); i++) {
        int device = 0;
        if (!check(report, CALL(cuda, "cuDeviceGet", (int *, int), &device, i)))
            continue;
        read_cuda_gpu(&report->gpus[report->count], cuda, device);
        report->count++;
    }
    report->state = report->error ? DJ_DRIVER_FAILED : DJ_DRIVER_OK;
}

/* What tools and programs print about drivers, toolkits, builds and the system. */
#include "kb/env/reading.h"

#define IS "^[ \\t*]*[:=][ \\t*]*"
#define VERSION "(\\d{1,3}(?:\\.\\d{1,3}){1,3})"
#define DRIVER "(\\d{3}\\.\\d{1,3}(?:\\.\\d{1,3})?)"
#define RELEASE "v?(\\d+\\.\\d+[\\w.+]{0,40}?)\\.?(?![\\w.+])"
/* An issue form's answer, under its heading or after a colon. */
#define ANSWER "^(?: \\([^)\\n]*\\))?[ \\t*:]*\\s*(?:tf ?|tensorflow ?)?"

/* 12040 is CUDA 12.4. */
static void read_packed_cuda(dj_reading *reading, const dj_cue *cue, const dj_captures *found)
{
    int64_t packed = 0;
    dj_slice_to_number(&packed, found->group[1]);
    dj_slice version =
        dj_arena_format(reading->arena, "%d.%d", (int)packed / 1000, (int)packed % 1000 / 10);
    dj_reading_set(reading, cue->key, version, cue->weight);
}

/* 8902 is cuDNN 8.9.2; from release 9 on there is one digit more, and 91002 is 9.10.2. */
static void read_packed_cudnn(dj_reading *reading, const dj_cue *cue, const dj_captures *found)
{
    int64_t packed = 0;
    dj_slice_to_number(&packed, found->group[1]);
    int major = packed < 10000 ? 1000 : 10000;
    dj_slice version = dj_arena_format(reading->arena, "%d.%d.%d", (int)packed / major,
                                       (int)packed % major / 100, (int)packed % 100);
    dj_reading_set(reading, cue->key, version, cue->weight);
}

/* For a cue whose key is "NAME=VALUE". */
static void read_constant(dj_reading *reading, const dj_cue *cue, const dj_captures *found)
{
    (void)found;
    dj_slice value = dj_slice_of(cue->key);
    dj_slice name = {0};
    dj_take_field(&name, &value, '=');
    dj_reading_set(reading, dj_arena_copy(reading->arena, name).ptr, value, cue->weight);
}

/* XLA's account of a device: "(Driver: 13.0.0[580.126.9]; Runtime: 12.8.0; Toolkit: ..." */
static void read_xla_versions(dj_reading *reading, const dj_cue *cue, const dj_captures *found)
{
    static const char *const keys[] = {"driver_max_cuda", "driver_version", "runtime_cuda",
                                       "build_cuda", "cudnn"};
    for (size_t i = 0; i < DJ_COUNT(keys); i++)
        if (!dj_slice_starts(found->group[i + 1], DJ_S("0.")))
            dj_reading_set(reading, keys[i], found->group[i + 1], cue->weight);
}

/* Under WSL the tool has a Linux number of three parts, and the driver a Windows one of two. */
#define WSL_HEADER "^\\d+\\.\\d+\\.\\d+ +Driver Version: \\d+\\.\\d+ "

/* collect_env's line, and not an issue form's. */
#define OS_LINE "\\A[\\s>]*OS *: (\\w[^\\n(]{2,60})[^\\n]*\\n[\\s>]*GCC version"

#define CUE(phrase, pattern, weight, key)                                                          \
    {                                                                                              \
        phrase, DJ_PATTERN(pattern), DJ_WEIGHT_##weight, key, NULL                                 \
    }
#define CUE_WITH(read, phrase, pattern, weight, key)                                               \
    {                                                                                              \
        phrase, DJ_PATTERN(pattern), DJ_WEIGHT_##weight, key, read                                 \
    }
#define SIGN(phrase, pattern, weight, fact) CUE_WITH(read_constant, phrase, pattern, weight, fact)

dj_cue dj_machine_cues[] = {
    CUE("Driver Version", "^[ \\t*:=]+" DRIVER, REPORTED, "driver_version"),
    CUE("KMD Version", IS DRIVER, REPORTED, "driver_version"),
    CUE("Kernel Module ", "^(?:for \\w+)? *" DRIVER, LISTED, "driver_version"),
    CUE("Kernel Module ", "^(?:for \\w+)? *" DRIVER, REPORTED, "kernel_module"),
    CUE("kernel reported version is", IS DRIVER, REPORTED, "kernel_module"),
    CUE("libcuda reported version is", IS DRIVER, REPORTED, "driver_library"),
    CUE("NVML library version", IS DRIVER, REPORTED, "driver_library"),
    CUE("Driver Version", IS "[\\d.]+\\s+CUDA Version *: *" VERSION, EXACT, "driver_max_cuda"),
    CUE("CUDA UMD Version", IS VERSION, EXACT, "driver_max_cuda"),
    CUE("driver's CUDA version is ", "^" VERSION, REPORTED, "driver_max_cuda"),
    CUE("CUDA Driver Version / Runtime", "^ Version +" VERSION, REPORTED, "driver_max_cuda"),
    CUE_WITH(read_packed_cuda, "too old (found version ", "^(\\d{4,5})\\)", REPORTED,
             "driver_max_cuda"),
    CUE_WITH(read_packed_cuda, "] Driver: ", "^(\\d{4,5}) \\(", REPORTED, "driver_max_cuda"),
    CUE_WITH(read_xla_versions, "(Driver: ",
             "^(\\d+\\.\\d+)[\\d.]*(?:\\[" DRIVER "\\])?; Runtime: " VERSION "; Toolkit: " VERSION
             "(?:; DNN: " VERSION ")?",
             EXACT, NULL),

    CUE("compilation tools, release ", "^[\\d.]+, V" VERSION, EXACT, "toolkit_cuda"),
    /* PyTorch's collect_env means the system's nvcc by this. */
    CUE("CUDA runtime version", "\\A[\\s>]*CUDA runtime version *: *" VERSION, REPORTED,
        "toolkit_cuda"),
    CUE("The detected CUDA version (", "^" VERSION, EXACT, "toolkit_cuda"),
    CUE("CUDA compiler identification is NVIDIA ", "^" VERSION, REPORTED, "toolkit_cuda"),
    /* A container's banner, or the toolkit's version.txt. */
    CUE("CUDA Version ", "\\A[\\s>]*CUDA Version (\\d+\\.\\d+\\.\\d+) *\\r?(?:\\n|$)", LISTED,
        "toolkit_cuda"),

    CUE("CUDA used to build PyTorch", IS VERSION, EXACT, "build_cuda"),
    SIGN("CUDA used to build PyTorch", IS "None", EXACT, "build_cuda=none"),
    CUE("ROCM used to build PyTorch", IS "(\\d+\\.\\d+)", EXACT, "build_rocm"),
    CUE("used to compile", "^\\s+PyTorch \\(" VERSION, EXACT, "build_cuda"),
    CUE("supports CUDA capabilities", "^\\s+((?:(?:sm|compute)_\\d+[af]? ?)+)", EXACT,
        "build_archs"),
    CUE("opened dynamic library libcudart.so.", "^((?:9|10)\\.\\d)\\b", LISTED, "build_cuda"),
    CUE("opened CUDA library libcublas.so.", "^((?:8|9|10)\\.\\d) ", LISTED, "build_cuda"),
    CUE("CUDA Driver Version / Runtime", "^ Version +[\\d.]+ / " VERSION, LISTED, "runtime_cuda"),

    CUE_WITH(read_packed_cudnn, "Loaded cuDNN version ", "^(\\d{4,6})\\b", EXACT, "cudnn"),
    CUE("Loaded runtime CuDNN library", IS VERSION, EXACT, "cudnn"),
    CUE("] cudnn version", IS VERSION, EXACT, "cudnn"),
    CUE("freeMemory: ", "^([\\d.]+ ?[KMG]iB)", REPORTED, "gpu_free_mib"),
    CUE("] Memory usage: ", "^(\\d+ bytes) free", EXACT, "gpu_free_mib"),

    CUE("PyTorch version", "^(?: \\(GPU\\?\\))?[ \\t*]*:[ \\t*]*" RELEASE, REPORTED,
        "frameworks.torch"),
    CUE("vLLM Version", IS RELEASE, REPORTED, "frameworks.vllm"),
    CUE("vLLM API server version ", "^" RELEASE, EXACT, "frameworks.vllm"),
    CUE("LLM engine (", "^" RELEASE, EXACT, "frameworks.vllm"),
    CUE("TensorFlow version", ANSWER RELEASE, HINT, "frameworks.tensorflow"),
    CUE("ONNX Runtime version", "^(?: or Commit ID)?[ \\t*:]*\\s*" RELEASE, HINT,
        "frameworks.onnxruntime"),
    CUE("transformers` version", IS RELEASE, REPORTED, "frameworks.transformers"),

    CUE("Python version", IS "(\\d\\.\\d+\\.\\d+) [(|]", REPORTED, "python"),
    CUE("Libc version", IS "glibc-" VERSION, REPORTED, "glibc"),
    CUE("OS: ", OS_LINE, REPORTED, "os"),
    CUE("OS  ", OS_LINE, REPORTED, "os"),
    CUE("uname_result(system='", "^(\\w+)'", LISTED, "os"),
    SIGN("NVIDIA UNIX ", "^", HINT, "os=Linux"),
    SIGN("TCC/WDDM", "^", LISTED, "os=Windows"),
    SIGN("Driver-Model |", "^", LISTED, "os=Windows"),
    SIGN("\\site-packages\\", "^", HINT, "os=Windows"),
    SIGN("microsoft-standard", "^", REPORTED, "wsl=true"),
    SIGN("NVIDIA-SMI ", WSL_HEADER, HINT, "wsl=true"),
    SIGN("== CUDA ==", "^", REPORTED, "container=true"),
    SIGN("NVIDIA Release ", "^\\d\\d\\.\\d\\d", REPORTED, "container=true"),

    /* Whose error it is. A traceback outweighs the log lines that a mere import prints. */
    SIGN("-packages/torch/", "^", REPORTED, "framework=torch"),
    SIGN("-packages\\torch\\", "^", REPORTED, "framework=torch"),
    SIGN("current PyTorch install", "^", REPORTED, "framework=torch"),
    SIGN("CUDA kernel errors might be", "^", REPORTED, "framework=torch"),
    SIGN("-packages/jax/", "^", REPORTED, "framework=jax"),
    SIGN("jaxlib.", "^(?:xla_extension|_jax)", REPORTED, "framework=jax"),
    SIGN("-packages/tensorflow", "^(?:_core)?/", REPORTED, "framework=tensorflow"),
    SIGN("tensorflow.python.", "^", REPORTED, "framework=tensorflow"),
    SIGN(" tensorflow/", "^(?:core|stream_executor|compiler)/", HINT, "framework=tensorflow"),
    SIGN("onnxruntime::", "^", REPORTED, "framework=onnxruntime"),
    SIGN("onnxruntime.capi.", "^", REPORTED, "framework=onnxruntime"),
    SIGN("-packages/cupy", "^", LISTED, "framework=cupy"),
    SIGN("ggml_cuda", "^", LISTED, "framework=ggml"),
    SIGN("ggml-cuda", "^", LISTED, "framework=ggml"),
    {0}};

/* The ways that GPUs are listed. All of a text's GPUs come from its weightiest listing. */
#include "kb/base/text.h"
#include "kb/env/reading.h"
#include "kb/env/tables.h"

/* The groups of every pattern here; "()" stands for one that a tool does not print. */
enum {
    INDICES = 1, /* "0", or "0,1,2,3" */
    NAME,
    TARGET, /* "8.6", "86", "8 minor: 6" or "gfx1100" */
    MEMORY,
    MODE
};

static dj_slice capability_of(dj_arena *arena, dj_slice text)
{
    int64_t major = 0;
    int64_t minor = 0;
    dj_take_number(&major, &text);
    while (text.len && !dj_is_digit(text.ptr[0]))
        text = dj_slice_from(text, 1);
    if (!dj_take_number(&minor, &text)) {
        minor = major % 10;
        major /= 10;
    }
    return dj_arena_format(arena, "%d.%d", (int)major, (int)minor);
}

/* Without the line break of a wrapped name. */
static dj_slice name_of(dj_arena *arena, dj_slice text)
{
    char *name = dj_arena_bytes(arena, text.len + 1);
    size_t length = 0;
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] != '\n' && text.ptr[i] != '\r')
            name[length++] = text.ptr[i];
    return dj_text_repair(arena, dj_slice_trim((dj_slice){name, length}));
}

static const char *mode_of(dj_slice text)
{
    if (dj_slice_starts(text, DJ_S("E.")))
        return "exclusive";
    return dj_slice_starts(text, DJ_S("P")) ? "prohibited" : "default";
}

static cJSON *describe(dj_arena *arena, const dj_cue *cue, const dj_captures *found)
{
    dj_slice name = name_of(arena, found->group[NAME]);
    dj_slice target = found->group[TARGET];
    dj_slice memory = found->group[MEMORY];
    dj_gpu_model model = dj_gpu_model_of(name);
    dj_slice vendor = model.vendor.len ? model.vendor : dj_slice_of(cue->key);
    if (!vendor.len || (cue->weight == DJ_WEIGHT_HINT && !model.target.len))
        return NULL;

    cJSON *gpu = dj_json_new_object(arena);
    int64_t mib = 0;
    dj_json_add_text(gpu, "vendor", vendor);
    if (name.len)
        dj_json_add_text(gpu, "name", name);
    if (dj_slice_starts(target, DJ_S("gfx")))
        dj_json_add_text(gpu, "gfx", target);
    else if (target.len && dj_slice_equal(vendor, DJ_S("nvidia")))
        dj_json_add_text(gpu, "compute_capability", capability_of(arena, target));
    if (dj_slice_has(memory, DJ_S("(0x")) && dj_take_number(&mib, &memory))
        dj_json_add_int(gpu, "memory_mib", mib / (int64_t)DJ_KIB);
    else if (dj_take_mib(&mib, &memory))
        dj_json_add_int(gpu, "memory_mib", mib);
    if (found->group[MODE].len)
        dj_json_add_string(gpu, "compute_mode", mode_of(found->group[MODE]));
    return gpu;
}

/* NULL if the place is taken, or a weightier listing has been seen. */
static cJSON **place_for(dj_reading *reading, int64_t index, dj_weight weight)
{
    if (weight < reading->gpu_weight || index >= DJ_MAX_GPUS)
        return NULL;
    return weight > reading->gpu_weight || !reading->gpus[index] ? &reading->gpus[index] : NULL;
}

static void put(dj_reading *reading, cJSON **place, cJSON *gpu, dj_weight weight)
{
    if (weight > reading->gpu_weight)
        memset(reading->gpus, 0, sizeof reading->gpus);
    reading->gpu_weight = weight;
    *place = gpu;
}

static void read_gpu(dj_reading *reading, const dj_cue *cue, const dj_captures *found)
{
    dj_slice indices = found->group[INDICES];
    int64_t index = 0;
    dj_take_number(&index, &indices);
    do {
        cJSON **place = place_for(reading, index, cue->weight);
        cJSON *gpu = place ? describe(reading->arena, cue, found) : NULL;
        if (gpu)
            put(reading, place, gpu, cue->weight);
    } while (dj_take_prefix(&indices, DJ_S(",")) && dj_take_number(&index, &indices));
}

/* rocminfo gives an agent's target before its name, and its memory a long way after both. */
static void read_agent(dj_reading *reading, const dj_cue *cue, const dj_captures *found)
{
    dj_captures in_order = *found;
    in_order.group[NAME] = found->group[TARGET];
    in_order.group[TARGET] = found->group[NAME];
    read_gpu(reading, cue, &in_order);
}

/* rocm-smi's table gives a row a card, and no names. */
static void read_rocm_smi(dj_reading *reading, const dj_cue *cue, const dj_captures *found)
{
    dj_slice rows = found->group[1];
    dj_captures row = {0};
    while (dj_take_line(&row.group[INDICES], &rows))
        read_gpu(reading, cue, &row);
}

#define SMI_ROW                                                                                    \
    "\\A[\\s>]*\\| *(\\d+) +([^|\\n]*?) +(?:On|Off|WDDM|TCC|MCDM) *\\|[^\\n]*()"                   \
    "(?:\\s*\\n[\\s>]*\\|[^|\\n]*\\| *\\d+MiB / *(\\d+MiB) *\\|[^|\\n]*?"                          \
    "(Default|E\\. \\w+|Prohibited))?"
#define CAPABILITY "(\\d\\d?\\.\\d)"
#define CARD "((?:NVIDIA|Tesla|GeForce|Quadro|GRID|TITAN)[\\w .()-]{1,60}?)"
/* One card, as a person names it: a line that names two says nothing of which failed. */
#define NAMED_CARD                                                                                 \
    "()((?i:(?:nvidia |geforce |tesla |quadro )*(?:[rg]tx ?a?\\d{3,4}(?: ?ti| super| ada)?|"       \
    "[ahvplt]\\d{1,3}[sg]?)))\\b(?![^\\n]*(?i:[rg]tx|\\b[ahv]\\d00))"

/* `vendor` is assumed for a name that the table lacks; with NULL, such a name is no GPU. */
#define CUE(phrase, pattern, weight, vendor)                                                       \
    {                                                                                              \
        phrase, DJ_PATTERN(pattern), DJ_WEIGHT_##weight, vendor, read_gpu                          \
    }

dj_cue dj_gpu_cues[] = {
    CUE(" Off |", SMI_ROW, EXACT, "nvidia"),
    CUE(" On |", SMI_ROW, EXACT, "nvidia"),
    CUE(" N/A |", SMI_ROW, EXACT, "nvidia"),
    {"Agent ",
     DJ_PATTERN("^(\\d+)\\s+\\*+\\s+Name: +(gfx\\w+)\\s(?:[^*]*?Marketing Name: *([^\\n]{0,60}))?"
                "(?:[^*]*?COARSE GRAINED\\s+Size: +(\\d+\\(0x))?"),
     DJ_WEIGHT_EXACT, "amd", read_agent},
    {"Concise Info", DJ_PATTERN("^[ =]+\\s+(?:[^\\d\\n][^\\n]*\\n){1,4}((?:\\d+ [^\\n]*\\n?)+)"),
     DJ_WEIGHT_LISTED, "amd", read_rocm_smi},

    /* collect_env and its kin, nvidia-smi -L and -q, and PyTorch's device properties */
    CUE("GPU ",
        "^(\\d+(?:,\\d+)*): (\\w[\\w ./-]{2,60}?)(?: \\((?:UUID[^\\n]*|(gfx\\w+)[^\\n]*))?"
        " *\\r?(?:\\n|$)",
        REPORTED, NULL),
    CUE("GPU models and configuration", "^ *: ()([A-Z][\\w .-]{2,60}) \\((gfx\\w+)", REPORTED,
        "amd"),
    CUE("Product Name ", "^ *: ()" CARD " *\\r?\\n", LISTED, NULL),
    CUE("DeviceProperties(name='",
        "^()([^'\\n]{2,60})', major=(\\d\\d?, minor=\\d),(?: total_memory=(\\d+MB))?", LISTED,
        NULL),
    /* TensorFlow */
    CUE("Found device ",
        "^(\\d+) with properties:\\s+(?:pciBusID: \\S+ )?name: ([^\\n]{2,60}?)\\s"
        "(?:major: |computeCapability: )(\\d\\d?(?: minor: |\\.)\\d)"
        "(?:(?s:.{0,200}?)(?:totalMemory|deviceMemorySize|Total memory): ([\\d.]+[MG]iB))?",
        REPORTED, "nvidia"),
    CUE("device: ",
        "^(\\d+), name: ([^,]{2,60}), pci bus id: [^,]{1,20}, compute capability: " CAPABILITY,
        LISTED, "nvidia"),
    /* JAX and XLA */
    CUE("device info: ", "^()" CARD "-\\d+, \\d+ local", LISTED, NULL),
    CUE("StreamExecutor ",
        "^(?:device \\(|\\[)(\\d+)[)\\]]: ([^,\\n]{2,60}), Compute Capability " CAPABILITY, LISTED,
        "nvidia"),
    CUE("] Device: ", "^()" CARD " *\\r?\\n(?:[^\\n]*Compute Capability " CAPABILITY ")?", LISTED,
        "nvidia"),
    /* llama.cpp */
    CUE("Device ",
        "^(\\d+): ([^,\\n]{2,60})(?|, compute capability " CAPABILITY "|, (gfx\\w+)|\\r?\\n)",
        REPORTED, NULL),
    /* PyTorch's and vLLM's complaints */
    CUE(" with CUDA capability sm_", "\\A[^\\n]*?()" CARD " with CUDA capability sm_(\\d{2,3})",
        LISTED, "nvidia"),
    CUE("Found GPU",
        "^(\\d+) ([^\\n]{2,60}?) which is of (?:cuda|compute) capability "
        "(?:\\(CC\\) )?" CAPABILITY,
        LISTED, "nvidia"),
    CUE(" GPU has compute capability",
        "\\A[^\\n]*?()Your ([\\w .-]{2,60}?) GPU has compute capability " CAPABILITY, LISTED,
        "nvidia"),
    /* People */
    CUE("GPU model and memory", "^[ \\t*:]*\\s*" NAMED_CARD, HINT, NULL),
    CUE("GPU: ", "^" NAMED_CARD, HINT, NULL),
    CUE("GPU is ", "^(?:an? )?" NAMED_CARD, HINT, NULL),
    {0}};

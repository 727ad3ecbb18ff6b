/* The compatibility tables in kb/env/tables. Each look-up gives the empty slice for no answer. */
#ifndef DJ_ENV_TABLES_H
#define DJ_ENV_TABLES_H

#include "kb/base/slice.h"

typedef struct {
    dj_slice vendor; /* "nvidia" or "amd" */
    dj_slice target; /* a compute capability or a gfx name */
} dj_gpu_model;

/* From a name as any tool prints it, even one cut short with "...". */
dj_gpu_model dj_gpu_model_of(dj_slice name);

/* The first and last CUDA that can compile for a compute capability; no last if it is current. */
dj_slice dj_first_cuda_for(dj_slice capability);
dj_slice dj_last_cuda_for(dj_slice capability);
/* The highest compute capability that a CUDA release can compile for. */
dj_slice dj_newest_capability_of(dj_slice cuda);

/* The newest CUDA that a driver supports. */
dj_slice dj_cuda_of_driver(dj_slice driver);
/* The CUDA that a TensorFlow release on PyPI was built with. */
dj_slice dj_cuda_of_tensorflow(dj_slice release);
/* The oldest CUDA that a jaxlib release runs with. */
dj_slice dj_oldest_cuda_of_jaxlib(dj_slice release);
/* What PyTorch's own wheels hold code for, as "sm_75 sm_80 compute_90". */
dj_slice dj_archs_of_torch(dj_slice release, dj_slice cuda);

#endif

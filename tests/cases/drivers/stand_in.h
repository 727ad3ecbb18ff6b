/* What the stand-in exports, under NVIDIA's names. */
#ifndef DJ_TESTS_STAND_IN_H
#define DJ_TESTS_STAND_IN_H

#include <stddef.h>

struct card;

int nvmlInit_v2(void);
int nvmlSystemGetDriverVersion(char *version, unsigned size);
int nvmlSystemGetCudaDriverVersion(int *version);
int nvmlDeviceGetCount_v2(unsigned *count);
int nvmlDeviceGetHandleByIndex_v2(unsigned index, const struct card **card);
int nvmlDeviceGetName(const struct card *card, char *name, unsigned size);
int nvmlDeviceGetUUID(const struct card *card, char *uuid, unsigned size);
int nvmlDeviceGetCudaComputeCapability(const struct card *card, int *major, int *minor);
int nvmlDeviceGetMemoryInfo(const struct card *card, unsigned long long memory[3]);
int nvmlDeviceGetComputeMode(const struct card *card, int *mode);

int cuDriverGetVersion(int *version);
int cuInit(unsigned flags);
int cuDeviceGetCount(int *count);
int cuDeviceGet(int *device, int ordinal);
int cuDeviceGetName(char *name, int size, int device);
int cuDeviceGetAttribute(int *value, int attribute, int device);
int cuDeviceTotalMem_v2(size_t *bytes, int device);
int cuDeviceGetUuid(unsigned char uuid[16], int device);

#endif

// printf, the device heap, kinds of memory, symbols, events, 2D copies, textures and surfaces.
// RUN: %expect %s
// RUN: flopmeter run %s 2> /dev/null | FileCheck %s
#include "expect.h"

__device__ int counter = 40;
__constant__ float scale;

// CHECK: thread 0: text 1.50 0x2a -7 9876543210 %
KERNEL greet() {
  volatile int *own = new int;
  *own = 42;
  printf("thread %u: %s %.2f %#x %d %llu %%\n", threadIdx.x, "text", scale, *own, -7,
         9876543210ull);
  delete own;
  counter += 2;
}

KERNEL add_one(float *managed, float *pinned) {
  managed[THREAD] = pinned[THREAD] + 1;
}

KERNEL sample(cudaTextureObject_t texture, cudaSurfaceObject_t surface, float *out) {
  out[0] = tex2D<float>(texture, 1.5f, 0.5f);
  out[1] = tex2D<float>(texture, 1.0f, 1.0f);
  out[2] = tex2D<float>(texture, 9.0f, -3.0f);
  // As PTX, since clang 19 lacks surf2Dread and surf2Dwrite.
  float texel;
  asm volatile("suld.b.2d.b32.trap {%0}, [%1, {4, 2}];" : "=f"(texel) : "l"(surface));
  asm volatile("sust.b.2d.b32.trap [%0, {12, 2}], {%1};" : : "l"(surface), "f"(texel * 10));
}

int main() {
  float value = 1.5f;
  float *managed;
  float *pinned;
  int count;
  CHECK(cudaMemcpyToSymbol(scale, &value, sizeof value));
  greet<<<1, 1>>>();
  expect("greet", {{"system_calls", 3}});
  CHECK(cudaMemcpyFromSymbol(&count, counter, sizeof count));
  REQUIRE(count == 42);

  cudaEvent_t start;
  cudaEvent_t end;
  CHECK(cudaMallocManaged(&managed, 64));
  CHECK(cudaMallocHost(&pinned, 64));
  for (int i = 0; i < 16; i++)
    pinned[i] = i;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&end));
  CHECK(cudaEventRecord(start));
  add_one<<<1, 16>>>(managed, pinned);
  CHECK(cudaEventRecord(end));
  CHECK(cudaEventSynchronize(end));
  CHECK(cudaEventElapsedTime(&value, start, end));
  REQUIRE(managed[15] == 16 && value >= 0);

  float *pitched;
  float column[4];
  size_t pitch;
  CHECK(cudaMallocPitch(&pitched, &pitch, 16, 4));
  CHECK(cudaMemcpy2D(pitched, pitch, pinned, 16, 16, 4, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy2D(column, 4, pitched + 1, pitch, 4, 4, cudaMemcpyDeviceToHost));
  REQUIRE(column[0] == 1 && column[3] == 13);

  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaTextureDesc sampling = {{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
  cudaTextureObject_t texture;
  cudaSurfaceObject_t surface;
  CHECK(cudaMallocArray(&resource.res.array.array, &format, 4, 4, cudaArraySurfaceLoadStore));
  CHECK(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, pinned, 16, 16, 4,
                            cudaMemcpyHostToDevice));
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  CHECK(cudaCreateSurfaceObject(&surface, &resource));
  sample<<<1, 1>>>(texture, surface, managed);
  expect("sample", {{"texture_fetches", 3}, {"surface_load_bytes", 4}, {"surface_store_bytes", 4}});
  CHECK(cudaMemcpy2DFromArray(pinned, 16, resource.res.array.array, 0, 0, 16, 4,
                              cudaMemcpyDeviceToHost));
  REQUIRE(managed[0] == 1 && managed[1] == 2.5 && managed[2] == 3 && pinned[11] == 90);
}

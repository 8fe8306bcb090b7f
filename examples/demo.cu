// Two ordinary kernels: one streams through memory, and one is all arithmetic.
#include <cstdio>

__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = a * x[i] + y[i];
}

__global__ void nbody(int n, const float4 *bodies, float4 *pulls) {
  __shared__ float4 tile[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 own = bodies[i];
  float4 pull = {};
  for (int first = 0; first < n; first += 256) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 256; j++) {
      float dx = tile[j].x - own.x;
      float dy = tile[j].y - own.y;
      float dz = tile[j].z - own.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 1e-6f);
      float strength = tile[j].w * inverse * inverse * inverse;
      pull.x += dx * strength;
      pull.y += dy * strength;
      pull.z += dz * strength;
    }
    __syncthreads();
  }
  pulls[i] = pull;
}

int main() {
  const int elements = 10000000;
  const int bodies = 16384;
  float *x;
  float *y;
  cudaMalloc(&x, elements * sizeof(float));
  cudaMalloc(&y, elements * sizeof(float));
  cudaMemset(x, 0, elements * sizeof(float));
  cudaMemset(y, 0, elements * sizeof(float));
  saxpy<<<(elements + 255) / 256, 256>>>(elements, 2, x, y);
  nbody<<<bodies / 256, 256>>>(bodies, (float4 *)x, (float4 *)y);
  cudaError_t status = cudaDeviceSynchronize();
  if (status != cudaSuccess)
    fprintf(stderr, "%s\n", cudaGetErrorString(status));
  return status != cudaSuccess;
}

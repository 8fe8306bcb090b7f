// Ten additions, which the optimiser turns into one multiplication. docs/papers.md counts both.
__global__ void add_ten_times(int step, int *x) {
  int sum = *x;
  for (int i = 0; i < 10; i++)
    sum += step;
  *x = sum;
}

int main() {
  int *x;
  cudaMalloc(&x, sizeof(int));
  add_ten_times<<<1, 1>>>(3, x);
  return cudaDeviceSynchronize() != cudaSuccess;
}

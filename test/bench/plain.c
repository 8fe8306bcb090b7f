// The loops of cpu.cu, as one would write them for a CPU.
void plain_stream(int n, float a, const float *x, float *y) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    y[i] = a * x[i] + y[i];
}

void plain_stencil(int n, const float *in, float *out) {
#pragma omp parallel for
  for (int y = 1; y < n - 1; y++)
    for (int i = y * n + 1; i < y * n + n - 1; i++)
      out[i] = .2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

void plain_gemm(int n, const float *a, const float *b, float *c) {
#pragma omp parallel for
  for (int row = 0; row < n; row++) {
    for (int column = 0; column < n; column++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
      c[row * n + column] = sum;
    }
  }
}

// cudart: capturing streams into graphs.
#include "cudart/device.h"

API cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  return result(begin_capture(STREAM(stream), mode, NULL));
}

API cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                  const cudaGraphNode_t *after, const cudaGraphEdgeData *edge_data,
                                  size_t count, enum cudaStreamCaptureMode mode) {
  cudaError_t status = graph ? begin_capture(STREAM(stream), mode, graph) : cudaErrorInvalidValue;
  return result(status != cudaSuccess ? status : depend_on(STREAM(stream), after, count, true));
}

API cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  cudaGraph_t unwanted;
  return result(end_capture(STREAM(stream), graph ? graph : &unwanted));
}

API cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
  *status = capture_status(STREAM(stream));
  return cudaSuccess;
}

API cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                             unsigned long long *id, cudaGraph_t *graph,
                             const cudaGraphNode_t **after,
                             EDGE_DATA(const cudaGraphEdgeData **) size_t *count) {
  *status = capture_status(STREAM(stream));
  if (*status != cudaStreamCaptureStatusActive)
    return cudaSuccess;
  Mark mark = mark_stream(STREAM(stream));
  if (id)
    *id = mark.capture_id;
  if (graph)
    *graph = mark.capture;
  if (after)
    *after = (const cudaGraphNode_t *)mark.frontier->pdata;
  if (count)
    *count = mark.frontier->len;
#if CUDART_VERSION >= 13000
  if (edge_data)
    *edge_data = NULL;
#endif
  return cudaSuccess;
}

API cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *after,
                                        EDGE_DATA(const cudaGraphEdgeData *) size_t count,
                                        unsigned flags) {
  return result(depend_on(STREAM(stream), after, count, flags & cudaStreamSetCaptureDependencies));
}

API cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode) {
  enum cudaStreamCaptureMode before = caller()->capture_mode;
  caller()->capture_mode = *mode;
  *mode = before;
  return cudaSuccess;
}

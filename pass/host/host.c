// The steps for the host side.
#include "host/host.h"
#include "host/registration.h"
#include "host/wrappers.h"

bool instrument_host(Pass *pass) {
  if (has_descriptor(pass->ir.module))
    return false;
  g_autoptr(GPtrArray) kernels = g_ptr_array_new();
  Host host = {.pass = pass, .ir = &pass->ir, .kernels = kernels};
  bool creates_streams = announce_streams(&pass->ir);
  wrap_calls(&host);
  if (pass->settings.relocatable_cuda)
    extend_offload_entries(&host);
  else
    extend_constructor(&host);
  finish_descriptor(&host);
  return host.module != NULL || creates_streams;
}

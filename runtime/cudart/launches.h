// What happens around each launch. These take the lock themselves.
#ifndef FLOPMETER_RUNTIME_CUDART_LAUNCHES_H
#define FLOPMETER_RUNTIME_CUDART_LAUNCHES_H

#include "core/state.h"

void before_launch(const Cudart *cudart, HookCall *call);
// Returns whether to launch again.
bool after_launch(const Cudart *cudart, HookCall *call, GpuStatus status);

#endif

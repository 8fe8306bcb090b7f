// Further states for a kernel, so that its launches can overlap in different regions.
#ifndef FLOPMETER_RUNTIME_CORE_REPLICAS_H
#define FLOPMETER_RUNTIME_CORE_REPLICAS_H

#include "core/state.h"

// The state that a launch with this much dynamic shared memory counts in.
Kernel *state_picked_by(Kernel *owner, size_t shared_bytes);
// Each of these returns a size of shared memory, which may be up to 63 bytes more than was wanted.
size_t size_for_launch(const Stub *copies, size_t count, size_t wanted, uint64_t stream,
                       const Region *region);
size_t size_for_replica(const Stub *copies, size_t count, Kernel *replica, size_t wanted);
// NULL if there is none. To give it back, lower its count of graphs.
Kernel *reserve_replica_for_graph(Kernel *owner);
void forget_replicas(Device *device);

#endif

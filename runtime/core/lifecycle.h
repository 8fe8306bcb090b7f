// How the runtime ends with the program.
#ifndef FLOPMETER_RUNTIME_CORE_LIFECYCLE_H
#define FLOPMETER_RUNTIME_CORE_LIFECYCLE_H

// To be called at each launch.
void sweep_at_exit(void);

#endif

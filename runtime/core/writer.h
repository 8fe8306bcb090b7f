// Starts the profile, and keeps it up to date.
#ifndef FLOPMETER_RUNTIME_CORE_WRITER_H
#define FLOPMETER_RUNTIME_CORE_WRITER_H

// Nothing starts until the program uses a device. Later calls do nothing.
void runtime_start(void);
// To be called without the runtime's lock.
void save_finished_launches(void);

#endif

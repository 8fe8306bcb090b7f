// Brings the totals up to date with all that has been launched.
#ifndef FLOPMETER_RUNTIME_CORE_SETTLE_H
#define FLOPMETER_RUNTIME_CORE_SETTLE_H

// Waits for all devices and reads all counters. It gives up on a device that makes no progress for
// that long; 0 is no limit. It unlocks meanwhile.
void settle(unsigned long seconds);

#endif

// The peaks that a report judges kernels by.
#ifndef FLOPMETER_COMMAND_REPORT_PEAKS_H
#define FLOPMETER_COMMAND_REPORT_PEAKS_H

#include "model/cards.h"

// `card` and `settings` are the values of --gpu and --peaks, or NULL. `device` may be NULL.
Peaks choose_peaks(const DeviceRecord *device, const char *card, const char *settings);

#endif

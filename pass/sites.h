// Puts planned sites into a function.
#ifndef FLOPMETER_SITES_H
#define FLOPMETER_SITES_H

#include "plan.h"

// Afterwards `cfg` no longer describes the function.
void emit_sites(Pass *pass, const Unit *unit, const Cfg *cfg, GArray *sites);

#endif

// Puts planned sites into a function.
#ifndef FLOPMETER_PASS_EMIT_SITES_H
#define FLOPMETER_PASS_EMIT_SITES_H

#include "place/plan.h"

// Afterwards `cfg` no longer describes the function.
void emit_sites(Pass *pass, const Unit *unit, const Member *member, const Cfg *cfg, GArray *sites);

#endif

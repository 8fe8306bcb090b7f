// The rules for tensor cores' instructions.
#ifndef FLOPMETER_PTX_MATRIX_COST_H
#define FLOPMETER_PTX_MATRIX_COST_H

#include "costing.h"

bool matrix_product(Costing *costing);   // mma
bool warp_matrix(Costing *costing);      // wmma
bool warpgroup_matrix(Costing *costing); // wgmma
bool matrix_transfer(Costing *costing);  // ldmatrix and stmatrix
bool tensor_memory(Costing *costing);    // tcgen05

#endif

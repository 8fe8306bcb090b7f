; RUN: split-file %s parts && cd parts
; RUN: %opt device.ll | FileCheck %s --check-prefix=DEVICE
; RUN: %opt device.ll | %opt | FileCheck %s --check-prefix=DEVICE
; RUN: %opt -flopmeter=oracle device.ll | FileCheck %s --check-prefix=ORACLE
; RUN: not %opt -flopmeter=fast device.ll 2>&1 | FileCheck %s --check-prefix=OPTION
; RUN: %opt other.ll > after.ll && opt -S other.ll | diff - after.ll
; RUN: not %opt nested.ll 2>&1 | FileCheck %s --check-prefix=NESTED

; DEVICE: @flopmeter_header_
; DEVICE: define ptx_kernel void @kernel(
; DEVICE-COUNT-1: read.ptx.sreg.gridid
; DEVICE-NOT: read.ptx.sreg.gridid
; DEVICE: fmul contract
; DEVICE-NEXT: call void @may_exit
; DEVICE-NOT: {{^[a-z0-9_.]+:}}
; DEVICE: fadd contract
; DEVICE: define {{.*}}ptx_kernel void @flopmeter_drain_
; ORACLE: fmul contract
; ORACLE: flopmeter.add
; ORACLE: fadd contract
; ORACLE: flopmeter.add
; OPTION: unknown option 'fast'; the options are
; NESTED: device-side launches (cudaLaunchDevice) cannot be counted

;--- device.ll
target triple = "nvptx64-nvidia-cuda"

define internal void @may_exit() {
  call void asm sideeffect "exit;", ""()
  ret void
}

define ptx_kernel void @kernel(ptr %x, float %a) {
  %product = fmul contract float %a, %a
  call void @may_exit()
  %sum = fadd contract float %product, %a
  store float %sum, ptr %x
  ret void
}

;--- other.ll
target triple = "x86_64-unknown-linux-gnu"

define float @square(float %a) {
  %product = fmul float %a, %a
  ret float %product
}

;--- nested.ll
target triple = "nvptx64-nvidia-cuda"

declare i32 @cudaLaunchDevice(ptr)

define ptx_kernel void @parent(ptr %child) {
  call i32 @cudaLaunchDevice(ptr %child)
  ret void
}

// Registers the pass and wraps what the C API lacks. It decides nothing, and holds the
// differences between LLVM versions.
#include "compiler/llvm_extras.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

using namespace llvm;

namespace {

cl::list<std::string> Options("flopmeter",
                              cl::desc("flopmeter's options, joined by commas, or one NAME=VALUE"));
PassFunction *RegisteredPass;

struct Flopmeter : PassInfoMixin<Flopmeter> {
  explicit Flopmeter(Stage When) : When(When) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    std::vector<const char *> Texts;
    for (const std::string &Option : Options)
      Texts.push_back(Option.c_str());
    Texts.push_back(nullptr);
    return RegisteredPass(wrap(&M), When, Texts.data()) ? PreservedAnalyses::none()
                                                        : PreservedAnalyses::all();
  }

  static bool isRequired() {
    return true;
  }

  Stage When;
};

void registerCallbacks(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback([](ModulePassManager &Passes, auto...) {
    Passes.addPass(Flopmeter(STAGE_BEFORE_OPTIMISER));
  });
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, auto...) { Passes.addPass(Flopmeter(STAGE_AFTER_OPTIMISER)); });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "flopmeter")
          Passes.addPass(Flopmeter(STAGE_BY_NAME));
        return Name == "flopmeter";
      });
}

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "flopmeter", FLOPMETER_VERSION, registerCallbacks};
}

void llvm_register_pass(PassFunction *pass) {
  RegisteredPass = pass;
}

void llvm_report_error(LLVMContextRef context, const char *message) {
  unwrap(context)->emitError(message);
}

char *llvm_demangle(const char *symbol) {
  return strdup(demangle(symbol).c_str());
}

void llvm_split_name(const char *symbol, char **whole, char **scope) {
  ItaniumPartialDemangler Demangler;
  bool Failed = Demangler.partialDemangle(symbol);
  *whole = Failed ? nullptr : Demangler.getFunctionName(nullptr, nullptr);
  *scope = Failed ? nullptr : Demangler.getFunctionDeclContextName(nullptr, nullptr);
}

void llvm_keep_global(LLVMValueRef global) {
  appendToCompilerUsed(*unwrap<GlobalValue>(global)->getParent(), {unwrap<GlobalValue>(global)});
}

void llvm_add_constructor(LLVMValueRef function) {
  appendToGlobalCtors(*unwrap<Function>(function)->getParent(), unwrap<Function>(function), 102);
}

LLVMValueRef llvm_clone_function(LLVMValueRef function) {
  ValueToValueMapTy Map;
  return wrap(CloneFunction(unwrap<Function>(function), Map));
}

LLVMBasicBlockRef llvm_split_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
  return wrap(SplitBlockPredecessors(unwrap(to), {unwrap(from)}, ".counted",
                                     static_cast<DomTreeUpdater *>(nullptr)));
}

void llvm_promote_to_registers(LLVMValueRef *allocas, unsigned count) {
  DominatorTree Dominators(*unwrap<AllocaInst>(allocas[0])->getFunction());
  PromoteMemToReg({unwrap<AllocaInst>(allocas, count), count}, Dominators);
}

void llvm_drop_poison_flags(LLVMValueRef instruction) {
  unwrap<Instruction>(instruction)->dropPoisonGeneratingAnnotations();
}

bool llvm_is_identical(LLVMValueRef instruction, LLVMValueRef other) {
  return unwrap<Instruction>(instruction)->isIdenticalTo(unwrap<Instruction>(other));
}

bool llvm_may_write_memory(LLVMValueRef instruction) {
  return unwrap<Instruction>(instruction)->mayWriteToMemory();
}

LLVMValueRef llvm_switch_case(LLVMValueRef instruction, unsigned successor) {
  return wrap(SwitchInst::CaseIt::fromSuccessorIndex(unwrap<SwitchInst>(instruction), successor)
                  ->getCaseValue());
}

const char *llvm_function_name_at(LLVMMetadataRef location) {
  return unwrap<DILocation>(location)->getScope()->getSubprogram()->getName().data();
}

void llvm_allow_fusion(LLVMTargetMachineRef machine, bool allowed) {
  reinterpret_cast<TargetMachine *>(machine)->Options.AllowFPOpFusion =
      allowed ? FPOpFusion::Fast : FPOpFusion::Standard;
}

bool llvm_has_short_offload_entries(void) {
  return LLVM_VERSION_MAJOR < 20;
}

bool llvm_points_into_parameters(void) {
  return LLVM_VERSION_MAJOR >= 20;
}

#if LLVM_VERSION_MAJOR >= 21

bool llvm_is_grid_constant(LLVMValueRef parameter) {
  Argument *Parameter = unwrap<Argument>(parameter);
  return Parameter->onlyReadsMemory() || Parameter->getParent()->getAttributes().hasParamAttr(
                                             Parameter->getArgNo(), "nvvm.grid_constant");
}

void llvm_mark_kernels(LLVMModuleRef) {}

void llvm_prepare_limits(LLVMModuleRef) {}

void llvm_limit_registers(LLVMValueRef kernel, unsigned registers) {
  unwrap<Function>(kernel)->addFnAttr("nvvm.maxnreg", std::to_string(registers));
}

#else

bool llvm_is_grid_constant(LLVMValueRef parameter) {
  Argument *Parameter = unwrap<Argument>(parameter);
  Function *Kernel = Parameter->getParent();
  for (MDNode *Note :
       Kernel->getParent()->getOrInsertNamedMetadata("nvvm.annotations")->operands()) {
    if (mdconst::dyn_extract_or_null<Function>(Note->getOperand(0)) == Kernel) {
      for (unsigned Key = 1; Key + 1 < Note->getNumOperands(); Key += 2) {
        if (Note->getOperand(Key).equalsStr("grid_constant")) {
          for (const MDOperand &Position : cast<MDNode>(Note->getOperand(Key + 1))->operands())
            if (mdconst::extract<ConstantInt>(Position)->equalsInt(Parameter->getArgNo() + 1))
              return true;
        }
      }
    }
  }
  return false;
}

void llvm_mark_kernels(LLVMModuleRef module) {
  for (MDNode *Note : unwrap(module)->getOrInsertNamedMetadata("nvvm.annotations")->operands()) {
    if (auto *Kernel = mdconst::dyn_extract_or_null<Function>(Note->getOperand(0))) {
      if (Note->getOperand(1).equalsStr("kernel"))
        Kernel->setCallingConv(CallingConv::PTX_Kernel);
    }
  }
}

// The backend caches annotations by address, and keeps those of deleted functions. A function made
// after the optimiser could inherit such an entry, so the kernels' new homes are made before it.
static DenseMap<Type *, SmallVector<Function *>> &spareFunctions() {
  static auto *Spares = new DenseMap<Type *, SmallVector<Function *>>;
  return *Spares;
}

void llvm_prepare_limits(LLVMModuleRef module) {
  spareFunctions().clear();
  for (MDNode *Note : unwrap(module)->getOrInsertNamedMetadata("nvvm.annotations")->operands()) {
    if (auto *Kernel = mdconst::dyn_extract_or_null<Function>(Note->getOperand(0))) {
      FunctionType *Signature = Kernel->getFunctionType();
      spareFunctions()[Signature].push_back(Function::Create(Signature, Kernel->getLinkage()));
    }
  }
}

// Of several annotations the backend takes the first, which is the user's own limit. It has cached the
// kernel's by address already, so the body moves to a new function and the old one stays.
void llvm_limit_registers(LLVMValueRef kernel, unsigned registers) {
  Function *Old = unwrap<Function>(kernel);
  SmallVector<Function *> &Spares = spareFunctions()[Old->getFunctionType()];
  Function *Kernel = Spares.empty() ? Function::Create(Old->getFunctionType(), Old->getLinkage())
                                    : Spares.pop_back_val();
  Kernel->setLinkage(Old->getLinkage());
  Old->getParent()->getFunctionList().insert(Old->getIterator(), Kernel);
  Kernel->setIsNewDbgInfoFormat(Old->IsNewDbgInfoFormat);
  Kernel->copyAttributesFrom(Old);
  Kernel->copyMetadata(Old, 0);
  Kernel->setComdat(Old->getComdat());
  Kernel->stealArgumentListFrom(*Old);
  Kernel->splice(Kernel->end(), Old);
  Kernel->takeName(Old);
  Old->replaceAllUsesWith(Kernel);
  Old->deleteBody();
  Old->setComdat(nullptr);
  Old->setName("flopmeter_moved");
  LLVMContext &Context = Kernel->getContext();
  Kernel->getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(MDNode::get(
          Context, {ValueAsMetadata::get(Kernel), MDString::get(Context, "maxnreg"),
                    ValueAsMetadata::get(ConstantInt::get(Type::getInt32Ty(Context), registers))}));
}

#endif

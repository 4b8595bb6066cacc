"""Optimize kernels once, in the entry that uses them.

Numba links each function with everything that it calls, then optimizes and emits the whole. In a
tree of kernels seven deep that does the same work seven times. Here a kernel only refers to its
callees, and the entry links them all. This rests on Numba's internals: a test guards it, and
pyproject.toml names the releases that it was run with.
"""

from typing import Any

from llvmlite.binding import Linkage, create_pass_builder, create_pipeline_tuning_options
from numba.core import codegen, compiler

from sayagain.collector import collector_paused


class _KernelLibrary(codegen.JITCodeLibrary):
    _linking_libraries: list[Any]
    inlining = "alwaysinline"

    def finalize(self) -> None:
        self.callees, self._linking_libraries = self._linking_libraries, []
        super().finalize()

    def add_ir_module(self, module: Any) -> None:
        # Not Numba's `forceinline`: callees inherit it, and are compiled once for each setting.
        for function in module.functions:
            if not function.is_declaration and self.name in function.name:
                function.attributes.add(self.inlining)
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _verify_declare_only_symbols(self) -> None:
        pass


class _SubroutineLibrary(_KernelLibrary):
    inlining = "noinline"


class _EntryLibrary(codegen.JITCodeLibrary):
    def finalize(self) -> None:
        for library in self._linking_libraries:  # grows as it goes
            callees = getattr(library, "callees", ())
            self._linking_libraries += [
                each for each in dict.fromkeys(callees) if each not in self._linking_libraries
            ]
        super().finalize()

    def _optimize_final_module(self) -> None:
        """Optimize in one pass, where Numba makes two."""
        for function in self._final_module.functions:
            # Left visible, a subroutine would resolve to its unoptimized copy in this process.
            if function.linkage == Linkage.linkonce_odr and "sayagain" in function.name:
                function.linkage = Linkage.internal
        options = create_pipeline_tuning_options(speed_level=2)
        # Our loops take a few steps each, so unrolling would cost more in branches than it saves.
        options.loop_unrolling, options.loop_vectorization = False, True
        builder = create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class _Compiler(compiler.Compiler):
    library: Any

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class KernelCompiler(_Compiler):
    library = _KernelLibrary


class SubroutineCompiler(_Compiler):
    library = _SubroutineLibrary


class EntryCompiler(_Compiler):
    library = _EntryLibrary

    def compile_extra(self, function: Any) -> Any:
        with collector_paused():  # compiling makes millions of objects that stay alive
            return super().compile_extra(function)

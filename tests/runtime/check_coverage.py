"""Fails if a toolkit declares a function that could reach a kernel or a symbol, and the runtime
neither intercepts it nor has a reason not to.

usage: check_coverage.py NVCC LINK_FLAGS_FILE
"""

import re
import subprocess
import sys
from pathlib import Path

SUSPECT = re.compile(
    r"Launch|Kernel|Symbol|Reset|ThreadExit|GraphUpload|GraphInstantiate|GraphExecUpdate"
    r"|NodeParams \*|const void \*\s*(func|symbol|entryFuncAddr)"
)

NOT_INTERCEPTED = {
    "only reads or sets attributes": r"cudaFunc[GS]et\w+|cudaOccupancy\w+|cudaKernelSetAttribute\w+"
    r"|cudaStream[GS]etAttribute|cudaGraphKernelNode(Copy|Get|Set)Attributes?"
    r"|cudaGraph\w*GetParams",
    "runs no kernel": r"cudaLaunchHostFunc\w*|cudaCtxResetPersistingL2Cache"
    r"|cudaGraphConditionalHandleCreate\w*"
    r"|cudaGraph\w*(Host|ExternalSemaphores\w+|MemAlloc)Node\w*",
    "takes a graph whose nodes were intercepted": r"cudaGraph(Instantiate\w*|Upload|ExecUpdate)",
    "serves a library loaded at run time, which has no host code": r"cudaLibrary\w+",
    "is always followed by __cudaLaunchKernel": r"__cudaGetKernel",
    "is callable from device code only": r"cudaLaunchDevice\w*|cudaGraphKernelNode(SetParam"
    r"|SetEnabled|SetGridDim|UpdatesApply)|cudaTriggerProgrammaticLaunchCompletion"
    r"|__cudaCDP2\w+|cudaGetParameterBuffer\w*",
}


def find_declarations(nvcc: str, *flags: str) -> dict[str, str]:
    """The parameters of each function of the runtime API, by the name that the linker sees."""
    command = [nvcc, "-E", "-x", "cu", "-w", *flags, "/dev/null"]
    text = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    text = re.sub(r"^#.*$|__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)", " ", text, flags=re.M)
    pattern = r"\bextern\b[^;{}()]*?\bcudaError_t\s+(_*cuda\w+)\s*\(([^;{}]*)\)\s*;"
    return dict(re.findall(pattern, text))


def main(nvcc: str, link_flags: str) -> int:
    wrapped = set(re.findall(r"--wrap=(\w+)", Path(link_flags).read_text()))
    declared = find_declarations(nvcc) | find_declarations(nvcc, "--default-stream=per-thread")
    suspects = {name for name, rest in declared.items() if SUSPECT.search(f"{name}({rest})")}
    assert {"cudaLaunchKernel_ptsz", "cudaMemcpyToSymbol"} <= suspects, "the headers were misread"

    def is_excused(name: str) -> bool:
        stem = re.sub(r"_pt(sz|ds)$", "", name)
        return any(re.fullmatch(pattern, stem) for pattern in NOT_INTERCEPTED.values())

    faults = [
        f"{name} is neither in intercepted.def nor excused"
        for name in sorted(suspects - wrapped)
        if not is_excused(name)
    ]
    rows = (Path(__file__).parents[2] / "runtime/src/api/intercepted.def").read_text()
    for name, most in re.findall(r"^CUCTOR_(?!NEW\(|DELETE)\w+\((\w+), (\d+)", rows, flags=re.M):
        parameters = declared.get(name, "")
        by_value = re.search(r"\b(dim3|float|double|struct \w+)\s+\w", parameters)
        if by_value or parameters.count(",") >= int(most):
            faults.append(f"the wrapper of {name} cannot forward ({parameters})")

    print("\n".join(faults) or f"{len(suspects & wrapped)} of {len(suspects)} are intercepted")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

from harness import ROOT

RELEASE = ROOT / "build/release"
FILES = RELEASE / "files"
MACHINES = ["x86_64", "aarch64"]


def glibc_2_28(machine):
    return RELEASE / machine / f"compiler/{machine}-conda-linux-gnu/sysroot"


def c_compiler(machine):
    return RELEASE / machine / f"compiler/bin/{machine}-conda-linux-gnu-gcc"

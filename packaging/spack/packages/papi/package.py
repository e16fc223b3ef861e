# SPDX-License-Identifier: BSD-3-Clause
from pathlib import Path

from spack.package import *

CHECKOUT = Path(__file__).resolve().parents[4]


class Papi(MakefilePackage):
    """papi-rs, a drop-in replacement for the PAPI performance counter library.

    It has upstream's name, so that it meets depends_on("papi") wherever its repository comes before the built-in one.
    """

    git = CHECKOUT.as_uri()

    license("BSD-3-Clause")

    # The version of the interface. The source is the checkout that holds this file.
    version("7.2.0", branch="main")

    # Packages and sites ask for these of upstream's. Here each is always built.
    for name in "example shared rdpmc infiniband powercap rapl lmsensors sde cuda nvml".split():
        variant(name, default=True, description="Accepted for upstream's sake, and without effect")
    for name in "rocm rocm_smi static_tools".split():
        variant(name, default=False, description="Not provided")
        conflicts("+" + name, msg="papi-rs has no " + name)
    variant("emulator", default=False, description="Build the emulator of counters")

    requires("platform=linux")
    depends_on("c", type="build")
    depends_on("rust@1.85:", type="build")
    depends_on("rust@1.95:", type="build", when="target=ppc64le:")
    depends_on("binutils+ld", type="build")
    depends_on("pkgconfig", type="build", when="+emulator")
    depends_on("valgrind", type=("build", "link", "run"), when="+emulator")

    def setup_build_environment(self, env):
        env.set("CARGO_HOME", join_path(self.stage.path, "cargo"))

    @property
    def build_targets(self):
        return [] if self.spec.satisfies("+emulator") else ["NO_EMULATOR=the variant is off"]

    @property
    def install_targets(self):
        return ["install", "PREFIX=" + self.prefix, *self.build_targets]

    def test_count(self):
        """count a software event"""
        printed = Executable(self.prefix.bin.papi_command_line)("perf::TASK-CLOCK", output=str)
        assert "Successfully added" in printed

from typing import List

from spack_repo.builtin.build_systems.go import GoPackage

from spack.package import *


class Mdsync(GoPackage):
    """A molecular-dynamics proxy app that copies between host and GPU only what is asked for,
    with tools that find and cure that stall in LAMMPS jobs."""

    homepage = "https://github.com/mdsync/mdsync"
    git = "https://github.com/mdsync/mdsync.git"

    version("main", branch="main")

    # The kernels are embedded as PTX, so there is no cuda_arch to choose.
    variant("cuda", default=False, description="Add CUDA's driver; OpenCL is always there")
    variant("mpi", default=False, description="Run ranks under MPI, and not only as threads")

    depends_on("go@1.26:", type="build")
    depends_on("c", type="build", when="+cuda")
    depends_on("c", type="build", when="+mpi")
    depends_on("cuda@12:13", type="build", when="+cuda")
    depends_on("mpi", when="+mpi")

    sanity_check_is_file = ["bin/mdsync"]

    @property
    def build_args(self) -> List[str]:
        tags = {"+cuda": "cuda", "+mpi": "mpi,mpicc"}
        chosen = ",".join(tag for variant, tag in tags.items() if self.spec.satisfies(variant))
        return ["-tags", chosen, "./cmd/mdsync"]

    def setup_build_environment(self, env: EnvironmentModifications) -> None:
        spec = self.spec
        env.set("CGO_ENABLED", "1" if spec.satisfies("+cuda") or spec.satisfies("+mpi") else "0")
        if spec.satisfies("+mpi"):
            env.set("CC", spec["mpi"].mpicc)
        if spec.satisfies("+cuda"):
            # As in scripts/with-cuda: only the toolkit's headers and its stub of the driver are used.
            toolkit = spec["cuda"].prefix
            compat = join_path(self.stage.source_path, "gpu", "internal", "cuda", "compat")
            env.set("CGO_CFLAGS", f"-O2 -I{compat} -I{toolkit.include} -Wno-deprecated-declarations")
            env.set("CGO_LDFLAGS", f"-L{toolkit.lib64.stubs} -L{toolkit.lib.stubs}")

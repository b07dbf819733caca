from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage

from spack.package import conflicts, depends_on, license, requires, variant, version


class Nbodymark(CMakePackage, CudaPackage):
    """Benchmarks for clusters: a health job, a verified n-body driver, and MPI and NCCL sweeps
    that stand in for OSU, IMB and nccl-tests."""

    # The clone that holds this file. For another source, set package_attributes:git in
    # packages.yaml.
    git = (Path(__file__).resolve().parent / "../../../../../..").resolve().as_uri()

    license("Apache-2.0")

    version("main", branch="main")

    variant("nccl", default=True, when="+cuda", description="Build the NCCL transport")
    variant("plot", default=True, description="Install matplotlib, for nbodymark-plot")

    requires("platform=linux")
    conflicts("%gcc@:11", msg="the oldest GCC that has built nbodymark is 12")
    conflicts("cuda_arch=none", when="+cuda", msg="name the GPUs, as in cuda_arch=80,90")

    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("eigen@3.4:", type="build")
    depends_on("nlohmann-json@3.11.2:", type="build")
    depends_on("cli11@2.1.2:")  # which Spack builds as a library by default
    depends_on("fmt@9.1:")
    depends_on("highway@1.0.3:")
    depends_on("hwloc@2.1:")
    depends_on("mpi@3.1:")
    depends_on("cuda@12:", when="+cuda")
    depends_on("nccl@2.13:", when="+nccl")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"nccl cuda_arch={arch}", when=f"+nccl cuda_arch={arch}")
    depends_on("python@3.10:", type="run", when="+plot")
    depends_on("py-matplotlib@3.6:", type="run", when="+plot")

    sanity_check_is_file = ("bin/nbodymark", "libexec/nbodymark/osu_latency")

    def cmake_args(self) -> list:
        spec = self.spec
        args = [
            self.define("BUILD_TESTING", False),
            self.define("MPI_CXX_COMPILER", spec["mpi"].mpicxx),
            self.define_from_variant("NBODYMARK_CUDA", "cuda"),
            self.define("NBODYMARK_NCCL", spec.satisfies("+nccl")),
        ]
        # These are named, because CMake carries on without them if it does not find them.
        if spec.satisfies("+cuda"):
            args += [
                self.define("CMAKE_CUDA_COMPILER", spec["cuda"].prefix.bin.nvcc),
                self.define("CMAKE_CUDA_ARCHITECTURES", list(spec.variants["cuda_arch"].value)),
            ]
        if spec.satisfies("+nccl"):
            args += [
                self.define("NCCL_INCLUDE_DIR", spec["nccl"].prefix.include),
                self.define("NCCL_LIBRARY", spec["nccl"].libs[0]),
            ]
        return args

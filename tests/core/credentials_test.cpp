#include "nbodymark/schema/credentials.hpp"

#include "nbodymark/schema/run_record.hpp"
#include "tests/support/scratch.hpp"

namespace nbodymark::test {
namespace {

TEST(Credentials, TuningVariablesAreKeptAsTheyAre) {
  for (const std::string entry :
       {"NCCL_ALGO=allreduce:tree;broadcast:ring", "NCCL_IB_HCA==mlx5_0:1", "NCCL_IB_TC=-1",
        "NCCL_TOPO_FILE=/opt/topo.xml", "OMP_PLACES={0, 1},{2, 3}", "OMPI_MCA_btl=^tcp,openib",
        "OMPI_MCA_rmaps_base_mapping_policy=ppr:2:socket:PE=4", "I_MPI_ADJUST_BCAST=4:0-100@1-16",
        "UCC_TL_UCP_TUNE=allreduce:0-4k:@ring#bcast:0", "HCOLL_ENABLE_MCAST_ALL=0",
        "SHARP_COLL_ENABLE_SAT=1", "PSM2_MULTIRAIL=1", "PSM3_NIC=mlx5_*", "MVP_USE_CUDA=1",
        "FI_MR_CACHE_BYPASS=1", "UCX_IB_PKEY=0x8001", "UCX_RC_TX_CREDITS=8"}) {
    const std::size_t equals = entry.find('=');
    EXPECT_THAT(tuning_variables({entry}), testing::ElementsAre(testing::Pair(
                                               entry.substr(0, equals), entry.substr(equals + 1))));
  }
}

TEST(Credentials, OtherVariablesAndTheLaunchersOwnAreLeftOut) {
  EXPECT_THAT(
      tuning_variables({"HOME=/home/a", "OMPI_MCA_ess_base_jobid=4", "MVP_COMM_WORLD_RANK=0",
                        "OMPI_MCA_orte_precondition_transports=3"}),
      testing::IsEmpty());
}

TEST(Credentials, NoneIsKeptFromAVariable) {
  for (const std::string entry :
       {"FI_AUTH_KEY=hunter2", "UCX_TOKEN=hunter2", "NCCL_DB_PASS=hunter2", "SHARP_PW=hunter2",
        "NCCL_PLUGIN=https://bob:hunter2@host/x", "NCCL_HOOK=https://host/services/hunter2",
        "UCC_SERVER=bob:hunter2@host", "NCCL_PROFILER_URL=host/hunter2",
        "OMPI_MCA_mca_base_env_list=UCX_TLS=rc;ANY=hunter2", "MPICH_EXPORT=A=1,B=hunter2",
        "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS=-pw hunter2", "MV2_OPTIONS=-phunter2",
        "OMPI_MCA_plm_rsh_agent=sshpass -p hunter2 ssh", "OMP_TOOL=ftp://a:hunter2@b",
        R"(NCCL_CONFIG={"p":"hunter2"})"}) {
    for (const auto& [name, value] : tuning_variables({entry}))
      EXPECT_EQ(value, "(hidden)") << entry;
  }
}

TEST(Credentials, OnlyTheSecretIsHiddenInALabel) {
  EXPECT_EQ(without_credentials("via https://bob:p/w@d@host/x today"),
            "via https://(hidden)@host/x today");
  EXPECT_EQ(without_credentials("http://host/?id=7&token=abc&n=2"),
            "http://host/?id=7&token=(hidden)&n=2");
  EXPECT_EQ(without_credentials("DB_PASS=a;N=2"), "DB_PASS=(hidden);N=2");
  for (const char* label :
       {"bob:hunter2@host", "--password hunter2", "Authorization: Basic hunter2",
        "password='a hunter2'", R"({"token": "hunter2"})"})
    EXPECT_THAT(without_credentials(label), Not(HasSubstr("hunter2")));
  for (const char* plain : {"tokens=4096 pass=2", "gcc@12 http://host/x", "="})
    EXPECT_EQ(without_credentials(plain), plain);
}

}  // namespace
}  // namespace nbodymark::test

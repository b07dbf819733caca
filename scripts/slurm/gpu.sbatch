#!/usr/bin/env bash
# Screens every GPU, then runs the n-body ring and an allreduce over all of them.
# Ask for GPUs by the node: NCCL needs each rank to see all of its node's.
#SBATCH --job-name=nbodymark-gpu
#SBATCH --nodes=2 --ntasks-per-node=4 --gpus-per-node=4 --cpus-per-task=4 --time=00:30:00
bin=${NBODYMARK_BIN:-$HOME/nbodymark/bin}
mpi=${MPI_PLUGIN:-pmix}             # pmi2 for MPICH; see srun --mpi=list
folder=${FOLDER:-gpu-$SLURM_JOB_ID} # name an earlier job's folder to complete it
flags=(--precision "fp64,fp32" --trials 5 "$@")
# Nothing below needs changing.

set -euo pipefail
mkdir -p "$folder"
cd "$folder"
status=0
run() {
  srun --mpi="$mpi" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --kill-on-bad-exit "$bin/$1" "${@:2}" ||
    status=$((status == 3 ? 3 : $?))
}

run nbodymark --backend cuda --each rank -N 256K --resume --output each-gpu.csv "${flags[@]}"
run nbodymark --backend cuda,nccl -N 64K:1M --resume "${flags[@]}"
run nbodymark-allreduce --transport nccl -b 8 -e 1G -f 2 --output collectives.csv

"$bin/nbodymark-report" summary each-gpu.csv results.csv collectives.csv >summary.txt
"$bin/nbodymark-plot" each-gpu.csv results.csv collectives.csv --output report.html ||
  echo "the results are saved, but report.html was not written" >&2
exit "$status"

#!/usr/bin/env bash
# Looks for a slow host or link, then sweeps collectives. Leaves collectives.csv, summary.txt and
# report.html, and IMB's tables in the job's output.
#SBATCH --job-name=nbodymark-collectives
#SBATCH --nodes=8 --ntasks-per-node=1 --exclusive --time=00:30:00
bin=${NBODYMARK_BIN:-$HOME/nbodymark/bin}
mpi=${MPI_PLUGIN:-pmix} # pmi2 for MPICH; see srun --mpi=list
transport=${TRANSPORT:-mpi} # or nccl, or cuda-mpi
folder=${FOLDER:-collectives-$SLURM_JOB_ID}
flags=(Allreduce Bcast Allgather Alltoall -msglog 0:22 --trials 5 "$@")
# Nothing below needs changing.

set -euo pipefail
mkdir -p "$folder"
status=0
sweep() {
  srun --mpi="$mpi" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --kill-on-bad-exit \
    "$bin/nbodymark-sweep" --transport "$transport" --output "$folder/collectives.csv" "$@" ||
    status=$((status == 3 ? 3 : $?))
}

sweep --pairs
sweep "${flags[@]}"

"$bin/nbodymark-report" summary "$folder/collectives.csv" >"$folder/summary.txt"
"$bin/nbodymark-plot" "$folder/collectives.csv" --output "$folder/report.html" ||
  echo "the results are saved, but report.html was not written" >&2
exit "$status"

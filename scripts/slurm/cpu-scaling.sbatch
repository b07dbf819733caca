#!/usr/bin/env bash
# Strong and weak scaling on 1, 2, 4... ranks. Leaves results.csv, summary.txt and report.html.
#SBATCH --job-name=nbodymark-scaling
#SBATCH --nodes=4 --ntasks-per-node=2 --cpus-per-task=16 --exclusive --time=00:30:00
bin=${NBODYMARK_BIN:-$HOME/nbodymark/bin}
mpi=${MPI_PLUGIN:-pmix}                 # pmi2 for MPICH; see srun --mpi=list
# A study starts from each of these sizes. In weak scaling N grows as √ranks, so a rank's work stays.
bodies=${STRONG_BODIES:-65536},${WEAK_BODIES:-65536}
folder=${FOLDER:-scaling-$SLURM_JOB_ID} # name an earlier job's folder to complete it
flags=(--trials 5 "$@")
# Nothing below needs changing.

set -euo pipefail
mkdir -p "$folder"
status=0
srun --mpi="$mpi" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --kill-on-bad-exit "$bin/nbodymark" \
  --scaling strong,weak -N "$bodies" --backend mpi --resume --output "$folder/results.csv" \
  "${flags[@]}" || status=$?

"$bin/nbodymark-report" summary "$folder/results.csv" | tee "$folder/summary.txt"
"$bin/nbodymark-plot" "$folder/results.csv" --output "$folder/report.html" ||
  echo "the results are saved, but report.html was not written" >&2
exit "$status"

#!/usr/bin/env bash
# Strong and weak scaling on 1, 2, 4... ranks. Leaves results.csv, summary.txt and report.html.
#SBATCH --job-name=nbodymark-scaling
#SBATCH --nodes=4 --ntasks-per-node=2 --cpus-per-task=16 --exclusive --time=00:30:00
bin=${NBODYMARK_BIN:-$HOME/nbodymark/bin}
mpi=${MPI_PLUGIN:-pmix}                 # pmi2 for MPICH; see srun --mpi=list
strong_bodies=${STRONG_BODIES:-131072}
weak_bodies=${WEAK_BODIES:-32768}       # on one rank; N grows as √ranks, so a rank's work stays
folder=${FOLDER:-scaling-$SLURM_JOB_ID} # name an earlier job's folder to complete it
flags=(--trials 5 "$@")
# Nothing below needs changing.

set -euo pipefail
mkdir -p "$folder"
status=0
nbody() {
  srun --mpi="$mpi" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --kill-on-bad-exit "$bin/nbodymark" \
    --backend mpi --resume --output "$folder/results.csv" "${flags[@]}" "$@" || status=$((status == 3 ? 3 : $?))
}

counts=()
for ((ranks = 1; ranks < SLURM_NTASKS; ranks *= 2)); do counts+=("$ranks"); done
counts+=("$SLURM_NTASKS")

nbody --label strong -N "$strong_bodies" --ranks "$(IFS=, && echo "${counts[*]}")"
for ranks in "${counts[@]}"; do
  nbody --label weak --ranks "$ranks" \
    -N "$(awk -v n="$weak_bodies" -v ranks="$ranks" 'BEGIN { printf "%.0f", n * sqrt(ranks) }')"
done

"$bin/nbodymark-report" summary "$folder/results.csv" | tee "$folder/summary.txt"
"$bin/nbodymark-plot" "$folder/results.csv" --output "$folder/report.html" ||
  echo "the results stand, but report.html was not written" >&2
exit "$status"

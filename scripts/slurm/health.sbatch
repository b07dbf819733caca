#!/usr/bin/env bash
# Checks every host, and prints the verdict. Leaves the rows, verdict.txt, report.html, and
# exclude.txt for sbatch --exclude. Add --gpus-per-node where there are GPUs, and time for --soak.
#SBATCH --job-name=nbodymark-health
#SBATCH --nodes=8 --ntasks-per-node=1 --exclusive --mem=0 --time=00:15:00
bin=${NBODYMARK_BIN:-$HOME/nbodymark/bin}
mpi=${MPI_PLUGIN:-pmix}                # pmi2 for MPICH; see srun --mpi=list
folder=${FOLDER:-health-$SLURM_JOB_ID} # on a file system that all hosts share
flags=("$@")                           # such as --limits FILE, or --soak 2h
# Nothing below needs changing.

set -euo pipefail
mkdir -p "$folder"
status=0
# Unbound, the ranks reach all of the step's cores. Without --kill-on-bad-exit, they outlive one
# that dies, and can name it.
srun --mpi="$mpi" --whole --cpu-bind=none --kill-on-bad-exit=0 --wait=300 \
  "$bin/nbodymark-health" --output "$folder" "${flags[@]}" >"$folder/verdict.txt" || status=$?
((status != 2)) || exit 2

limits=()
while (($#)); do
  [[ $1 != --limits ]] || limits=("$1" "$2")
  [[ $1 != --limits=* ]] || limits=("$1")
  shift
done
report() { "$bin/nbodymark-report" health "$folder" "${limits[@]}" "$@" || (($? == 3)); }
# A job that was killed has printed nothing, but its rows still give a verdict.
[[ -s $folder/verdict.txt ]] || report >"$folder/verdict.txt"
cat "$folder/verdict.txt"
report --exclude >"$folder/exclude.txt"
"$bin/nbodymark-plot" "$folder" --output "$folder/report.html" >/dev/null ||
  echo "the results stand, but report.html was not written" >&2
exit "$status"

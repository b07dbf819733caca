#!/usr/bin/env bash
# Compares two ways to run one benchmark, such as two MPIs or two NCCL plugins. Their launches
# alternate on the same nodes, so that drift hits both alike. It also runs outside Slurm.
# Usage: sbatch compare.sbatch ['BASE COMMAND' 'NEW COMMAND' [FLAG OF nbodymark-report compare...]]
#SBATCH --job-name=nbodymark-compare
#SBATCH --nodes=2 --ntasks-per-node=1 --time=01:00:00
bin=${NBODYMARK_BIN:-$HOME/nbodymark/bin}
base=${1:-"srun --mpi=pmix $HOME/nbodymark-openmpi/bin/nbodymark-allreduce"}
new=${2:-"srun --mpi=pmi2 $HOME/nbodymark-mpich/bin/nbodymark-allreduce"}
launches=${LAUNCHES:-10} # of each; a rank test over 25 sizes needs 7
folder=${FOLDER:-compare-${SLURM_JOB_ID:-$$}}
# Nothing below needs changing.

set -euo pipefail
(($# != 1)) || { echo "give two commands, each in quotes" >&2 && exit 2; }
[[ -x $bin/nbodymark-report ]] || { echo "$bin lacks nbodymark-report; set NBODYMARK_BIN to its folder" >&2 && exit 2; }
mkdir -p "$folder"
declare -A commands=([base]=$base [new]=$new)
for ((round = 0; round < launches; ++round)); do
  sides=(base new)
  ((round % 2 == 0)) || sides=(new base)
  for side in "${sides[@]}"; do
    bash -c "${commands[$side]} \"\$@\"" "$side" --label "$side" --output "$folder/rows.csv" >>"$folder/$side.log"
  done
done

status=0
"$bin/nbodymark-report" compare "$folder/rows.csv" --base base "${@:3}" | tee "$folder/comparison.txt" ||
  status=$?
"$bin/nbodymark-plot" "$folder/rows.csv" --by label --base base --output "$folder/report.html" ||
  echo "the results are saved, but report.html was not written" >&2
exit "$status"

#!/usr/bin/env bash
# Checks every host, and prints the verdict. Leaves the rows, verdict.txt, report.html, and
# exclude.txt for sbatch --exclude. Add --gpus-per-node where there are GPUs, and time for --soak.
#SBATCH --job-name=nbodymark-health
#SBATCH --nodes=8 --ntasks-per-node=1 --exclusive --mem=0 --time=00:15:00
#SBATCH --no-kill --no-requeue
bin=${NBODYMARK_BIN:-$HOME/nbodymark/bin}
mpi=${MPI_PLUGIN:-pmix}                # pmi2 for MPICH; see srun --mpi=list
folder=${FOLDER:-health-$SLURM_JOB_ID} # on a file system that all hosts share
flags=("$@")                           # such as --limits FILE, or --soak 2h
# Nothing below needs changing.

set -euo pipefail
mkdir -p "$folder"
# Jobs may share the folder, so each works in one of its own.
job=${SLURM_JOB_ID:-$$}
own=$folder/job-$job
mkdir "$own" 2>/dev/null || own=$(mktemp -d "$own.XXXXXX")

# Replaces the folder's three results with those that this job has.
publish() {
  flock 9 || true # not every file system has locks
  for name in verdict.txt exclude.txt report.html; do
    rm -f "$folder/$name"
    [[ ! -e $own/$name ]] || cp "$own/$name" "$folder"
  done
} 9>>"$folder/.lock"

# Prints the nodes that srun could not reach, and that of the first task to be killed. Once a task
# has exited or the step is cancelled, the deaths of tasks say nothing of their nodes. Nor does a
# crash that most nodes share.
lost_nodes() {
  local is_over=0 list
  [[ ! -s $own/stdout.txt ]] || is_over=1 # the program has given its verdict, and ended the step
  awk -F ': ' -v is_over=$is_over -v nodes="${SLURM_JOB_NUM_NODES:-1}" '
    /^srun: error: Node failure on / { sub(/.* /, ""); print; next }
    /^srun: error: Task launch .* failed on node .*(onnection|timed out)/ { sub(/.* /, "", $3); print $3 }
    /^srun: .*(aborted|[Tt]erminat|Exited with exit code)|\*\*\* STEP .* CANCELLED/ { is_over = 1 }
    !is_over && /^srun: error: [^ ]+: tasks? [^ ]+: / {
      if (first == "") { first = $3; signal = $5 }
      if ($5 == signal && !seen[$3]++) alike++
    }
    END { if (alike == 1 || (alike > 1 && 2 * alike <= nodes)) print first }' "$own/stderr.txt" |
    while read -r list; do
      if [[ $list == *[[,]* ]]; then scontrol show hostnames "$list"; else echo "$list"; fi
    done | sort -u
}

echo "FAIL: job $job has not finished." >"$own/verdict.txt"
publish
records=$folder/probes.runs.jsonl
earlier_bytes=$(stat -c %s "$records" 2>/dev/null || echo 0)

trap : TERM # at the time limit, Slurm leaves enough time for a verdict
status=0
# Unbound, the ranks reach all of the step's cores. Without --kill-on-bad-exit, they outlive one
# that dies, and can name it.
srun --mpi="$mpi" --whole --cpu-bind=none --no-kill --kill-on-bad-exit=0 --wait=300 \
  "$bin/nbodymark-health" --output "$folder" "${flags[@]}" 2>&1 >"$own/stdout.txt" |
  (trap '' TERM && exec tee "$own/stderr.txt" >&2) || status=$?

lost=$(lost_nodes)
run=$(tail -c "+$((earlier_bytes + 1))" "$records" 2>/dev/null |
  grep -aF "${SLURM_JOB_ID:+\"job_id\":\"$job\"}" | grep -aoP '"run_id":"\K[^"]+' | tail -n 1) || true
report() { "$bin/nbodymark-report" health "$folder" --where "run_id=$run" "$@"; }

judged=1 # the report's exit code
if [[ $run ]]; then
  [[ ! $lost ]] || { mkdir -p "$folder/heartbeats-$run" && echo "$lost" >"$folder/heartbeats-$run/.lost"; }
  report >"$own/verdict.txt" && judged=0 || judged=$?
fi
if ((judged == 3 || (judged == 0 && status == 0))); then
  status=$judged
  report --exclude >"$own/exclude.txt" 2>/dev/null || (($? == 3))
else
  reason="before it had results to judge"
  ((judged != 0)) || reason="although its rows show no fault"
  echo "FAIL: job $job ended with exit code $status, $reason." >"$own/verdict.txt"
  paste -s -d , <<<"$lost" >"$own/exclude.txt"
  [[ ! $lost ]] || printf '\nSlurm lost these nodes, or a task on them:\nsbatch --exclude=%s\n' \
    "$(<"$own/exclude.txt")" >>"$own/verdict.txt"
  [[ ! $lost ]] || status=3
  ((status != 0)) || status=1
  run=
fi
cat "$own/verdict.txt"
publish
if [[ $run ]]; then
  "$bin/nbodymark-plot" "$folder" --where "run_id=$run" --output "$own/report.html" >/dev/null ||
    echo "the results are saved, but report.html was not written" >&2
  publish
fi
exit "$status"

#!/usr/bin/env bash
# Runs a benchmark and compares it with its history. One slow run may be noise, so a run that fails is
# repeated, and only the cases that are slow in both fail. It also runs outside Slurm.
# Usage: sbatch nightly.sbatch 'COMMAND' [FLAG OF nbodymark-report compare...]
# It adds --output to the command, and exits 0 on a pass, 3 on a failure, or as the command did.
#SBATCH --job-name=nbodymark-nightly
#SBATCH --nodes=2 --ntasks-per-node=1 --time=01:00:00
bin=${NBODYMARK_BIN:-$HOME/nbodymark/bin}
history=${HISTORY:-history} # a folder, with a CSV for each night; give each command its own
folder=${FOLDER:-tonight}   # for the command's output, verdict.txt and junit.xml
percent=${FAIL_ABOVE:-20}
# Nothing below needs changing.

set -euo pipefail
(($# > 0)) || { echo "give the benchmark's command, in quotes" >&2 && exit 2; }
command=$1
flags=(--fail-above "$percent" "${@:2}")
mkdir -p "$history" "$folder"
rm -f "$folder"/{verdict.txt,junit.xml}
# The rows stay out of the history until they are judged.
draft=$(mktemp -d "$folder/rows.XXXXXX")
rows=$draft/tonight

measure() { bash -c "$command \"\$@\"" nightly --output "$rows.csv" >>"$draft/output.txt"; }
gate() { "$bin/nbodymark-report" compare "$history" "$rows.csv" "${flags[@]}" "$@"; }

# A run that crashed is set aside and tried again. Wrong data, which exits 3, is never forgiven.
status=0
measure || status=$?
if ((status != 0 && status != 3)); then
  echo "The command exited $status, so it runs once more." >&2
  rows=$rows-again status=0
  measure || status=$?
fi
if ((status != 0)) || [[ ! -s $rows.csv ]]; then
  echo "FAIL: the command exited $status, and tonight has no complete results. See $draft." | tee "$folder/verdict.txt"
  exit $((status == 0 ? 3 : status))
fi

if ! compgen -G "$history/*.csv" >/dev/null; then
  echo "There is no history yet, so this run starts the baseline." | tee "$folder/verdict.txt"
else
  if ! gate &>/dev/null; then
    echo "The run failed the gate, so it runs once more." >&2
    measure || status=$?
    flags+=(--runs 2)
  fi
  gate --format junit >"$folder/junit.xml" 2>/dev/null || true
  gate | tee "$folder/verdict.txt" || status=$?
  ((status != 2)) || exit 2
fi
mv "$draft/output.txt" "$folder"
night=$history/$(date -u +%Y%m%dT%H%M%S.%3NZ)
[[ ! -e $rows.runs.jsonl ]] || mv "$rows.runs.jsonl" "$night.runs.jsonl"
mv "$rows.csv" "$night.csv"
rmdir "$draft" 2>/dev/null || true # it keeps the rows of a crash
exit "$status"

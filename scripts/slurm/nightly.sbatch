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
[[ ${1:--} != -* ]] || { echo "give the benchmark's command, in quotes, as the first argument" >&2 && exit 2; }
[[ -x $bin/nbodymark-report ]] || { echo "$bin lacks nbodymark-report; set NBODYMARK_BIN to its folder" >&2 && exit 2; }
command=$1
flags=(--fail-above "$percent" "${@:2}")
mkdir -p "$history" "$folder"
rm -f "$folder"/{verdict.txt,junit.xml}
# The rows stay out of the history until they are judged.
draft=$(mktemp -d "$folder/rows.XXXXXX")
rows=$draft/tonight

measure() { bash -c "$command \"\$@\"" nightly --output "$rows.csv" >>"$draft/output.txt"; }
report() { "$bin/nbodymark-report" "$@"; }
gate() { report compare "$history" "$rows.csv" "${flags[@]}" "$@"; }
# give_up EXIT_CODE REASON: for a night whose rows stay out of the history.
give_up() {
  echo "FAIL: $2. The rows and the output are in $draft." | tee "$folder/verdict.txt"
  echo "<testsuite name=\"nbodymark\"><testcase classname=\"nbodymark\" name=\"verdict\">" \
    "<failure message=\"$2\"/></testcase></testsuite>" >"$folder/junit.xml"
  exit "$1"
}
check_rows() {
  ! report summary "$rows.csv" --where status=wrong &>/dev/null || give_up 3 "the run has wrong results"
}

# A run that crashed is set aside and tried again. Wrong data is never forgiven.
status=0
measure || status=$?
check_rows
if ((status != 0 && status != 3)); then
  echo "The command exited $status, so it runs once more." >&2
  rows=$rows-again status=0
  measure || status=$?
  check_rows
fi
((status == 0)) || give_up "$status" "the command exited $status"
[[ -s $rows.csv ]] || give_up 3 "the command wrote no results"

if ! compgen -G "$history/*.csv" >/dev/null; then
  report accept "$rows.csv" >/dev/null || give_up 3 "the first run cannot start a baseline"
  rm "$rows.csv.accepted"
  echo "There is no history yet, so this run starts the baseline." | tee "$folder/verdict.txt"
else
  if ! gate &>/dev/null; then
    echo "The run failed the gate, so it runs once more." >&2
    measure || give_up $? "the first run failed the gate, and the second did not end well"
    flags+=(--runs 2)
  fi
  gate --format junit >"$folder/junit.xml" 2>/dev/null || true
  gate | tee "$folder/verdict.txt" || status=$?
  ((status == 0 || status == 3)) || give_up "$status" "the rows could not be compared with the history"
fi
mv "$draft/output.txt" "$folder"
night=$history/$(date -u +%Y%m%dT%H%M%S.%3NZ)
[[ ! -e $rows.runs.jsonl ]] || mv "$rows.runs.jsonl" "$night.runs.jsonl"
mv "$rows.csv" "$night.csv"
rmdir "$draft" 2>/dev/null || true # it keeps the rows of a crash
exit "$status"

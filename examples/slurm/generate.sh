#!/usr/bin/env bash
# Generates a world as a Slurm job array, and then verifies it. Run it on a login node:
#
#   generate.sh SHARDS FOLDER SEED [WORLD] [--radius R] [--center X,Z] [--shape circle]
#
# It waits for the end and exits as `verify` did, but the jobs go on without it. Running it again makes only what is
# missing. Every node must see FOLDER, WORLD and `terrane`. Logs go to FOLDER.logs.
#
#   TERRANE  the binary, if it is not on the path
#   CPUS     cores for each task (default 16)
#   GPUS     0 to ask for none; by default each task gets one if the partition has any
#
# sbatch takes the rest from SBATCH_PARTITION, SBATCH_ACCOUNT, SBATCH_TIMELIMIT and the like. A task needs up to
# 1 GiB of memory, and Slurm allows 1,001 of them unless its MaxArraySize is raised.
set -euo pipefail

if [[ ${1:-} == --task ]]; then
  # Slurm shows a task only its own GPU. One that was given none must keep off those of others.
  terrane=$2 shards=$3 device=$4
  shift 4
  echo "Shard $SLURM_ARRAY_TASK_ID/$shards on $SLURMD_NODENAME with GPU ${SLURM_JOB_GPUS:-none}"
  exec "$terrane" generate "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --device "$device" --threads "$SLURM_CPUS_PER_TASK"
elif [[ ${1:-} == --verify ]]; then
  terrane=$2 folder=$3
  shift 3
  "$terrane" verify "$folder" --threads "$SLURM_CPUS_PER_TASK"
  # If no task got as far as recording the area, `verify` has not looked for it.
  [[ $("$terrane" generate "$@" --dry-run --device cpu --quiet --json) == *'"missing":0,'* ]] && exit
  echo "error: no task has begun the area; see their logs" >&2
  exit 1
elif (($# < 3)) || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 SHARDS FOLDER SEED [WORLD] [--radius R] [--center X,Z] [--shape circle]" >&2
  exit 2
fi

shards=$1 folder=$(realpath --canonicalize-missing "$2") seed=$3
shift 3
terrane=$(command -v "${TERRANE:-terrane}") || { echo "there is no ${TERRANE:-terrane}; set TERRANE" >&2; exit 2; }
job=(--out "$folder" "--seed=$seed" "$@")

# A mistake, or a disk that is too small for all shards together, should show now and not in a hundred logs.
"$terrane" generate "${job[@]}" --dry-run --device cpu --threads 1
"$terrane" generate "${job[@]}" --dry-run --device cpu --shard "0/$shards" --quiet >/dev/null

# sinfo marks the default partition with a star.
if [[ -n ${SBATCH_PARTITION:-} ]]; then
  resources=$(sinfo --noheader --partition "$SBATCH_PARTITION" --format %G)
else
  resources=$(sinfo --noheader --format '%P %G' | sed -n 's/^[^ ]*\* //p')
fi
device=cpu gpu=()
if [[ ${GPUS:-1} != 0 && $resources == *gpu* ]]; then
  device=auto gpu=(--gres gpu:1)
fi

logs=$folder.logs
mkdir -p "$logs"
common=(--nodes 1 --cpus-per-task "${CPUS:-16}" --requeue --open-mode append --parsable)
array=$(sbatch "${common[@]}" "${gpu[@]}" --job-name terrane --array "0-$((shards - 1))" \
  --output "${logs//%/%%}/shard-%a.log" "$0" --task "$terrane" "$shards" "$device" "${job[@]}")
array=${array%%;*}
echo "Submitted job array $array"

status=0
sbatch "${common[@]}" --job-name terrane-verify --dependency "afterany:$array" --wait \
  --output "${logs//%/%%}/verify-$array.log" "$0" --verify "$terrane" "$folder" "${job[@]}" >/dev/null || status=$?
cat "$logs/verify-$array.log"
exit "$status"

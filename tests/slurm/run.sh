#!/usr/bin/env bash
# Runs check.py against a real one-node Slurm, in a network namespace that has only loopback.
# Arguments go to pytest. Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
set -euo pipefail
[ "${1:-}" = inside ] || exec unshare --net --uts bash "$0" inside "$@"
shift
cd "$(dirname "$0")/../.."

hostname localhost
ip link set lo up
ip addr add 127.0.0.2/8 dev lo  # name lookups ignore a machine whose only address is 127.0.0.1

state=$(mktemp -d)
chmod 755 "$state"
daemons=()
trap 'kill "${daemons[@]}" || true; wait; rm -rf "$state"' EXIT
export SLURM_CONF=$state/slurm.conf
cat > "$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MaxArraySize=3
KillWait=5
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=main Nodes=localhost Default=YES Hidden=YES State=UP
CONF

head -c 128 /dev/urandom > "$state/munge.key"
chmod 400 "$state/munge.key"
munged -F -f --socket="$state/munge.socket" --key-file="$state/munge.key" --pid-file="$state/munge.pid" \
    --seed-file="$state/munge.seed" > "$state/munge.log" 2>&1 &
daemons+=($!)
sleep 1
slurmctld -D > "$state/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N localhost > "$state/slurmd.log" 2>&1 &
daemons+=($!)
for _ in $(seq 30); do
    [ "$(sinfo --all -h -o %t 2> /dev/null)" = idle ] && break
    sleep 1
done

timeout 300 python -m pytest -q tests/slurm/check.py "$@" || { tail -n 20 "$state"/*.log; exit 1; }

# shellcheck shell=bash
# Sourced after setup.sh: four hosts, h1 to h4, made of network namespaces, for Open MPI.

# As root, within `unshare --net --pid --fork --mount-proc`. Leaves two files in the current folder.
make_hosts() {
  local at
  mount -t tmpfs none /run
  echo "127.0.0.1 localhost $(hostname)" >hosts
  ip link set lo up
  ip link add bridge0 type bridge
  ip address add 10.77.0.254/24 dev bridge0
  ip link set bridge0 up
  for at in 1 2 3 4; do
    ip netns add h$at
    ip link add port$at type veth peer name eth0 netns h$at
    ip link set port$at master bridge0 up
    ip -n h$at address add 10.77.0.$at/24 dev eth0
    ip -n h$at link set eth0 up
    ip -n h$at link set lo up
    echo "10.77.0.$at h$at" >>hosts
  done
  mount --bind hosts /etc/hosts
  for at in 1 2 3 4; do set_rate $at 1gbit; done
  hosts_agent=$PWD/agent
  cat >agent <<'END'
#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
host=$1
shift
exec ip netns exec "$host" unshare --uts sh -c "hostname $host; $*"
END
  chmod +x agent
}

# set_rate HOST RATE. All have a set rate, or two cores shared by four ranks would set the times.
set_rate() {
  tc qdisc replace dev "port$1" root tbf rate "$2" burst 64k latency 50ms
  tc -n "h$1" qdisc replace dev eth0 root tbf rate "$2" burst 64k latency 50ms
}

# launch_on_hosts COMMAND...: one rank on each.
launch_on_hosts() {
  launch 4 --host h1,h2,h3,h4 --bind-to none --mca plm_rsh_agent "$hosts_agent" --mca pml ob1 \
    --mca btl tcp,self --mca mpi_yield_when_idle 1 --mca plm_rsh_no_tree_spawn 1 "$@"
}

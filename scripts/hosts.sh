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

# Gives each host a faster eth1, on a bridge of its own. A veth reports 10 Gb/s whatever its rate, so
# the folder `sysfs` shows both as real ports with the set rates, and with each host's own counters.
add_fast_network() {
  local at port
  ip link add bridge1 type bridge
  ip link set bridge1 up
  for at in 1 2 3 4; do
    ip link add fast$at type veth peer name eth1 netns h$at
    ip link set fast$at master bridge1 up
    ip -n h$at address add 10.78.0.$at/24 dev eth1
    ip -n h$at link set eth1 up
    tc -n h$at qdisc replace dev eth1 root tbf rate 400mbit burst 64k latency 50ms
    set_rate $at 100mbit
  done
  for port in eth0 eth1; do
    mkdir -p sysfs/class/net/$port
    ln -s /sys/class/net/$port/{statistics,operstate,carrier_down_count} sysfs/class/net/$port
  done
  echo 100 >sysfs/class/net/eth0/speed
  echo 400 >sysfs/class/net/eth1/speed
}

remove_fast_network() {
  local at
  for at in 1 2 3 4; do
    ip link delete fast$at
    set_rate $at 1gbit
  done
  ip link delete bridge1
}

# launch_on_hosts COMMAND...: one rank on each.
launch_on_hosts() {
  launch 4 --host h1,h2,h3,h4 --bind-to none --mca plm_rsh_agent "$hosts_agent" --mca pml ob1 \
    --mca btl tcp,self --mca mpi_yield_when_idle 1 --mca plm_rsh_no_tree_spawn 1 "$@"
}

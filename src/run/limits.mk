# Only a run with a limit asks systemd for a cgroup.
LOADED_LIBRARIES += libsystemd

# Runs a command whose whole process group dies when standard input closes.
#
# The launcher holds the other end of supervisord's input, and supervisord that of each service until the service
# exits. So a kill -9, at any level, leaves no orphan below it to hold the port or the database.
exec 3<&0
(trap '' INT TERM; read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
exec "$@" </dev/null 3<&-

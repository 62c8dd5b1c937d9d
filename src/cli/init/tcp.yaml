# How to reach the device: a server that answers each line with a line.
specification: spec.yaml

# The simulator stands in until you put your own command here. It must stay in the foreground.
# For a server that is already running, remove `system` and write its address below.
system:
  start: "{gedanken} simulate spec.yaml --listen 127.0.0.1:{port}"
device: {tcp: "127.0.0.1:{port}"}
framing: lf # or crlf
reset: reconnect # or restart, send=LINE or none

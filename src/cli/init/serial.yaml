# How to reach the device: a serial port that answers each line with a line.
specification: spec.yaml

# The simulator stands in, behind a pseudo-terminal that socat makes.
# For your own device, remove `system` and write its port below, such as /dev/ttyUSB0.
system:
  environment: {GEDANKEN: "{gedanken}"}
  start: socat PTY,link={dir}/tty,raw,echo=0 'SYSTEM:exec \"$GEDANKEN\" simulate spec.yaml --start-anywhere'
device: {serial: "{dir}/tty", baud: 115200}
framing: lf # or crlf, cr
reset: none # or dtr or send=LINE

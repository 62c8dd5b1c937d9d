# Tests a Verilog design with no reset through the serial adapter. A pseudo-terminal stands in for the cable.
specification: ../specs/scrambler.yaml
variables:
  design: "{here}/scrambler/scrambler.v"
  power_up: +random # or +state=11
system:
  prepare: iverilog -Wall -o {dir}/bench {here}/scrambler/bench.v {design}
  start: socat PTY,link={dir}/tty,raw,echo=0 'EXEC:vvp -n {dir}/bench {power_up}'
device: {serial: "{dir}/tty", baud: 115200}
reset: none

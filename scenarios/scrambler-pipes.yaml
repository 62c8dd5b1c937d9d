# Tests a Verilog design with no reset under Icarus Verilog, over the simulator's standard input and output.
specification: ../specs/scrambler.yaml
variables:
  design: "{here}/scrambler/scrambler.v"
  power_up: +random # or +state=11
system:
  prepare: iverilog -Wall -o {dir}/bench {here}/scrambler/bench.v {design}
device: {process: "vvp -n {dir}/bench {power_up}"}
reset: none

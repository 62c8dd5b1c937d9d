# How to reach the device: a program that reads a line and prints a line.
specification: spec.yaml

# The simulator stands in until you put your own command here.
device: {process: "{gedanken} simulate spec.yaml"}
reset: restart # or send=LINE, which is much faster, or none

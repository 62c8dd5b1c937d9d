# A scrambler for a serial link, with the polynomial 1 + x^3 + x^4. It has no reset, and no input sequence
# brings it into a known state: only its outputs tell where it is.
name: scrambler
initial: running
variables:
  # The last four bits that were sent; the latest is the lowest.
  sent: {range: [0, 15], initial: 0}
inputs:
  data: {bit: {range: [0, 1]}}
definitions:
  third_last: sent / 4 % 2
  fourth_last: sent / 8
  scrambled(b): (b + third_last + fourth_last) % 2
transitions:
  - input: data
    output: "line {scrambled(bit)}"
    update:
      sent: (2 * sent + scrambled(bit)) % 16

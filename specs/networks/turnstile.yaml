# A turnstile that opens for three coins. Only the gate has outer pins; the counter is inside.
name: turnstile
network: synchronous
components:
  gate: gate.kiss2
  counter: counter.kiss2
ports:
  gate: {inputs: [coin, push, paid], outputs: [add, clear, open, refund]}
  counter: {inputs: [add, clear], outputs: [paid]}
inputs: [coin, push]
outputs: [open, refund]

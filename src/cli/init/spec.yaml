# What the device must answer. Replace this turnstile with the states, inputs and outputs of your own.
name: turnstile
initial: locked
transitions:
  - {from: locked, input: coin, output: thanks, to: unlocked}
  - {from: locked, input: push, output: blocked}
  - {from: unlocked, input: coin, output: refund}
  - {from: unlocked, input: push, output: welcome, to: locked}

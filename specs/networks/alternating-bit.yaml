# The alternating-bit protocol. The environment plays the timer, and decides what becomes of each frame.
name: alternating bit
network: asynchronous
components:
  sender:
    initial: ready0
    transitions:
      - {from: ready0, input: send, output: data0, to: waiting0}
      - {from: ready1, input: send, output: data1, to: waiting1}
      - {from: [waiting0, waiting1], input: send, output: busy}
      - {from: waiting0, input: timeout, output: data0}
      - {from: waiting1, input: timeout, output: data1}
      - {from: [ready0, ready1], input: timeout, output: quiet}
      - {from: waiting0, input: ack0, output: done, to: ready1}
      - {from: waiting1, input: ack1, output: done, to: ready0}
      - {from: [ready0, ready1, waiting1], input: ack0, output: quiet}
      - {from: [ready0, ready1, waiting0], input: ack1, output: quiet}
  receiver:
    initial: expecting0
    transitions:
      - {from: expecting0, input: data0, output: deliver & ack0, to: expecting1}
      - {from: expecting1, input: data1, output: deliver & ack1, to: expecting0}
      - {from: expecting0, input: data1, output: ack1}
      - {from: expecting1, input: data0, output: ack0}
  forth: link.yaml
  back: link.yaml
wires:
  - sender.data0 -> forth.put0
  - sender.data1 -> forth.put1
  - forth.got0 -> receiver.data0
  - forth.got1 -> receiver.data1
  - receiver.ack0 -> back.put0
  - receiver.ack1 -> back.put1
  - back.got0 -> sender.ack0
  - back.got1 -> sender.ack1
outputs: [deliver, done, busy]

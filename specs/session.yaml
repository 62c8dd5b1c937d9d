# A login that warns an idle user, and ends in silence a second later.
name: session
initial: out
tolerance: 200ms
transitions:
  - {from: [out, in], input: login, output: welcome, to: in}
  - {from: out, input: read, output: denied}
  - {from: in, input: read, output: data}
  - {from: in, after: 1s, output: hurry}
  - {from: in, after: 2s, to: out}

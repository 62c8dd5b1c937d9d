# A link that holds one frame until it is passed on, lost or overwritten.
initial: empty
transitions:
  - {from: "*", input: put0, output: quiet, to: holds0}
  - {from: "*", input: put1, output: quiet, to: holds1}
  - {from: holds0, input: pass, output: got0, to: empty}
  - {from: holds1, input: pass, output: got1, to: empty}
  - {from: empty, input: pass, output: quiet}
  - {from: "*", input: lose, output: quiet, to: empty}

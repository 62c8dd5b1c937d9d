# InspIRCd with a connection password. For `gedanken identify`, over the wire mapping of scenarios/irc.
name: inspircd
initial: fresh
transitions:
  - {from: fresh, input: PASS a wrong, output: quiet, to: wrong}
  - {from: wrong, input: PASS a wrong, output: quiet}
  - {from: fresh, input: NICK a a, output: quiet, to: named}
  - {from: named, input: USER a, output: "a: ERROR, closed", to: over}

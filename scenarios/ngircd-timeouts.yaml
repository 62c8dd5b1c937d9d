# Tests ngIRCd's registration and ping timeouts at their shortest settings.
specification: ../specs/irc-timeouts.yaml
variables: {ping_timeout: 5, pong_timeout: 5}
system:
  start: ngircd --nodaemon --passive --config {dir}/ngircd.conf
  files:
    ngircd.conf: |
      [Global]
      Name = irc.test
      Info = under test
      Listen = 127.0.0.1
      Ports = {port}
      MotdPhrase = hello
      [Limits]
      MaxConnectionsIP = 0
      MaxPenaltyTime = 0
      PingTimeout = {ping_timeout}
      PongTimeout = {pong_timeout}
      [Options]
      IncludeDir = {dir}/none
      DNS = no
      Ident = no
      PAM = no
device: {tcp: "127.0.0.1:{port}"}
framing: crlf
names: {nick: "t{unique}"}
fresh_names: true
barrier: {send: "NICK 9{token}", expect: '^:\S+ 432 \S+ 9{token} '}

inputs:
  # ngIRCd counts idle time from the connection until it hears from the registered client, hence the PING.
  register: ["NICK {nick}", "USER t 0 * :gedanken", "PING :marco"]
  talk: PING :marco
  pong: PONG :irc.test

messages:
  - {match: '^:\S+ (00[2-5]|2[56]\d|37\d|NOTICE) ', ignore: true}
  - {match: '^(?::\S+ )?(\w+)', as: "{1}"}

# The tests spend their time waiting, so all of them run at once.
plan:
  jobs: 200
  slices:
    - {name: timeouts, extra_states: 0}

# How the inputs and outputs of specs/irc.yaml look on the wire, for any IRC server.
specification: ../../specs/irc.yaml
device: {tcp: "127.0.0.1:{port}"}
framing: crlf
connections: [a, b, c]
connect: on-use
reopen: true
goodbye: QUIT
timeout: 5s

# Every test gets nicks and a channel of its own, so that tests can run side by side on one server.
names: {a: "a{unique}", b: "b{unique}", c: "c{unique}", x: "x{unique}", room: "#{unique}"}
fresh_names: true
secrets:
  server_password: {env: IRC_PASSWORD, default: secret}
  oper_password: {env: IRC_OPER_PASSWORD, default: operpass}

# An invalid nick is refused in every state, changes nothing, and is echoed. PING needs registration.
barrier: {send: "NICK 9{token}", expect: '^:\S+ 432 \S+ 9{token} '}

inputs:
  PASS {connection} right: PASS {server_password}
  PASS {connection} wrong: PASS wrong
  NICK {connection} {name}:
    send: NICK {$name}
    marks: {nick: {unless: '^:\S+ 43\d '}}
    # A server may register on a timer, and so after the barrier's answer.
    wait: &welcome {when: [nick, user], until: '^:\S+ (376|422) '}
  NICK-INVALID {connection}: NICK 1st
  NICK-CAPITAL-B {connection}: NICK B{unique}
  USER {connection}: {send: "USER {connection} 0 * :gedanken", marks: {user: {}}, wait: *welcome}
  REGISTER {connection}:
    send: ["PASS {server_password}", "NICK {$connection}", "USER {connection} 0 * :gedanken"]
    marks: {nick: {}, user: {}}
    wait: *welcome
  QUIT {connection}: QUIT :farewell
  PING {connection}: PING :marco
  UNKNOWN {connection}: FROBNICATE
  BARE {connection} {command}: "{command}"
  # The RFC shows 381 and MODE in no order.
  OPER {connection} right: {send: "OPER oper {oper_password}", sort: true}
  # ngIRCd then ignores the connection for ten seconds.
  OPER {connection} wrong: {send: OPER oper wrong, timeout: 20s}
  KILL-NOBODY {connection}: KILL n{unique} :probe
  UMODES {connection} {name}: MODE {$name}
  UMODE {connection} {name} {sign} {letter}: MODE {$name} {sign}{letter}
  UMODE-UNKNOWN {connection} {name}: MODE {$name} +Y
  AWAY {connection}: AWAY :asleep
  BACK {connection}: AWAY
  JOIN {connection} keyless: JOIN {room}
  JOIN {connection} keyed: JOIN {room} sesame
  JOIN {connection} miskeyed: JOIN {room} barley
  JOIN-INVALID {connection}: JOIN nochannel
  JOIN-0 {connection}: JOIN 0
  PART {connection}: PART {room} :farewell
  NAMES {connection}: NAMES {room}
  TOPIC {connection}: TOPIC {room}
  SET-TOPIC {connection} none: "TOPIC {room} :"
  SET-TOPIC {connection} {text}: TOPIC {room} :{text}
  KICK {connection} {name}: KICK {room} {$name} :unwelcome
  INVITE {connection} {name}: INVITE {$name} {room}
  MODES {connection}: MODE {room}
  MODE {connection} {sign} k: MODE {room} {sign}k sesame
  MODE {connection} {sign} {letter}: MODE {room} {sign}{letter}
  LIMIT {connection} 0: MODE {room} -l
  LIMIT {connection} {size}: MODE {room} +l {size}
  STATUS {connection} {sign} {letter} {name}: MODE {room} {sign}{letter} {$name}
  BAN {connection} {sign} {name}: MODE {room} {sign}b {$name}!*@*
  BANS {connection}: {send: "MODE {room} +b", sort: true}
  MODE-UNKNOWN {connection}: MODE {room} +Y
  PRIVMSG {connection} {to}: {send: "PRIVMSG {$to} :hello there", sort: true}
  PRIVMSG-EMPTY {connection}: PRIVMSG {room}
  NOTICE {connection} {to}: NOTICE {$to} :hello there

# The first rule that matches counts. A line that none matches is an output as it stands, and so a failure.
messages:
  - {match: '^PING (.*)', reply: "PONG {1}", ignore: true}
  # The rest of the welcome, times of creation, and what the server itself has to say.
  - {match: '^:\S+ (00[58]|25\d|26[56]|329|333|37[256]|396|422) ', ignore: true}
  - {match: '^:[^! ]+ NOTICE ', ignore: true}

  - {match: '^:\S+ 001 (\S+) ', as: "001 {1}"}
  - {match: '^:\S+ 221 \S+ :?(\S+)', as: "221 {1:letters}"}
  - {match: '^:\S+ 301 \S+ (\S+) :?(.*)', as: "301 {1} {2}"}
  - {match: '^:\S+ 324 \S+ \S+ :?(\S+)', as: "324 {1:letters}"}
  - {match: '^:\S+ 332 \S+ \S+ :?(.*)', as: "332 {1}"}
  - {match: '^:\S+ 341 \S+ (\S+) :?(\S+)', as: "341 {1} {2}"}
  - {match: '^:\S+ 353 \S+ \S \S+ :?(.*)', as: "353 {1:sorted}"}
  - {match: '^:\S+ 367 \S+ \S+ (\w+)!\*@\*', as: "367 {1}"}
  - {match: '^:\S+ (\d\d\d) ', as: "{1}"}
  - {match: '^:\S+ PONG \S+ :?(.*)', as: "PONG {1}"}
  - {match: '^ERROR ', as: ERROR}

  - {match: '^:\S+ MODE [^# ]+ :?(\S+)$', as: "MODE {1}"}
  # Servers echo a removed key as it was, as `*`, or not at all.
  - {match: '^:(\w+)!\S+ MODE (\S+) :?-k( |$)', as: "{1} MODE {2} -k"}
  - {match: '^:(\w+)!\S+ MODE (\S+) (.b) :?(\w+)!\*@\*$', as: "{1} MODE {2} {3} {4}"}
  # Whether a server passes on the text of a QUIT, and what it says for a JOIN 0, is up to it.
  - {match: '^:(\w+)!\S+ QUIT', as: "{1} QUIT"}
  - {match: '^:(\w+)!\S+ PART (\S+) :?farewell$', as: "{1} PART {2} farewell"}
  - {match: '^:(\w+)!\S+ PART :?(\S+)', as: "{1} PART {2}"}
  - {match: '^:(\w+)!\S+ ([^:]*?) :$', as: "{1} {2}"}
  - {match: '^:(\w+)!\S+ ([^:]*?) :(.*)', as: "{1} {2} {3}"}
  - {match: '^:(\w+)!\S+ (.*)', as: "{1} {2}"}

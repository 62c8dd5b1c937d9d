# Starts Debian's ngIRCd on a free loopback port, tests it against RFC 2812, and stops it.
include: [irc/wire.yaml, irc/plan.yaml]

system:
  start: ngircd --nodaemon --passive --config {dir}/ngircd.conf
  environment: {PATH: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
  files:
    ngircd.conf: |
      [Global]
      Name = irc.test
      Info = under test
      AdminInfo1 = nobody
      AdminInfo2 = nowhere
      AdminEMail = nobody@irc.test
      Listen = 127.0.0.1
      Ports = {port}
      Password = {server_password}
      MotdPhrase = hello
      [Limits]
      MaxConnections = 0
      MaxConnectionsIP = 0
      MaxJoins = 0
      MaxPenaltyTime = 0
      PingTimeout = 86400
      PongTimeout = 3600
      [Options]
      IncludeDir = {dir}/none
      DNS = no
      Ident = no
      PAM = no
      [Operator]
      Name = oper
      Password = {oper_password}

# Two jobs wait out the ten seconds after each wrong operator password, while the others go on.
plan: {jobs: 6}

deviations:
  - input: BARE * NICK
    observed: "$1: 461"
    reason: NICK with no nick gets 461, not 431 (RFC 2812 3.1.2)
  - requirement: RFC 2812 5.2 (464 *
    expected: "*: 464, ERROR, closed"
    observed: "$1: ERROR, closed"
    reason: a wrong or missing password closes the connection with no 464 (RFC 2812 5.2)
  - input: ["USER *", "BARE * USER"]
    requirement: RFC 2812 3.1.3 (USER twice *
    observed: "$1: 451"
    reason: a second USER before registration gets 451, not 462 (RFC 2812 3.1.3)
  - input: ["MODE * *", "MODES *", "MODE-UNKNOWN *", "LIMIT * *", "STATUS * *", "BAN * *", "BANS *"]
    requirement: RFC 2812 5.2 (403 *
    observed: "$1: 401"
    reason: MODE for a channel that does not exist gets 401, not 403 (RFC 2812 5.2)
  - requirement: RFC 2812 3.2 (every *
    observed: quiet
    reason: a channel request that would change nothing gets no reply (RFC 2812 3.2)
  - input: KILL-NOBODY *
    expected: "*: 401"
    observed: quiet
    reason: KILL of a nick that does not exist gets no reply, not 401 (RFC 2812 3.7.1)
  - input: MODE * - k
    expected: "*: 482"
    observed: "$1: 482, 482"
    reason: a plain member who removes the key is refused twice (RFC 2812 3.2.3)
  - requirement: RFC 2812 5.2 (nothing is delivered *
    avoid: true
    reason: a NOTICE is delivered from a connection that has not registered or given the password (RFC 2812 5.2)

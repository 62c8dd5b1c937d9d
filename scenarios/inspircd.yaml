# Starts Debian's InspIRCd on a free loopback port, tests it against RFC 2812, and stops it.
include: [irc/wire.yaml, irc/plan.yaml]

system:
  start: inspircd --nofork --nopid --nolog --runasroot --config {dir}/inspircd.conf
  environment: {PATH: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
  files:
    inspircd.conf: |
      <server name="irc.test" description="under test" network="Test">
      <admin name="nobody" nick="nobody" email="nobody@irc.test">
      <bind address="127.0.0.1" port="{port}" type="clients">
      <dns enabled="no">
      <connect name="main" allow="127.0.0.1" password="{server_password}" resolvehostnames="no" useident="no"
               timeout="3600" pingfreq="86400" fakelag="no" threshold="1000000" commandrate="1000000000"
               recvq="10000000" softsendq="10000000" hardsendq="100000000"
               localmax="100000" globalmax="100000" limit="100000" maxconnwarn="no">
      <performance clonesonconnect="no" somaxconn="1024">
      <class name="all" commands="*" privs="*" usermodes="*" chanmodes="*" snomasks="*">
      <type name="Admin" classes="all">
      <oper name="oper" password="{oper_password}" host="*@127.0.0.1" type="Admin">
      <path datadir="{dir}" logdir="{dir}" runtimedir="{dir}">

# Each registration takes up to a second, so many run side by side, and set-ups are done ahead of need.
plan: {jobs: 100, spares: 100}

deviations:
  - input: BARE * NICK
    observed: "$1: 461"
    reason: NICK with no nick gets 461, not 431 (RFC 2812 3.1.2)
  - requirement: RFC 2812 5.2 (464 *
    expected: "*: 464, ERROR, closed"
    observed: "$1: ERROR, closed"
    reason: a wrong or missing password closes the connection with no 464 (RFC 2812 5.2)
  - requirement: RFC 2812 3.2 (every *
    observed: quiet
    reason: a channel request that would change nothing gets no reply (RFC 2812 3.2)
  - input: BARE * PING
    expected: "*: 409"
    observed: "$1: 461"
    reason: PING with no origin gets 461, not 409 (RFC 2812 3.7.2)
  - input: BARE * PRIVMSG
    expected: "*: 411"
    observed: "$1: 461"
    reason: PRIVMSG with no recipient gets 461, not 411 (RFC 2812 3.3.1)
  - input: PRIVMSG-EMPTY *
    observed: "$1: 461"
    reason: PRIVMSG with no text gets 461, not 412 (RFC 2812 3.3.1)
  - input: PRIVMSG * room
    expected: "*: 401"
    observed: "$1: 403"
    reason: PRIVMSG to no such channel gets 403, not 401 (RFC 2812 3.3.1)
  - input: JOIN-0 *
    requirement: RFC 2812 3.2.1 (JOIN 0 *
    observed: "$1: 476"
    ignored: true
    reason: JOIN 0 is refused as a bad channel name, and leaves no channel (RFC 2812 3.2.1)
  - input: JOIN * *
    requirement: RFC 2811 4.2.10 (an invitation *
    acts_as: JOIN $1 keyed
    reason: an invited user needs no key (RFC 2811 4.2.10)
  - input: INVITE * *
    requirement: RFC 2812 3.2.7 (the channel need *
    observed: "$1: 403"
    reason: INVITE to a channel that does not exist gets 403 (RFC 2812 3.2.7)
  - input: INVITE * *
    requirement: RFC 2812 3.2.7 (any member *
    observed: "$1: 482"
    ignored: true
    reason: a plain member may not invite, though the channel is not +i (RFC 2812 3.2.7)
  - input: OPER * wrong
    expected: "*: 464"
    observed: "$1: 491"
    reason: a wrong operator password gets 491, not 464 (RFC 2812 3.1.4)
  - input: NOTICE * room
    requirement: RFC 2812 3.3.2 (* that is refused)
    observed: "$1: 404"
    reason: a NOTICE that the channel refuses gets the error 404 (RFC 2812 3.3.2)
  - input: STATUS * *
    expected: "*: 441"
    observed: quiet
    reason: +o or +v for a user who is not on the channel gets no reply, not 441 (RFC 2812 3.2.3)
  - input: NOTICE * room
    requirement: RFC 2812 3.3.2 (* to nobody)
    observed: "$1: 403"
    reason: a NOTICE to no such channel gets the error 403 (RFC 2812 3.3.2)
  - input: [NOTICE * a, NOTICE * b, NOTICE * c, NOTICE * x]
    requirement: RFC 2812 3.3.2 (* to nobody)
    observed: "$1: 401"
    reason: a NOTICE to no such nick gets the error 401 (RFC 2812 3.3.2)
  - input: BARE * NOTICE
    requirement: RFC 2812 3.3.2
    observed: "$1: 461"
    reason: a NOTICE with no parameters gets the error 461 (RFC 2812 3.3.2)
  - input: BARE * INVITE
    requirement: RFC 2812 5.2 (461 *
    avoid: true
    reason: INVITE with no parameters lists the user's invitations, and gets no 461 (RFC 2812 3.2.7)
  - input: STATUS * - o *
    requirement: RFC 2811 4 (only a channel operator *
    observed: quiet
    reason: a plain member who sets -o on themselves gets no reply, not 482 (RFC 2811 4)

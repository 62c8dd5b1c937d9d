# When an IRC server gives up on a silent client. RFC 2812 leaves the times to the server; these are those of
# ngIRCd with PingTimeout and PongTimeout at 5, the least that it takes. It counts whole seconds and looks once
# a second, so each of its timeouts comes after 5 to 7 s.
name: irc-timeouts
initial: connected
tolerance: 2s
transitions:
  # With no `to`, the clock runs on: talking earns an unregistered client no more time.
  - {from: connected, input: talk, output: "451", requirement: RFC 2812 5.2}
  - {from: connected, input: register, output: "001, PONG", to: registered, requirement: RFC 2812 3.1}
  - {from: connected, after: 6s, output: closed, to: gone, requirement: ngircd.conf PongTimeout}

  - {from: [registered, pinged], input: talk, output: PONG, to: registered, requirement: RFC 2812 3.7.2}
  - {from: registered, after: 6s, output: PING, to: pinged, requirement: RFC 2812 3.7.2}
  - {from: pinged, input: pong, output: quiet, to: registered, requirement: RFC 2812 3.7.3}
  - {from: pinged, after: 6s, output: "ERROR, closed", to: gone, requirement: RFC 2812 3.7.2}

  - {from: gone, input: talk, output: closed}

# Starts Debian's Mosquitto on a free loopback port, tests it against MQTT 3.1.1, and stops it.
specification: ../specs/mqtt.yaml
variables:
  protocol: MQTT
  any: "{unique}/+"
  more_settings: ""
system:
  start: mosquitto -c {dir}/mosquitto.conf
  files:
    mosquitto.conf: |
      listener {port} 127.0.0.1
      allow_anonymous true
      set_tcp_nodelay true
      {more_settings}
device: {tcp: "127.0.0.1:{port}"}

# A packet is one byte, a length and the rest. The length is added and removed for us.
framing: {length: varint, offset: 1}
encoding: hex
connections: [sub, pub]
connect: on-use
reopen: true
# Sessions and retained messages outlive a connection, so every test has client ids and topics of its own.
names: {sub: "s{unique}", pub: "p{unique}", news: "{unique}/n", sport: "{unique}/s"}
fresh_names: true
# PINGREQ and PINGRESP, once CONNECT has been accepted.
barrier: {send: c0, expect: '^d0$', needs: connected}

inputs:
  "{connection}-connect clean": &connect
    send: 10 {protocol:hex16} 04 02 0000 {$connection:hex16}
    marks: {connected: {}}
  "{connection}-connect plain": *connect
  sub-connect persistent: &resume
    send: 10 {protocol:hex16} 04 00 0000 {sub:hex16}
    marks: {connected: {}}
  sub-connect-again: *resume
  "{connection}-connect with-{text}":
    send: 10 {protocol:hex16} 04 06 0000 {pub:hex16} {news:hex16} {text:hex16}
    marks: {connected: {}}
  # No barrier may follow these. They end with the connection.
  "{connection}-connect-bad level": {send: "10 {protocol:hex16} 09 02 0000 {pub:hex16}", end: &closing {lines: 2}}
  "{connection}-connect-bad flags": {send: "10 {protocol:hex16} 04 03 0000 {pub:hex16}", end: *closing}
  "{connection}-connect-bad no-id": {send: "10 {protocol:hex16} 04 00 0000 0000", end: *closing}
  "{connection}-disconnect": {send: e0, end: *closing}

  # A retained message may come before or after the SUBACK.
  subscribe {filter} {qos}: {send: "82 0001 {$filter:hex16} {qos:u8}", sort: true}
  unsubscribe {filter}: a2 0002 {$filter:hex16}

  publish {topic} 0: {on: pub, send: "30 {$topic:hex16} 68656c6c6f"}
  publish {topic} 1: {on: pub, send: "32 {$topic:hex16} 0003 68656c6c6f"}
  retain: {on: pub, send: "33 {news:hex16} 0003 6b657074"}
  unretain: {on: pub, send: "33 {news:hex16} 0003"}
  publish-once: {on: pub, send: "34 {news:hex16} 0004 68656c6c6f"}
  publish-again: {on: pub, send: "3c {news:hex16} 0004 68656c6c6f"}
  release: {on: pub, send: 62 0004}

  violate wildcard-topic: {on: pub, send: "30 {any:hex16}"}
  violate qos-3: {on: pub, send: "36 {news:hex16} 0005"}
  violate subscribe-flags: {on: pub, send: "80 0005 {news:hex16} 00"}
  violate no-filter: {on: pub, send: 82 0005}

# An acknowledgement with another packet identifier matches no rule, and so fails.
messages:
  - {match: '^20 00 00$', as: CONNACK new}
  - {match: '^20 01 00$', as: CONNACK resumed}
  - {match: '^20 00 (..)$', as: "CONNACK refused {1:int}"}
  - {match: '^90 00 01 (..)$', as: "SUBACK {1:int}"}
  - {match: '^b0 00 02$', as: UNSUBACK}
  - {match: '^40 00 03$', as: PUBACK}
  - {match: '^50 00 04$', as: PUBREC}
  - {match: '^70 00 04$', as: PUBCOMP}
  # Every topic here has eight bytes. With QoS 1 an identifier follows it, which the PUBACK repeats.
  - {match: '^30 00 08((?: ..){8})$', as: "PUBLISH {1:text} qos0"}
  - {match: '^30 00 08((?: ..){8})(.+)', as: "PUBLISH {1:text} qos0 {2:text}"}
  - {match: '^31 00 08((?: ..){8})(.+)', as: "PUBLISH {1:text} qos0 {2:text} retained"}
  - {match: '^32 00 08((?: ..){8}) (.. ..)$', as: "PUBLISH {1:text} qos1", reply: "40 {2}"}
  - {match: '^32 00 08((?: ..){8}) (.. ..)(.+)', as: "PUBLISH {1:text} qos1 {3:text}", reply: "40 {2}"}
  - {match: '^33 00 08((?: ..){8}) (.. ..)(.+)', as: "PUBLISH {1:text} qos1 {3:text} retained", reply: "40 {2}"}

deviations:
  - input: pub-connect *
    requirement: MQTT-3.1.0-2, *
    expected: "sub: PUBLISH * will; pub: closed"
    observed: "pub: closed"
    reason: the will is dropped when a second CONNECT ends the connection (MQTT-3.1.2-8)
  - input: publish-again
    acts_as: violate qos-3
    reason: a QoS 2 message that is sent a third time ends the connection (MQTT-4.3.3-2)

plan:
  reset_cost: 2
  slices:
    - name: connections and wills
      setup: [sub-connect clean, subscribe news 0]
      inputs: [pub-*, violate *, publish news 0]
    - name: subscriptions
      setup: [sub-connect clean, pub-connect plain]
      inputs: [subscribe *, unsubscribe *, publish *]
    - name: retained messages
      setup: [sub-connect clean, pub-connect plain]
      inputs: [subscribe news *, unsubscribe news, retain, unretain, publish news 0]
    - name: sessions
      setup: [pub-connect plain]
      inputs: [sub-connect *, sub-disconnect, subscribe news 1, publish * 1]
      extra_states: 0
    - name: exactly once
      setup: [sub-connect clean, subscribe news 1, pub-connect plain]
      inputs: [publish-*, release]
  # Mosquitto also discards a stored session at a second CONNECT, against MQTT-3.1.2-4. That shows only later, and a
  # deviation there would excuse every lost session, so the input is left out.
  walk: {steps: 5000, except: [sub-connect-again]}

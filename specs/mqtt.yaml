# An MQTT 3.1.1 broker with two clients: `sub` subscribes and may keep a session, `pub` publishes and may leave
# a will. Requirements are the numbered statements of the OASIS Standard of 29 October 2014.
#
# The broker is taken to grant the QoS that is asked for, and to send no duplicates on a sound connection.
name: mqtt
initial: running
types:
  topic: [news, sport]
  level: {range: [0, 1]}
variables:
  subscriber: {values: [offline, clean, persistent], initial: offline}
  # What the subscriber's session holds. `any` is a wildcard for both topics.
  session: {initial: false}
  filter: {values: [none, news, any], initial: none}
  granted: {type: level, initial: 0}
  queued: {values: [none, news, sport], initial: none}

  publisher: {values: [offline, plain, with-will], initial: offline}
  retained: {initial: false}
  # A QoS 2 message that awaits its PUBREL.
  exactly_once: {values: [none, held, delivered], initial: none}

inputs:
  sub-connect: {kind: [clean, persistent]}
  subscribe: {wanted: [news, any], qos: level}
  unsubscribe: {unwanted: [news, any]}
  pub-connect: {style: [plain, with-will]}
  pub-connect-bad: {flaw: [level, flags, no-id]}
  publish: {about: topic, qos: level}
  violate: {rule: [wildcard-topic, qos-3, subscribe-flags, no-filter]}

definitions:
  matches(t): filter == any || filter == t
  hears(t): subscriber != offline && matches(t)
  stores(t): subscriber == offline && matches(t)
  delivery(t, q, text): "'PUBLISH {t} qos{min(q, granted)}{text}'"
  # What the subscriber receives of a publication, and then what the publisher does.
  forward(t, q, text, own): >
    join('; ', if hears(t) then 'sub: {delivery(t, q, text)}', own)

transitions:
  # The subscriber. It rests while a QoS 2 exchange is open.
  - input: [sub-connect, sub-connect-again, sub-disconnect, subscribe, unsubscribe]
    guard: exactly_once == none
    cases:
      - input: sub-connect
        guard: subscriber == offline
        update: {subscriber: kind, session: kind == persistent, queued: none}
        cases:
          - guard: kind == clean
            output: "sub: CONNACK new"
            update: {filter: none, granted: 0}
            requirement: MQTT-3.1.2-6, MQTT-3.2.2-1
          - {guard: not session, output: "sub: CONNACK new", requirement: MQTT-3.2.2-3}
          - {guard: queued == none, output: "sub: CONNACK resumed", requirement: "MQTT-3.1.2-4, MQTT-3.2.2-2"}
          - guard: otherwise
            output: "sub: CONNACK resumed, {delivery(queued, 1, ' hello')}"
            requirement: MQTT-3.1.2-5
      - {input: sub-connect, undefined: true}
      - {input: sub-connect-again, guard: subscriber == offline, undefined: true}
      - {guard: subscriber == offline, output: "sub: closed", requirement: "MQTT-3.1.0-1, MQTT-4.8.0-1"}
      - input: [sub-connect-again, sub-disconnect]
        output: "sub: closed"
        update: {subscriber: offline, filter: if session then filter else none, granted: if session then granted else 0}
        cases:
          - {input: sub-connect-again, requirement: "MQTT-3.1.0-2, MQTT-3.1.2-4"}
          - {input: sub-disconnect, requirement: "MQTT-3.1.2-4, MQTT-3.1.2-6"}
      # How often a message comes through filters that overlap is up to the broker.
      - input: subscribe
        guard: filter == none || filter == wanted
        update: {filter: wanted, granted: qos}
        cases:
          - guard: retained
            output: "sub: PUBLISH news qos{qos} kept retained, SUBACK {qos}"
            requirement: MQTT-3.3.1-6, MQTT-3.3.1-8, MQTT-3.8.4-3
          - {guard: otherwise, output: "sub: SUBACK {qos}", requirement: "MQTT-3.8.4-1, MQTT-3.8.4-5"}
      - input: unsubscribe
        output: "sub: UNSUBACK"
        cases:
          - {guard: filter == unwanted, update: {filter: none, granted: 0}, requirement: "MQTT-3.10.4-2, MQTT-3.10.4-4"}
          - {guard: otherwise, requirement: "MQTT-3.10.4-1, MQTT-3.10.4-5"}

  # The publisher's connection. Whether a session keeps QoS 0 messages, such as the will, is up to the broker.
  - input: [pub-connect, pub-connect-bad, pub-disconnect, violate]
    update: {exactly_once: none}
    cases:
      - guard: publisher == offline
        cases:
          - {input: pub-connect, output: "pub: CONNACK new", update: {publisher: style}, requirement: MQTT-3.1.4-4}
          - input: pub-connect-bad
            cases:
              - {guard: flaw == level, output: "pub: CONNACK refused 1, closed", requirement: MQTT-3.1.2-2}
              - {guard: flaw == flags, output: "pub: closed", requirement: "MQTT-3.1.2-3, MQTT-3.1.4-1"}
              - {guard: otherwise, output: "pub: CONNACK refused 2, closed", requirement: MQTT-3.1.3-8}
          - {guard: otherwise, output: "pub: closed", requirement: "MQTT-3.1.0-1, MQTT-4.8.0-1"}
      - input: pub-disconnect
        output: "pub: closed"
        update: {publisher: offline}
        requirement: MQTT-3.14.4-3
      - {guard: publisher == 'with-will' && stores(news), undefined: true}
      - guard: otherwise
        output: "{if publisher == plain then 'pub: closed' else forward(news, 0, ' will', 'pub: closed')}"
        update: {publisher: offline}
        cases:
          - {input: pub-connect, requirement: "MQTT-3.1.0-2, MQTT-3.1.2-8"}
          - input: violate
            cases:
              - {guard: rule == 'wildcard-topic', requirement: "MQTT-3.3.2-2, MQTT-4.8.0-1"}
              - {guard: rule == 'qos-3', requirement: MQTT-3.3.1-4}
              - {guard: rule == 'subscribe-flags', requirement: MQTT-3.8.1-1}
              - {guard: otherwise, requirement: "MQTT-3.8.3-3, MQTT-4.8.0-1"}

  - input: [publish, retain, unretain, publish-once, publish-again, release]
    guard: publisher == offline
    output: "pub: closed"
    requirement: MQTT-3.1.0-1, MQTT-4.8.0-1

  # Publications with QoS 0 and 1.
  - input: publish
    guard: publisher != offline && exactly_once == none
    output: "{forward(about, qos, ' hello', if qos == 1 then 'pub: PUBACK')}"
    cases:
      - {guard: not stores(about), requirement: "MQTT-3.3.4-1, MQTT-3.8.4-6, MQTT-4.5.0-1"}
      - {guard: qos == 1 && granted == 1 && queued == none, update: {queued: about}, requirement: MQTT-3.1.2-5}
  - input: [retain, unretain]
    guard: publisher != offline && exactly_once == none && not stores(news)
    cases:
      - input: retain
        output: "{forward(news, 1, ' kept', 'pub: PUBACK')}"
        update: {retained: true}
        requirement: MQTT-3.3.1-5, MQTT-3.3.1-9
      - input: unretain
        output: "{forward(news, 1, '', 'pub: PUBACK')}"
        update: {retained: false}
        requirement: MQTT-3.3.1-10, MQTT-3.3.1-11

  # QoS 2. The broker may pass the message on at once or at the PUBREL, and only once.
  - input: [publish-once, publish-again, release]
    guard: publisher != offline && hears(news)
    requirement: MQTT-4.3.3-2
    cases:
      - input: publish-once
        guard: exactly_once == none
        either:
          - {output: "pub: PUBREC", update: {exactly_once: held}}
          - {output: "{forward(news, 2, ' hello', 'pub: PUBREC')}", update: {exactly_once: delivered}}
      - {input: publish-again, guard: exactly_once != none, output: "pub: PUBREC"}
      - input: release
        output: "{if exactly_once == held then forward(news, 2, ' hello', 'pub: PUBCOMP') else 'pub: PUBCOMP'}"
        update: {exactly_once: none}

# The client protocol of RFC 2812, with the channel rules of RFC 2811: three connections, four nicks and one channel.
#
# An input names its connection first: `KICK a b` is connection a kicking the nick b.
# An output lists what each connection received: `a: b JOIN room; b: b JOIN room, 353 @a b, 366`.
# Where the RFC leaves a choice, or several errors apply, any of them is allowed.
name: RFC 2812
initial: serving

types:
  client: [a, b, c]
  nick: [a, b, c, x]
  target: [a, b, c, x, room]
  flag: [i, k, m, n, t]
  password: [right, wrong]

variables:
  # A connection
  password: {per: client, values: [none, right, wrong], initial: none}
  nick_of: {per: client, values: [none, a, b, c, x], initial: none}
  has_user: {per: client, initial: false}
  registered: {per: client, initial: false}
  # A user
  away: {per: client, initial: false}
  invisible: {per: client, initial: false}
  wallops: {per: client, initial: false}
  operator: {per: client, initial: false}
  # The channel, which exists while it has a member
  member: {per: client, initial: false}
  chanop: {per: client, initial: false}
  voiced: {per: client, initial: false}
  mode: {per: flag, initial: false}
  limit: {range: [0, 2], initial: 0}
  topic: {values: [none, one, two], initial: none}
  banned: {per: nick, initial: false}
  # `perhaps`: the server need not have kept the invitation
  invited: {per: client, values: [never, perhaps, surely], initial: never}

inputs:
  PASS: {who: client, given: password}
  NICK: {who: client, name: nick}
  NICK-INVALID: {who: client}
  NICK-CAPITAL-B: {who: client}
  USER: {who: client}
  REGISTER: {who: client}
  QUIT: {who: client}
  PING: {who: client}
  UNKNOWN: {who: client}
  BARE: {who: client, command: [PASS, NICK, USER, OPER, PING, JOIN, PART, TOPIC, MODE, KICK, INVITE, PRIVMSG, NOTICE]}
  OPER: {who: client, given: password}
  KILL-NOBODY: {who: client}
  UMODES: {who: client, name: nick}
  UMODE: {who: client, name: nick, sign: ['+', '-'], letter: [i, w, o]}
  UMODE-UNKNOWN: {who: client, name: nick}
  AWAY: {who: client}
  BACK: {who: client}
  JOIN: {who: client, key: [keyless, keyed, miskeyed]}
  JOIN-INVALID: {who: client}
  JOIN-0: {who: client}
  PART: {who: client}
  NAMES: {who: client}
  TOPIC: {who: client}
  SET-TOPIC: {who: client, text: [none, one, two]}
  KICK: {who: client, name: nick}
  INVITE: {who: client, name: nick}
  MODES: {who: client}
  MODE: {who: client, sign: ['+', '-'], letter: flag}
  LIMIT: {who: client, size: {range: [0, 2]}}
  STATUS: {who: client, sign: ['+', '-'], letter: [o, v], name: nick}
  BAN: {who: client, sign: ['+', '-'], name: nick}
  BANS: {who: client}
  MODE-UNKNOWN: {who: client}
  PRIVMSG: {who: client, to: target}
  PRIVMSG-EMPTY: {who: client}
  NOTICE: {who: client, to: target}

definitions:
  holds(p, name): registered[p] && nick_of[p] == name
  online(name): any(holds(p, name) for p in client)
  on_channel(name): any(holds(p, name) && member[p] for p in client)
  holder(name): if holds(a, name) then a else if holds(b, name) then b else c
  claimed(who, name): any(nick_of[p] == name && !registered[p] for p in client if p != who)
  members: count(member[p] for p in client)
  exists: members > 0
  is_banned(p): banned[nick_of[p]]
  full: limit > 0 && members >= limit
  locked_out(key): mode[k] && key != keyed
  restricted(who, key): is_banned(who) || mode[i] || locked_out(key) || full
  silenced(p): not (chanop[p] || voiced[p]) && (mode[m] || is_banned(p) || mode[n] && !member[p])

  # Who hears what
  reply(who, text): "'{who}: {text}'"
  to_channel(who, own, theirs): >
    join('; ', if p == who then reply(p, own) else if member[p] then reply(p, theirs) for p in client)
  to_members(who, text): join('; ', reply(p, text) for p in client if member[p] && p != who)
  announce(who, text): to_channel(who, '{nick_of[who]} {text}', '{nick_of[who]} {text}')
  to_peers(who, own, theirs): if member[who] then to_channel(who, own, theirs) else reply(who, own)
  to_user(who, own, name, theirs): >
    join('; ', if p == who && holds(p, name) then reply(p, join(', ', own, theirs))
               else if holds(p, name) then reply(p, theirs)
               else if p == who then reply(p, own) for p in client)

  # Replies with parameters
  welcome(name): "'001 {name}, 002, 003, 004'"
  sees(who, p): member[p] && (member[who] || !invisible[p])
  ranked(who, joining): >
    join(' ', join(' ', '+{name}' for name in nick if any(holds(p, name) && voiced[p] && !chanop[p] && (joining || sees(who, p)) for p in client)),
              join(' ', '@{name}' for name in nick if any(holds(p, name) && chanop[p] && (joining || sees(who, p)) for p in client)),
              join(' ', '{name}' for name in nick if any(holds(p, name) && !chanop[p] && !voiced[p]
                                                        && (if joining then member[p] || p == who else sees(who, p)) for p in client)))
  joined(who): >
    to_channel(who, '{nick_of[who]} JOIN room{if topic != none then ", 332 {topic}"}, 353 {ranked(who, true)}, 366',
               '{nick_of[who]} JOIN room')
  topic_change(text): if text == none then 'TOPIC room' else 'TOPIC room {text}'
  user_modes(who, with_a): >
    '221 +{if with_a && away[who] then "a"}{if invisible[who] then "i"}{if operator[who] then "o"}{if wallops[who] then "w"}'
  channel_modes: >
    '324 +{if mode[i] then "i"}{if mode[k] then "k"}{if limit > 0 then "l"}{if mode[m] then "m"}{if mode[n] then "n"}{if mode[t] then "t"}'

transitions:
  # ---- Registration

  - input: PASS
    requirement: RFC 2812 3.1.1
    cases:
      - {guard: "registered[who]", output: "{who}: 462"}
      - guard: password[who] == none && nick_of[who] == none && !has_user[who]
        output: quiet
        update: {"password[who]": given}
      - requirement: RFC 2812 3.1 and 3.1.1 (a second or late PASS may be refused)
        either:
          - {output: "{who}: 462"}
          - {output: quiet, update: {"password[who]": given}}

  - input: NICK
    requirement: RFC 2812 3.1.2
    cases:
      # Whether a connection that has not registered owns its nick is left open.
      - {guard: "claimed(who, name)", undefined: true}
      # So is whether an invitation or a ban follows its user to a new nick.
      - {guard: "registered[who] && (invited[who] != never || member[who] && is_banned(who))", undefined: true}
      - guard: holds(who, name)
        output: [quiet, "{to_peers(who, '{name} NICK {name}', '{name} NICK {name}')}"]
      - {guard: online(name), output: "{who}: 433"}
      - guard: registered[who]
        output: "{to_peers(who, '{nick_of[who]} NICK {name}', '{nick_of[who]} NICK {name}')}"
        update: {"nick_of[who]": name}
      - {guard: "!has_user[who]", output: quiet, update: {"nick_of[who]": name}}
      - guard: password[who] == right
        requirement: RFC 2812 3.1
        output: "{who}: {welcome(name)}"
        update: {"nick_of[who]": name, "registered[who]": true}
      - &wrong_password
        requirement: RFC 2812 5.2 (464 for a wrong or missing password)
        output: "{who}: 464, ERROR, closed"
        update: &disconnect
          password[who]: none
          nick_of[who]: none
          has_user[who]: false
          registered[who]: false
          away[who]: false
          invisible[who]: false
          wallops[who]: false
          operator[who]: false

  - {input: NICK-INVALID, requirement: RFC 2812 2.3.1 and 3.1.2, output: "{who}: 432"}

  - input: NICK-CAPITAL-B
    requirement: RFC 2812 2.2 (nicks ignore case)
    guard: online(b) && !holds(who, b) && !(member[who] && is_banned(who))
    output: "{who}: 433"

  - input: USER
    requirement: RFC 2812 3.1.3
    cases:
      - {guard: "registered[who]", output: "{who}: 462"}
      - {guard: "has_user[who]", requirement: RFC 2812 3.1.3 (USER twice before registration), output: "{who}: 462"}
      - {guard: "nick_of[who] == none", output: quiet, update: {"has_user[who]": true}}
      - guard: password[who] == right
        requirement: RFC 2812 3.1
        output: "{who}: {welcome(nick_of[who])}"
        update: {"has_user[who]": true, "registered[who]": true}
      - *wrong_password

  # PASS, NICK and USER in the recommended order, as one step.
  - input: REGISTER
    requirement: RFC 2812 3.1
    guard: password[who] == none && nick_of[who] == none && !has_user[who] && !online(who) && !claimed(who, who)
    output: "{who}: {welcome(who)}"
    update: {"password[who]": right, "nick_of[who]": who, "has_user[who]": true, "registered[who]": true}

  # The next input on the connection makes a new one.
  - input: QUIT
    requirement: RFC 2812 3.1.7
    guard: invited[who] == never
    output: "{to_peers(who, 'ERROR, closed', '{nick_of[who]} QUIT')}"
    update: *disconnect
    cases: &leave
      - guard: member[who] && members == 1
        update: &forget_channel
          member: false
          chanop: false
          voiced: false
          mode: false
          limit: 0
          topic: none
          banned: false
          invited: never
      - guard: otherwise
        update: {"member[who]": false, "chanop[who]": false, "voiced[who]": false}

  # ---- Commands with no parameters, and unknown ones

  - input: BARE
    cases:
      - {guard: command == NICK, requirement: RFC 2812 3.1.2, output: "{who}: 431"}
      - {guard: command == PASS, requirement: RFC 2812 3.1.1, output: ["{who}: 461", "{who}: 462"]}
      - guard: command == USER && has_user[who] && !registered[who]
        requirement: RFC 2812 3.1.3 (USER twice before registration)
        output: ["{who}: 461", "{who}: 462"]
      - {guard: "command == USER && registered[who]", requirement: RFC 2812 3.1.3, output: ["{who}: 461", "{who}: 462"]}
      - {guard: command == USER, requirement: RFC 2812 3.1.3, output: "{who}: 461"}
      - guard: "!registered[who]"
        requirement: RFC 2812 5.2 (451 before registration)
        either:
          - {output: ["{who}: 451", "{who}: 461"]}
          - {guard: command == NOTICE, output: quiet}
      - {guard: command == PING, requirement: RFC 2812 3.7.2, output: "{who}: 409"}
      - {guard: command == PRIVMSG, requirement: RFC 2812 3.3.1, output: "{who}: 411"}
      - {guard: command == NOTICE, requirement: RFC 2812 3.3.2, output: quiet}
      - {requirement: RFC 2812 5.2 (461 for missing parameters), output: "{who}: 461"}

  - input: UNKNOWN
    requirement: RFC 2812 5.2 (421 for an unknown command)
    either:
      - {output: "{who}: 421"}
      - {guard: "!registered[who]", output: [quiet, "{who}: 451"]}

  # ---- Everything else needs registration

  - input: [PING, OPER, UMODES, UMODE, UMODE-UNKNOWN, AWAY, BACK, JOIN, JOIN-INVALID, JOIN-0, PART,
            NAMES, TOPIC, SET-TOPIC, KICK, INVITE, MODES, MODE, LIMIT, STATUS, BAN, BANS, MODE-UNKNOWN, PRIVMSG]
    requirement: RFC 2812 5.2 (451 before registration)
    guard: "!registered[who]"
    output: "{who}: 451"

  - input: NOTICE
    guard: "!registered[who]"
    output: [quiet, "{who}: 451"]
    cases:
      - {guard: "if to == room then exists else online(to)", requirement: RFC 2812 5.2 (nothing is delivered before registration)}
      - {requirement: RFC 2812 3.3.2 and 5.2}

  # ---- Users

  - {input: PING, requirement: RFC 2812 3.7.2, guard: "registered[who]", output: "{who}: PONG marco"}

  - input: OPER
    requirement: RFC 2812 3.1.4
    guard: registered[who]
    cases:
      - {guard: given == wrong, output: "{who}: 464"}
      - {guard: "operator[who]", output: ["{who}: 381", "{who}: 381, MODE +o"]}
      - {output: "{who}: 381, MODE +o", update: {"operator[who]": true}}

  # Only an operator gets as far as learning that there is no such nick.
  - input: KILL-NOBODY
    requirement: RFC 2812 3.7.1
    either:
      - {output: "{who}: {if operator[who] then 401 else 481}"}
      - {guard: "!registered[who]", output: "{who}: 451"}

  - input: [UMODES, UMODE, UMODE-UNKNOWN]
    requirement: RFC 2812 3.1.5
    guard: registered[who]
    cases:
      - {guard: "!online(name)", undefined: true}
      - {guard: "!holds(who, name) && operator[who]", undefined: true}
      - {input: UMODE-UNKNOWN, guard: "!holds(who, name)", output: ["{who}: 501", "{who}: 502", "{who}: 501, 502"]}
      - {guard: "!holds(who, name)", output: "{who}: 502"}
      - {input: UMODES, output: ["{who}: {user_modes(who, true)}", "{who}: {user_modes(who, false)}"]}
      - {input: UMODE-UNKNOWN, output: "{who}: 501"}
      - input: UMODE
        cases:
          - guard: letter == o && sign == '+'
            requirement: RFC 2812 3.1.5 (+o is ignored)
            output: [quiet, "{who}: 481"]
          - guard: (sign == '+') == (if letter == i then invisible[who] else if letter == w then wallops[who] else operator[who])
            output: [quiet, "{who}: MODE {sign}{letter}"]
          - output: "{who}: MODE {sign}{letter}"
            cases:
              - {guard: letter == i, update: {"invisible[who]": sign == '+'}}
              - {guard: letter == w, update: {"wallops[who]": sign == '+'}}
              - {guard: letter == o, update: {"operator[who]": false}}

  - {input: AWAY, requirement: RFC 2812 4.1, guard: "registered[who]", output: "{who}: 306", update: {"away[who]": true}}
  - {input: BACK, requirement: RFC 2812 4.1, guard: "registered[who]", output: "{who}: 305", update: {"away[who]": false}}

  # ---- Joining and leaving

  - input: JOIN
    requirement: RFC 2812 3.2.1
    guard: registered[who]
    cases:
      - guard: member[who]
        requirement: RFC 2812 3.2 (every channel request gets a reply)
        output: ["{who}: 443", "{who}: {nick_of[who]} JOIN room"]
      - guard: "!exists"
        output: "{who}: {nick_of[who]} JOIN room, 353 @{nick_of[who]}, 366"
        update: {"member[who]": true, "chanop[who]": true, "invited[who]": never}
        # The server chooses the modes of a new channel.
        either:
          - {update: {mode: false}}
          - {update: {"mode[n]": true, "mode[t]": true}}
      # What a server operator may override is the server's affair, and many let an invitation override the limit.
      - {guard: "operator[who] && restricted(who, key)", undefined: true}
      - {guard: "invited[who] != never && full", undefined: true}
      - either:
          # An invitation may be spent on a refused attempt.
          - update: {"invited[who]": "if invited[who] == never then never else perhaps"}
            either:
              - {guard: "is_banned(who) && invited[who] != surely", requirement: RFC 2811 4.3.1, output: "{who}: 474"}
              - {guard: "mode[i] && invited[who] != surely", requirement: RFC 2811 4.2.2, output: "{who}: 473"}
              - {guard: "locked_out(key) && invited[who] == never", requirement: RFC 2811 4.2.10, output: "{who}: 475"}
              - guard: locked_out(key) && invited[who] != never
                requirement: RFC 2811 4.2.10 (an invitation is no key)
                output: "{who}: 475"
              - {guard: full, requirement: RFC 2811 4.2.9, output: "{who}: 471"}
          - guard: not locked_out(key)
            output: "{joined(who)}"
            update: {"member[who]": true, "invited[who]": never}
            cases:
              - {guard: "!restricted(who, key)"}
              - {guard: "invited[who] != never && is_banned(who)", requirement: RFC 2811 4.3.1 (an invitation overrides a ban)}
              - {guard: "invited[who] != never", requirement: RFC 2811 4.2.2}

  - {input: JOIN-INVALID, requirement: RFC 2812 3.2.1, guard: "registered[who]", output: ["{who}: 403", "{who}: 476"]}

  - input: JOIN-0
    requirement: RFC 2812 3.2.1 (JOIN 0 leaves every channel)
    guard: registered[who]
    cases:
      - {guard: "!member[who]", output: quiet}
      - {output: "{announce(who, 'PART room')}", cases: *leave}

  - input: PART
    requirement: RFC 2812 3.2.2
    guard: registered[who]
    cases:
      - {guard: "!exists", output: "{who}: 403"}
      - {guard: "!member[who]", output: "{who}: 442"}
      - {output: "{announce(who, 'PART room farewell')}", cases: *leave}

  - input: KICK
    requirement: RFC 2812 3.2.8
    guard: registered[who]
    cases:
      - {guard: "operator[who] && !chanop[who]", undefined: true}
      - either:
          - {guard: "!exists", output: "{who}: 403"}
          - {guard: "exists && !member[who]", output: "{who}: 442"}
          - {guard: "exists && !chanop[who]", output: "{who}: 482"}
          - {guard: "exists && !on_channel(name)", output: "{who}: 441"}
          - {guard: "!online(name)", output: "{who}: 401"}
      - output: "{announce(who, 'KICK room {name} unwelcome')}"
        cases:
          - {guard: members == 1, update: *forget_channel}
          - update: {"member[holder(name)]": false, "chanop[holder(name)]": false, "voiced[holder(name)]": false}

  - input: INVITE
    requirement: RFC 2812 3.2.7
    guard: registered[who]
    cases:
      - {guard: "holds(who, name) && !member[who] || operator[who] && !chanop[who]", undefined: true}
      - either:
          - {guard: "!online(name) && exists", output: "{who}: 401"}
          - {guard: "!online(name) && !exists", requirement: RFC 2812 3.2.7 (the channel need not exist), output: "{who}: 401"}
          - {guard: "exists && !member[who]", output: "{who}: 442"}
          - {guard: on_channel(name), output: "{who}: 443"}
          - {guard: "mode[i] && !chanop[who]", output: "{who}: 482"}
      - output: >-
          {to_user(who, '341 {name} room{if away[holder(name)] then ", 301 {name} asleep"}', name, '{nick_of[who]} INVITE {name} room')}
        cases:
          - {guard: "!exists", requirement: RFC 2812 3.2.7 (the channel need not exist)}
          - guard: "!chanop[who]"
            requirement: RFC 2812 3.2.7 (any member may invite unless the channel is +i)
            update: {"invited[holder(name)]": "if invited[holder(name)] == surely then surely else perhaps"}
          - update:
              invited[holder(name)]: if mode[i] || banned[name] || invited[holder(name)] == surely then surely else perhaps

  # ---- Looking at the channel

  - input: NAMES
    requirement: RFC 2812 3.2.5
    guard: registered[who]
    cases:
      - {guard: "operator[who] && !member[who] && exists", undefined: true}
      - {guard: "any(sees(who, p) for p in client)", output: "{who}: 353 {ranked(who, false)}, 366"}
      - {output: "{who}: 366"}

  - input: [TOPIC, MODES, BANS]
    guard: registered[who]
    cases:
      - {guard: "!exists", requirement: RFC 2812 5.2 (403 for no such channel), output: "{who}: 403"}
      - either:
          - {guard: "!member[who]", requirement: RFC 2812 5.2 (442 for an outsider), output: "{who}: 442"}
          - {input: TOPIC, requirement: RFC 2812 3.2.4, output: "{who}: {if topic == none then '331' else '332 {topic}'}"}
          - {input: MODES, requirement: RFC 2812 3.2.3, output: "{who}: {channel_modes}"}
          - input: BANS
            requirement: RFC 2812 3.2.3
            output: "{who}: {join(', ', join(', ', '367 {name}' for name in nick if banned[name]), '368')}"

  # ---- Changing the channel

  - input: SET-TOPIC
    requirement: RFC 2812 3.2.4
    guard: registered[who]
    cases:
      - {guard: "operator[who] && !chanop[who] || member[who] && is_banned(who) && !chanop[who]", undefined: true}
      - either:
          - {guard: "!exists", output: "{who}: 403"}
          - {guard: "exists && !member[who]", output: "{who}: 442"}
          - {guard: "mode[t] && !chanop[who]", requirement: RFC 2811 4.2.8, output: "{who}: 482"}
      - guard: topic == text
        requirement: RFC 2812 3.2 (every channel request gets a reply)
        output: ["{announce(who, topic_change(text))}", "{who}: {nick_of[who]} {topic_change(text)}"]
      - {output: "{announce(who, topic_change(text))}", update: {topic: text}}

  - input: [MODE, LIMIT, STATUS, BAN, MODE-UNKNOWN]
    requirement: RFC 2812 3.2.3
    guard: registered[who]
    cases:
      - {guard: "operator[who] && !chanop[who]", undefined: true}
      - input: STATUS
        guard: sign == '-' && holds(who, name) && member[who] && !chanop[who]
        requirement: RFC 2811 4 (only a channel operator takes status away)
        output: "{who}: 482"
      - either:
          - {guard: "!exists", requirement: RFC 2812 5.2 (403 for no such channel), output: "{who}: 403"}
          - {guard: "exists && !member[who]", output: "{who}: 442"}
          - {guard: "exists && !chanop[who]", output: "{who}: 482"}
          - {input: MODE-UNKNOWN, guard: exists, output: "{who}: 472"}
          - {input: STATUS, guard: "!online(name)", output: "{who}: 401"}
          - {input: STATUS, guard: "exists && !on_channel(name)", output: "{who}: 441"}
      - input: MODE
        output: "{announce(who, 'MODE room {sign}{letter}{if letter == k && sign == \"+\" then \" sesame\"}')}"
        cases:
          - guard: mode[letter] == (sign == '+')
            requirement: RFC 2812 3.2 (every channel request gets a reply)
            either:
              - {to: serving}
              - {guard: "letter == k && mode[k]", output: "{who}: 467"}
          - {update: {"mode[letter]": sign == '+'}}
      - input: LIMIT
        output: "{announce(who, if size == 0 then 'MODE room -l' else 'MODE room +l {size}')}"
        cases:
          - {guard: limit == size, requirement: RFC 2812 3.2 (every channel request gets a reply)}
          - {update: {limit: size}}
      - input: STATUS
        output: "{announce(who, 'MODE room {sign}{letter} {name}')}"
        cases:
          - guard: (if letter == o then chanop[holder(name)] else voiced[holder(name)]) == (sign == '+')
            requirement: RFC 2812 3.2 (every channel request gets a reply)
          - {guard: letter == o, update: {"chanop[holder(name)]": sign == '+'}}
          - {update: {"voiced[holder(name)]": sign == '+'}}
      - input: BAN
        output: "{announce(who, 'MODE room {sign}b {name}')}"
        cases:
          - guard: banned[name] == (sign == '+')
            requirement: RFC 2812 3.2 (every channel request gets a reply)
            # The RFC has no numeric for refusing this; 697 and 698 are later additions.
            either: [{to: serving}, {output: "{who}: {if sign == '+' then 697 else 698}"}]
          - {update: {"banned[name]": sign == '+'}}

  # ---- Messages

  - input: PRIVMSG
    requirement: RFC 2812 3.3.1
    guard: registered[who]
    cases:
      - {guard: to == room && !exists, requirement: RFC 2812 3.3.1 (401 for no such channel), output: "{who}: 401"}
      - &unclear_ban
        # RFC 2812 silences whoever is banned, and RFC 2811 only members.
        guard: to == room && is_banned(who) && !member[who] && !mode[n] && !mode[m]
        undefined: true
      - {guard: to == room && silenced(who), requirement: RFC 2812 5.2 (404 for who may not speak), output: "{who}: 404"}
      - {guard: to == room, output: "{to_members(who, '{nick_of[who]} PRIVMSG room hello there')}"}
      - {guard: "!online(to)", output: "{who}: 401"}
      - guard: away[holder(to)]
        requirement: RFC 2812 4.1
        output: "{to_user(who, '301 {to} asleep', to, '{nick_of[who]} PRIVMSG {to} hello there')}"
      - output: "{holder(to)}: {nick_of[who]} PRIVMSG {to} hello there"

  - input: PRIVMSG-EMPTY
    requirement: RFC 2812 3.3.1
    guard: registered[who]
    output: "{who}: 412"

  - input: NOTICE
    requirement: RFC 2812 3.3.2
    guard: registered[who]
    cases:
      - *unclear_ban
      - {guard: to == room && exists && !silenced(who), output: "{to_members(who, '{nick_of[who]} NOTICE room hello there')}"}
      - {guard: to != room && online(to), output: "{holder(to)}: {nick_of[who]} NOTICE {to} hello there"}
      - {guard: to == room && exists, requirement: RFC 2812 3.3.2 (no error answers a NOTICE that is refused), output: quiet}
      - {requirement: RFC 2812 3.3.2 (no error answers a NOTICE to nobody), output: quiet}

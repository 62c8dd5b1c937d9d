# A chat room for three people. An output lists what each of them received.
name: chat
initial: running
constants:
  SEATS: 2
types:
  person: [ann, bob, eve]
variables:
  member: {per: person, initial: false}
  host: {values: [nobody, ann, bob, eve], initial: nobody}
definitions:
  full: count(member[p] for p in person) >= SEATS
  reply(who, text): "'{who}: {text}'"
  announce(who, text): >
    join('; ', reply(p, text) for p in person if member[p] || p == who)
inputs:
  join: {who: person}
  leave: {who: person}
  say: {who: person}
  kick: {who: person, whom: person}
transitions:
  - input: join
    cases:
      - guard: member[who]
        output: quiet
      - guard: full
        output: "{who}: full"
      - guard: otherwise
        output: "{announce(who, '{who} joins')}"
        update:
          member[who]: true
          host: if host == nobody then who else host
  - input: [leave, say, kick]
    cases:
      - guard: not member[who]
        output: "{who}: join first"
      - input: say
        output: "{join('; ', reply(p, '{who} speaks') for p in person if member[p] && p != who)}"
      - input: leave
        output: "{announce(who, '{who} leaves')}"
        update:
          member[who]: false
          host: if host == who then nobody else host
      - guard: host != who || whom == who || !member[whom]
        output: "{who}: refused"
      - guard: otherwise
        output: "{announce(who, '{whom} is out')}"
        update:
          member[whom]: false

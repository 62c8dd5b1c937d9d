# What to test of specs/irc.yaml. Its whole product is far too large for a complete suite, so each slice takes the
# inputs that bear on one another, and earns a guarantee of its own. Walks then mix what the slices keep apart.
plan:
  reset_cost: 1
  slices:
    - name: registration
      inputs: ["PASS a *", NICK a a, NICK-INVALID a, USER a, QUIT a, PING a, BARE a PASS, BARE a NICK, BARE a USER]
    - name: commands before USER
      except: ["* b", "* b *", "* c", "* c *", "* x", "* x *", REGISTER a, USER a]
      faults: outputs
    - name: commands before NICK
      except: ["* b", "* b *", "* c", "* c *", "* x", "* x *", REGISTER a, NICK a a]
      faults: outputs

    - name: missing parameters
      setup: &one [REGISTER a]
      inputs: ["BARE a *", UNKNOWN a, PING a, PRIVMSG-EMPTY a, JOIN-INVALID a, NICK-INVALID a, USER a, PASS a right]
      reset_cost: &cost 100
    - name: a nick in use at registration
      setup: *one
      inputs: [PASS b right, NICK b a, NICK b b, NICK a b, NICK a a, USER b, QUIT b, PRIVMSG a b]
      extra_states: 0
    - name: a wrong operator password
      setup: [REGISTER a, OPER a wrong]
      inputs: [OPER a right, KILL-NOBODY a, UMODES a a]
      walk: 8
      reset_cost: 1000
    - name: two wrong operator passwords
      setup: [REGISTER a, OPER a wrong, OPER a wrong]
      inputs: [KILL-NOBODY a, UMODES a a]
      walk: 2
      reset_cost: 1000
    # Short, and early, because InspIRCd takes a second for each registration.
    - name: quitting after other things
      setup: [REGISTER a, REGISTER b, JOIN a keyless, MODE a + n, MODE a + t]
      inputs: [QUIT b, REGISTER b, JOIN b keyless, PART b, KICK a b, NICK b x, NICK b b, AWAY b, STATUS a + o b, PRIVMSG a b, NAMES a]
      walk: 500
      reset_cost: *cost
    - name: comings and goings
      setup: [REGISTER a, REGISTER b]
      except: [OPER * wrong]
      walk: 1000

    - name: user modes and OPER
      setup: &two [REGISTER a, REGISTER b]
      inputs: ["UMODE a a *", UMODES a a, UMODE-UNKNOWN a a, UMODE b a + i, UMODES b a, OPER a right, KILL-NOBODY a]
      reset_cost: *cost
    - name: away
      setup: *two
      inputs: [AWAY a, BACK a, AWAY b, BACK b, PRIVMSG a a, PRIVMSG a b, PRIVMSG b a, NOTICE a b, INVITE a b, NICK b b, NICK b x, PRIVMSG a x]
      reset_cost: *cost
    - name: joining and leaving
      setup: *two
      inputs: [JOIN a keyless, JOIN b keyless, PART a, PART b, JOIN-0 b, KICK a b, KICK b a, PRIVMSG a room, NOTICE b room, NAMES b]
      reset_cost: *cost
    - name: a channel ends with its last member
      setup: *two
      inputs: [JOIN a keyless, JOIN b keyless, PART a, PART b, MODE a + i, MODE a + k, BAN a + b, SET-TOPIC a one]
      extra_states: 0
      reset_cost: *cost

    - name: leaving and coming back
      setup: &channel [REGISTER a, REGISTER b, JOIN a keyless, MODE a + n, MODE a + t]
      inputs: [JOIN b keyless, PART b, KICK a b, PRIVMSG a room, PRIVMSG b room, NOTICE a room]
      extra_states: 3
      reset_cost: *cost
    - name: nick changes
      setup: *channel
      inputs: [NICK a a, NICK a b, NICK a x, NICK b b, NICK b x, NICK-CAPITAL-B a, JOIN b keyless, PART b, PRIVMSG a b, PRIVMSG a x, NAMES a]
      reset_cost: *cost
    - name: invitations
      setup: *channel
      inputs: ["MODE a * i", MODE b + i, INVITE a b, INVITE b a, JOIN b keyless, PART b, KICK a b]
      extra_states: 2
      reset_cost: *cost
    - name: keys
      setup: *channel
      inputs: ["MODE a * k", MODE b - k, "JOIN b *", PART b, KICK a b, MODES a]
      extra_states: 2
      reset_cost: *cost
    - name: bans
      setup: *channel
      inputs: ["BAN a * b", BAN b - b, BANS a, JOIN b keyless, PART b, PRIVMSG b room, NOTICE b room, "STATUS a * v b", INVITE a b]
      reset_cost: *cost
    - name: who may speak
      setup: *channel
      inputs: ["MODE a * m", "MODE a * n", "STATUS a * v b", "STATUS a * o b", JOIN b keyless, PART b, PRIVMSG b room, NOTICE b room]
      reset_cost: *cost
    - name: topics
      setup: *channel
      inputs: ["SET-TOPIC a *", SET-TOPIC b two, TOPIC a, TOPIC b, "MODE a * t", JOIN b keyless, PART b]
      reset_cost: *cost
    - name: channel operators
      setup: *channel
      inputs: ["STATUS a * o b", "STATUS b * o b", STATUS a + o x, JOIN b keyless, PART b, KICK a b, MODE b + m, MODE a - m,
               SET-TOPIC b one, MODE-UNKNOWN b, NAMES a]
      reset_cost: *cost
    - name: invisible members
      setup: *channel
      inputs: ["UMODE a a * i", "UMODE b b * i", JOIN b keyless, PART b, NAMES a, NAMES b]
      reset_cost: *cost
    - name: quitting
      setup: *channel
      inputs: [QUIT b, REGISTER b, JOIN b keyless, STATUS a + o b, AWAY b, PRIVMSG a b, NAMES a]
      extra_states: 0

    - name: limits
      setup: &three [REGISTER a, REGISTER b, REGISTER c, JOIN a keyless, MODE a + n, MODE a + t]
      inputs: ["LIMIT a *", LIMIT b 0, JOIN b keyless, JOIN c keyless, PART b, KICK a c, MODES a]
      reset_cost: *cost
    - name: who hears what
      setup: *three
      inputs: [JOIN b keyless, JOIN c keyless, PART b, PART c, KICK a b, KICK b c, INVITE b c, PRIVMSG b room, PRIVMSG b c, NOTICE a room, NOTICE c b]
      extra_states: 0
      reset_cost: *cost
    - name: a busy channel
      setup: *three
      inputs: ["JOIN b *", "JOIN c keyed", PART b, PART c, KICK a b, KICK a c, KICK b c, INVITE a b, INVITE b c, "MODE a *", "MODE b - *",
               "LIMIT a *", "STATUS a * b", "STATUS b * c", "BAN a * b", "SET-TOPIC b *", TOPIC c, NAMES c, MODES b, BANS a,
               "PRIVMSG * room", NOTICE b room, PRIVMSG a b, AWAY b, BACK b, NICK b b, NICK b x]
      walk: 30000
      reset_cost: *cost

  # A wrong operator password costs ten seconds on ngIRCd. It and QUIT have slices of their own.
  walk:
    steps: 30000
    setup: [REGISTER a, REGISTER b, REGISTER c]
    except: [OPER * wrong, QUIT *]

# A music player: nested states, history, and two regions that run side by side.
name: player
initial: standby
states:
  standby:
  running:
    parallel:
      deck: {states: [stopped, playing, paused], history: shallow}
      sound: {states: [loud, muted]}
transitions:
  - {from: standby, input: power, output: hello, to: running}
  - {from: standby, input: [play, stop, mute, status], output: asleep}
  - {from: running, input: power, output: goodbye, to: standby}
  - {from: deck, input: play, output: playing, to: playing}
  - {from: playing, input: play, output: paused, to: paused}
  - {from: deck, input: stop, output: stopped, to: stopped}
  - {from: loud, input: mute, output: ok, to: muted}
  - {from: muted, input: mute, output: ok, to: loud}
  - {from: deck, input: status, output: "{if active(playing) then 'playing' else 'silent'}"}
  - {from: paused, input: status, output: paused}
  - {from: sound, input: status, output: "{if active(muted) then 'muted'}"}

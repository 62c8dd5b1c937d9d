# The built-in simulator plays the lock, so this needs no other program.
specification: ../specs/lock.yaml
device: {process: "{gedanken} simulate ../specs/lock.yaml --reset-line RESET"}
reset: send=RESET

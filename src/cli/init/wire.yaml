
# As it is, an input is sent as it is named, and the line that comes back is the output. To map them:
#
# inputs:
#   coin: INSERT 50
#   push: PUSH
# messages:
#   - {match: '^DEBUG ', ignore: true}
#   - {match: '^\d+ (\w+)', as: "{1}"}

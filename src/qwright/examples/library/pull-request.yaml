format: 1
terms:
  - {of: change, sense: max}
constraints:
  - {of: time, op: at most, value: 250 ms}

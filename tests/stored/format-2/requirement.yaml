format: 1
form: shares
terms:
- {of: coverage, sense: max, weight: 2, under: lib/loans}
- {of: change, sense: maximize}
constraints:
- {of: time, op: at most, value: 1 min 30 s, per: shard}
- {of: coverage, op: '>=', value: 50%, times: 2}
each_test:
- {of: failure_rate, op: less than, value: 40%}
include:
- tests/test_desk.py::test_open
- {covers: 'lib/fines.py:1', marker: browser}
exclude:
- {path: tests/test_fines.py, of: flaky, value: true}
dependencies:
- {test: tests/web, needs: tests/test_due.py::test_week}
order: {by: failure_rate, per: time}
shards: 2

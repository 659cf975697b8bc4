format: 1
name: maxcut-ring8
application: qaoa
request: Find the maximum cut of an unweighted ring of eight nodes with one layer of QAOA.
edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 0]]
p: 1
seed: 42
optimizer: COBYLA
iterations: 100
shots: 1024

format: 1
application: qaoa
request: Split five sites in two so that the links between the halves weigh as much as possible.
edges: [[0, 1, 2], [1, 2, 1], [2, 3, 2], [3, 0, 1], [2, 4, 0.5], [3, 4, 1.5]]
p: 2
seed: 7

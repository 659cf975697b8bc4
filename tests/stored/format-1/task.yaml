format: 1
application: vqe
request: Find the ground state of two spins with a Heisenberg coupling, in unequal fields.
hamiltonian: {XX: 0.5, YY: 0.5, ZZ: 0.5, IZ: 0.3, ZI: -0.1}
tolerance: 0.001
seed: 7

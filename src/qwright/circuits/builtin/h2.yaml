format: 1
name: h2
application: vqe
request: >-
  Estimate the ground-state energy of the hydrogen molecule at a bond length of 0.735 angstroms with
  the variational quantum eigensolver, on two qubits.
hamiltonian:
  II: -1.052373245772859
  IZ: 0.39793742484318045
  ZI: -0.39793742484318045
  ZZ: -0.01128010425623538
  XX: 0.18093119978423156
unit: Ha
seed: 42
optimizer: COBYLA
iterations: 100

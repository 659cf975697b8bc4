# What a circuit module must be. It holds no circuit, gate order, angle, label or answer.
format: 1
name: qwright-circuit-protocol
version: 1

limits:
  operations: 2000
  parameters: 256

interface:
  syntax: The module is valid Python 3.11 and defines everything at its top level.
  restricted_calls: >-
    It imports only qiskit (2.x), numpy, scipy and pure standard-library modules such as math,
    and uses no files, processes, network or dynamic code.
  application: APPLICATION is exactly "vqe", "qaoa" or "qsvm", whichever the task is.
  problem: >-
    PROBLEM is a dict that restates the task. It always has the integer num_qubits. For qaoa it also
    has edges, a list of (u, v) or (u, v, weight), and the integer p. For qsvm it also has the
    integer num_features.
  seed: SEED is a non-negative integer.
  settings: >-
    OPTIMIZER (a name), MAXITER and SHOTS (positive integers) are optional. Where the task sets
    them, the task's values are used.
  builder: >-
    build_circuit() takes no argument and only builds the circuit. The harness owns the objective,
    the data, the optimizer and the simulation.
  return_type: It returns a qiskit.QuantumCircuit.
  qubits: The circuit has exactly num_qubits qubits. Qubit i is the task's qubit or node i.
  operations: Decomposed into Qiskit's standard gates, the circuit keeps within the limits.
  measurement: >-
    There is no mid-circuit measurement, reset or classical control. Final measurements are
    not needed.
  parameters: The circuit's parameters are left unbound, and there is at least one.
  roles: >-
    For qaoa, each parameter's name starts with "gamma" (cost) or "beta" (mixer), and both occur.
    For qsvm, there is one parameter for each feature, its name starting with "x", numbered in the
    features' order.

semantic:
  parameter_effect: >-
    Every parameter acts on the circuit, and the parameters change the state by more than a
    global phase.
  vqe.reference: >-
    The ansatz starts from an occupation reference, which is a computational basis state with as
    many ones as the Hamiltonian's lowest basis state has. Qubit 0 is the rightmost letter of a
    Pauli label.
  vqe.correlation: >-
    The ansatz can correlate. It reaches entangled states, and energies below that of every basis
    state.
  qaoa.start: With every parameter zero, all bit strings are equally likely.
  qaoa.layers: >-
    There are p layers, each a cost evolution followed by a mixer, and no gate mixes gamma with beta.
  qaoa.cost: >-
    Each cost layer is diagonal. It evolves every edge, in proportion to its weight, and no other
    pair or single qubit.
  qaoa.mixer_coverage: Each mixer acts on every qubit.
  qaoa.mixer_noncommuting: No mixer commutes with the cost.
  qsvm.inputs: The feature map's state responds to each input, by more than a global phase.
  qsvm.entanglement: The feature map entangles its qubits.
  qsvm.kernel_rank: Its fidelity kernel on the training samples has a rank above one.

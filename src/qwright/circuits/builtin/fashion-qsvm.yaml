format: 1
name: fashion-qsvm
application: qsvm
request: >-
  Tell coats from shirts in Fashion-MNIST with a quantum support vector machine, using a four-qubit
  feature map on four principal components.
data: fashion-mnist
classes: [Coat, Shirt]
train: 20
test: 10
features: 4
qubits: 4
seed: 42
